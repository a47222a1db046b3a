"""CBOR, read under a schema. Tickets and messages both pass through here."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn

import cbor2
import voluptuous as vol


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


def fields(required: Mapping[str, Any]) -> vol.Schema:
    """Make a schema for a map. Unknown keys are dropped, so that later versions can add some."""
    return vol.Schema(dict(required), required=True, extra=vol.REMOVE_EXTRA)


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
