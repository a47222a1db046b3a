"""The messages of a visit."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import voluptuous as vol

from ..checks.beacon import CODE_BYTES, BeaconHeard
from ..checks.judge import CHECKS
from ..checks.report import WITNESSES, Report, RotorSpeeds, Testimony
from ..checks.verdict import Reason
from .encoding import FLOAT32, exact_bytes, fields, number, optional, record
from .endings import VisitReason
from .sound import SALT_BYTES
from .vocabulary import VISIT_FAILURE, Message, Vocabulary, failure

MIN_WAIT_S = 5.0
MAX_WAIT_S = 300.0
MAX_LEASE_S = 180.0
MAX_ROTORS = 16

_MAX_READINGS = 1000


@dataclass(frozen=True)
class Approaching(Message):
    """The drone is near, and can wait this long for the first attempt to start."""

    wait_s: float


@dataclass(frozen=True)
class Ready(Message):
    """Live samples flow at the home."""


@dataclass(frozen=True)
class Record(Message):
    """The drone is in position and records from now."""

    code: bytes | None = None
    """What the home's speaker is to play, if it has one."""


@dataclass(frozen=True)
class Commit(Message):
    """The home has its recording, and can no longer change it."""

    digest: bytes


@dataclass(frozen=True)
class Offer(Message):
    """The drone's recording and report."""

    pcm: bytes = field(repr=False)
    report: Report


@dataclass(frozen=True)
class Findings(Message):
    """In a rehearsal only: how each check went at the home."""

    margins: dict[str, float]
    """For each check that was assessed, how far it passed, or, if negative, failed."""


@dataclass(frozen=True)
class Reveal(Message):
    """The home accepts, and only therefore shows its recording."""

    pcm: bytes = field(repr=False)
    salt: bytes = field(repr=False)
    beacon: BeaconHeard | None = None


@dataclass(frozen=True)
class Accept(Message):
    """The drone accepts too."""


@dataclass(frozen=True)
class Retry(Message):
    """The sender's judge could not tell."""

    reason: Reason


@dataclass(frozen=True)
class Reject(Message):
    """The sender's judge says no."""

    reason: Reason


@dataclass(frozen=True)
class BoxOpen(Message):
    """The home's automation has confirmed the box open."""


@dataclass(frozen=True)
class LeaseRequest(Message):
    """The drone needs the box to stay open this long, from the moment of asking."""

    duration_s: float


@dataclass(frozen=True)
class Lease(Message):
    """The home has stored the lease as asked, and keeps to it even across a restart."""


@dataclass(frozen=True)
class Released(Message):
    """The parcel is in the box."""


@dataclass(frozen=True)
class LineClear(Message):
    """Nothing of the drone is in the box, and nothing more will come."""


@dataclass(frozen=True)
class Inquiry(Message):
    """In place of a visit: the drone asks before take-off whether one would get anywhere."""


@dataclass(frozen=True)
class Readiness(Message):
    """The home's answer to that."""

    refusal: VisitReason | None
    microphone: bool
    automation: bool


def _rotor_speeds(data: dict[str, Any]) -> RotorSpeeds:
    # Rows of unequal or fractional length raise ValueError, which a schema takes as invalid.
    speeds = np.stack([np.frombuffer(row, FLOAT32) for row in data["blade_pass_hz"]])
    if not np.isfinite(speeds).all():
        raise vol.Invalid("not finite")
    return RotorSpeeds(speeds, data["rate_hz"])


_ROTOR_ROW = vol.All(bytes, vol.Length(max=_MAX_READINGS * FLOAT32.itemsize))
_ROTOR_SPEEDS = fields(
    {
        "blade_pass_hz": vol.All(list, vol.Length(min=1, max=MAX_ROTORS), [_ROTOR_ROW]),
        "rate_hz": number(0.1, 1000),
    }
)
BEACON = record(
    BeaconHeard,
    {"arrival_s": number(-1, 60), "second_source": bool, **optional(bearing_deg=number(-360, 360))},
)
_TESTIMONY = failure(Testimony.CANNOT_TELL)
_REPORT = record(
    Report,
    {
        "level_db": number(-200, 200),
        "expected_level_db": number(-200, 200),
        **optional(rotor_speeds=vol.All(_ROTOR_SPEEDS, _rotor_speeds), beacon=BEACON),
        **optional(**dict.fromkeys(WITNESSES, _TESTIMONY)),
    },
)
_MARGINS = vol.Schema(dict.fromkeys(CHECKS, number(-1e9, 1e9)), extra=vol.REMOVE_EXTRA)
_VERDICT_REASON = failure(Reason.UNCLEAR, Reason.VERIFIED)

VOCABULARY = Vocabulary(
    {
        Approaching: ("approaching", {"wait_s": number(MIN_WAIT_S, MAX_WAIT_S)}),
        Ready: ("ready", {}),
        Record: ("record", optional(code=exact_bytes(CODE_BYTES))),
        Commit: ("commit", {"digest": exact_bytes(32)}),
        Offer: ("offer", {"pcm": bytes, "report": _REPORT}),
        Findings: ("findings", {"margins": _MARGINS}),
        Reveal: (
            "reveal",
            {"pcm": bytes, "salt": exact_bytes(SALT_BYTES), **optional(beacon=BEACON)},
        ),
        Accept: ("accept", {}),
        Retry: ("retry", {"reason": _VERDICT_REASON}),
        Reject: ("reject", {"reason": _VERDICT_REASON}),
        BoxOpen: ("box_open", {}),
        LeaseRequest: ("lease_request", {"duration_s": number(1, MAX_LEASE_S)}),
        Lease: ("lease", {}),
        Released: ("released", {}),
        LineClear: ("line_clear", {}),
        Inquiry: ("inquiry", {}),
        Readiness: (
            "readiness",
            {"microphone": bool, "automation": bool, **optional(refusal=VISIT_FAILURE)},
        ),
    }
)
