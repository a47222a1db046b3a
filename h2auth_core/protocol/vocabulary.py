"""The form of messages inside TLS: a length, then a CBOR map with a `type`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import cbor2
import voluptuous as vol

from ..errors import PeerError
from .encoding import MalformedError, decode, fields, plain
from .endings import VisitReason

MAX_MESSAGE_BYTES = 200_000
_LENGTH_BYTES = 4


@dataclass(frozen=True)
class Message:
    """Anything that one side tells the other."""


@dataclass(frozen=True)
class Abort(Message):
    """The sender gives up."""

    reason: VisitReason


def failure(unknown: StrEnum, *successes: StrEnum) -> vol.All:
    """Make a validator for a reason to fail. A newer peer's reason reads as `unknown`."""
    known = {reason.value: reason for reason in type(unknown) if reason not in successes}
    return vol.All(str, lambda text: known.get(text, unknown))


VISIT_FAILURE = failure(VisitReason.OTHER, VisitReason.DELIVERED, VisitReason.REHEARSED)


class Vocabulary:
    """A set of messages, each with its name on the wire and the validators of its fields."""

    def __init__(self, forms: Mapping[Callable[..., Message], tuple[str, dict[Any, Any]]]) -> None:
        forms = {**forms, Abort: ("abort", {"reason": VISIT_FAILURE})}
        self._names = {kind: name for kind, (name, _) in forms.items()}
        self._readers = {name: (kind, fields(form)) for kind, (name, form) in forms.items()}
        self._type = fields({"type": vol.All(str, vol.In(self._readers))})

    def encode(self, message: Message) -> bytes:
        """Return a message's bytes."""
        body = cbor2.dumps({"type": self._names[type(message)]} | plain(message))
        return len(body).to_bytes(_LENGTH_BYTES) + body

    def take(self, buffer: bytearray) -> Message | None:
        """Remove the first message from a buffer, once all of it is there."""
        if len(buffer) < _LENGTH_BYTES:
            return None
        length = int.from_bytes(buffer[:_LENGTH_BYTES])
        if length > MAX_MESSAGE_BYTES:
            raise PeerError(f"the peer announced a message of over {MAX_MESSAGE_BYTES} bytes")
        end = _LENGTH_BYTES + length
        if len(buffer) < end:
            return None
        body = bytes(buffer[_LENGTH_BYTES:end])
        del buffer[:end]
        try:
            message: Message = decode(body, self._read)
        except MalformedError:
            raise PeerError("the peer sent a malformed message") from None
        return message

    def _read(self, item: object) -> Message:
        kind, schema = self._readers[self._type(item)["type"]]
        return kind(**schema(item))
