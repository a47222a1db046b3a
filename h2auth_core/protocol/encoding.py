"""Records to CBOR, and back under a schema. Tickets and messages both pass through here."""

from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from typing import Any, NoReturn

import cbor2
import numpy as np
import voluptuous as vol

FLOAT32 = np.dtype("<f4")


class MalformedError(ValueError):
    """Bytes do not fit a schema. The message never quotes them."""


class _NoTags(Mapping[int, Any]):
    """Refuses every CBOR tag, since some make the decoder compile patterns or divide bignums."""

    def __getitem__(self, tag: int) -> Callable[..., NoReturn]:
        return self._refuse

    def __iter__(self) -> Iterator[int]:
        return iter(())

    def __len__(self) -> int:
        return 0

    @staticmethod
    def _refuse(*_: object) -> NoReturn:
        raise MalformedError


def plain(value: Any) -> Any:
    """Return a dataclass as a map without its None fields, and a table as one byte string a row."""
    match value:
        case StrEnum():
            return value.value
        case np.ndarray():
            return [row.astype(FLOAT32).tobytes() for row in value]
        case np.generic():
            return value.item()
        case str() | bytes() | int() | float():
            return value
        case dict():
            return {name: plain(member) for name, member in value.items() if member is not None}
    return plain(vars(value))


def decode(data: bytes, schema: Callable[[Any], Any]) -> Any:
    """Return what the schema makes of the CBOR item in `data`."""
    try:
        item = cbor2.loads(
            data,
            semantic_decoders=_NoTags(),
            max_depth=4,
            allow_duplicate_keys=False,
            strict_hashable_types=True,
        )
        return schema(item)
    except (cbor2.CBORDecodeError, vol.Invalid):
        raise MalformedError from None


def fields(required: Mapping[Any, Any]) -> vol.Schema:
    """Make a schema for a map. Unknown keys are dropped, so that later versions can add some."""
    return vol.Schema(dict(required), required=True, extra=vol.REMOVE_EXTRA)


def optional(**validators: Any) -> dict[Any, Any]:
    """Make the entries of a schema for keys that may be absent or null."""
    return {vol.Optional(key, default=None): vol.Maybe(each) for key, each in validators.items()}


def record(kind: Callable[..., Any], form: Mapping[Any, Any]) -> vol.All:
    """Make a validator that turns a map into a dataclass."""
    return vol.All(fields(form), lambda data: kind(**data))


def exact_bytes(count: int) -> vol.All:
    """Make a validator for a byte string of one length."""
    return vol.All(bytes, vol.Length(min=count, max=count))


def number(low: float, high: float) -> Callable[[object], float]:
    """Make a validator for an integer or float within bounds, which NaN never is."""

    def validate(value: object) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise vol.Invalid("expected a number")
        if not low <= value <= high:
            raise vol.Invalid("out of range")
        return float(value)

    return validate
