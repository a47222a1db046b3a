"""The messages of a visit, and their form inside TLS: a length, then a CBOR map."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeAlias

import cbor2
import numpy as np
import voluptuous as vol

from ..checks.judge import CHECKS
from ..checks.report import Report, RotorSpeeds
from ..checks.verdict import Reason
from ..errors import PeerError
from .encoding import MalformedError, decode, exact_bytes, fields, number
from .endings import VisitReason
from .sound import SALT_BYTES

MAX_MESSAGE_BYTES = 200_000
MIN_WAIT_S = 5.0
MAX_WAIT_S = 300.0
MAX_LEASE_S = 180.0

_LENGTH_BYTES = 4
_SPEED = np.dtype("<f4")
_MAX_ROTORS = 16
_MAX_READINGS = 1000


@dataclass(frozen=True)
class Approaching:
    """The drone is near, and can wait this long for the first attempt to start."""

    wait_s: float


@dataclass(frozen=True)
class Ready:
    """Live samples flow at the home."""


@dataclass(frozen=True)
class Record:
    """The drone is in position and records from now."""


@dataclass(frozen=True)
class Commit:
    """The home has its recording, and can no longer change it."""

    digest: bytes


@dataclass(frozen=True)
class Offer:
    """The drone's recording and report."""

    pcm: bytes = field(repr=False)
    report: Report


@dataclass(frozen=True)
class Findings:
    """In a rehearsal only: how each check went at the home."""

    margins: dict[str, float]
    """For each check that was assessed, how far it passed, or, if negative, failed."""


@dataclass(frozen=True)
class Reveal:
    """The home accepts, and only therefore shows its recording."""

    pcm: bytes = field(repr=False)
    salt: bytes = field(repr=False)


@dataclass(frozen=True)
class Accept:
    """The drone accepts too."""


@dataclass(frozen=True)
class Retry:
    """The sender's judge could not tell."""

    reason: Reason


@dataclass(frozen=True)
class Reject:
    """The sender's judge says no."""

    reason: Reason


@dataclass(frozen=True)
class BoxOpen:
    """The home's automation has confirmed the box open."""


@dataclass(frozen=True)
class LeaseRequest:
    """The drone needs the box to stay open this long, from the moment of asking."""

    duration_s: float


@dataclass(frozen=True)
class Lease:
    """The home has stored the lease as asked, and keeps to it even across a restart."""


@dataclass(frozen=True)
class Released:
    """The parcel is in the box."""


@dataclass(frozen=True)
class LineClear:
    """Nothing of the drone is in the box, and nothing more will come."""


@dataclass(frozen=True)
class Abort:
    """The sender gives up."""

    reason: VisitReason


Message: TypeAlias = (
    Approaching
    | Ready
    | Record
    | Commit
    | Offer
    | Findings
    | Reveal
    | Accept
    | Retry
    | Reject
    | BoxOpen
    | LeaseRequest
    | Lease
    | Released
    | LineClear
    | Abort
)


def _failure(unknown: StrEnum, *successes: StrEnum) -> vol.All:
    """Make a validator for a reason to fail. A newer peer's reason reads as `unknown`."""
    known = {reason.value: reason for reason in type(unknown) if reason not in successes}
    return vol.All(str, lambda text: known.get(text, unknown))


def _rotor_speeds(data: dict[str, Any]) -> RotorSpeeds:
    # Rows of unequal or fractional length raise ValueError, which a schema takes as invalid.
    speeds = np.stack([np.frombuffer(row, _SPEED) for row in data["blade_pass_hz"]])
    if not np.isfinite(speeds).all():
        raise vol.Invalid("not finite")
    return RotorSpeeds(speeds, data["rate_hz"])


_ROTOR_ROW = vol.All(bytes, vol.Length(max=_MAX_READINGS * _SPEED.itemsize))
_ROTOR_SPEEDS = fields(
    {
        "blade_pass_hz": vol.All(list, vol.Length(min=1, max=_MAX_ROTORS), [_ROTOR_ROW]),
        "rate_hz": number(0.1, 1000),
    }
)
_REPORT = fields(
    {
        "level_db": number(-200, 200),
        "expected_level_db": number(-200, 200),
        "rotor_speeds": vol.Any(None, vol.All(_ROTOR_SPEEDS, _rotor_speeds)),
    }
)
_MARGINS = vol.Schema(dict.fromkeys(CHECKS, number(-1e9, 1e9)), extra=vol.REMOVE_EXTRA)
_VERDICT_REASON = _failure(Reason.UNCLEAR, Reason.VERIFIED)

_FORMS: dict[Callable[..., Message], tuple[str, dict[str, Any]]] = {
    Approaching: ("approaching", {"wait_s": number(MIN_WAIT_S, MAX_WAIT_S)}),
    Ready: ("ready", {}),
    Record: ("record", {}),
    Commit: ("commit", {"digest": exact_bytes(32)}),
    Offer: ("offer", {"pcm": bytes, "report": vol.All(_REPORT, lambda data: Report(**data))}),
    Findings: ("findings", {"margins": _MARGINS}),
    Reveal: ("reveal", {"pcm": bytes, "salt": exact_bytes(SALT_BYTES)}),
    Accept: ("accept", {}),
    Retry: ("retry", {"reason": _VERDICT_REASON}),
    Reject: ("reject", {"reason": _VERDICT_REASON}),
    BoxOpen: ("box_open", {}),
    LeaseRequest: ("lease_request", {"duration_s": number(1, MAX_LEASE_S)}),
    Lease: ("lease", {}),
    Released: ("released", {}),
    LineClear: ("line_clear", {}),
    Abort: (
        "abort",
        {"reason": _failure(VisitReason.OTHER, VisitReason.DELIVERED, VisitReason.REHEARSED)},
    ),
}
_READERS = {name: (kind, fields(form)) for kind, (name, form) in _FORMS.items()}
_TYPE = fields({"type": vol.All(str, vol.In(_READERS))})


def encode(message: Message) -> bytes:
    """Return a message's bytes."""
    name, _ = _FORMS[type(message)]
    body = cbor2.dumps({"type": name} | _plain(message))
    return len(body).to_bytes(_LENGTH_BYTES) + body


def _plain(value: Any) -> Any:
    match value:
        case StrEnum():
            return value.value
        case np.ndarray():
            return [row.astype(_SPEED).tobytes() for row in value]
        case np.generic():
            return value.item()
        case None | bytes() | int() | float():
            return value
        case dict():
            return {name: _plain(member) for name, member in value.items()}
    return _plain(vars(value))


class MessageReader:
    """Cuts a byte stream into messages."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> None:
        """Take in more of the stream."""
        self._buffer += data

    def next_message(self) -> Message | None:
        """Return the next message once all of it is there."""
        if len(self._buffer) < _LENGTH_BYTES:
            return None
        length = int.from_bytes(self._buffer[:_LENGTH_BYTES])
        if length > MAX_MESSAGE_BYTES:
            raise PeerError(f"the peer announced a message of over {MAX_MESSAGE_BYTES} bytes")
        end = _LENGTH_BYTES + length
        if len(self._buffer) < end:
            return None
        body = bytes(self._buffer[_LENGTH_BYTES:end])
        del self._buffer[:end]
        try:
            message: Message = decode(body, _message)
        except MalformedError:
            raise PeerError("the peer sent a malformed message") from None
        return message


def _message(item: object) -> Message:
    kind, schema = _READERS[_TYPE(item)["type"]]
    return kind(**schema(item))
