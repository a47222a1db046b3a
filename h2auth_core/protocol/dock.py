"""A hub's session with a dock: requests and answers, on the frames and TLS of a visit.

The hub is Home Assistant. It calls, so it has the drone's role in the channel. Every session has a
fresh handshake and a deadline, so a recorded command cannot be played again, or much later.
"""

import base64
import re
import secrets
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

import voluptuous as vol
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ..checks.beacon import CODE_BYTES, BeaconHeard
from ..errors import MicrophoneFault, TicketError
from .encoding import exact_bytes, number, optional
from .endings import VisitReason
from .messages import BEACON, MAX_WAIT_S
from .roles import Role
from .ticket import BEACON_RANGES_M, KEY_BYTES, Ticket, public_key
from .turns import Turns
from .vocabulary import Message, Vocabulary, failure

HUB, DOCK = Role.DRONE, Role.HOME
ANNOUNCEMENTS = "h2auth/dock/+/announce"
"""A retained hint that a dock exists or has changed. Anyone can forge one, so it proves nothing."""

CALL_S = 10.0
_ANSWER_S = 25.0
# An open microphone waits as long as a drone may.
_IDLE_S = MAX_WAIT_S + _ANSWER_S
_CODE_CHARS = 20
"""100 bits, since whoever overhears the pairing can guess at the code offline."""


class DockKeys(Ticket):
    """One side's keys for a pairing. Its id is the dock's, and its window means nothing."""

    def topic_to(self, receiver: Role) -> str:
        """Return the MQTT topic on which one side receives."""
        return f"{self.topic}/{'to-hub' if receiver is HUB else 'to-dock'}"


def announcement_topic(dock_id: str) -> str:
    """Return where one dock announces itself."""
    return ANNOUNCEMENTS.replace("+", dock_id)


def new_code() -> str:
    """Return a pairing code, in groups for typing."""
    letters = base64.b32encode(secrets.token_bytes(_CODE_CHARS)).decode()[:_CODE_CHARS]
    return "-".join(re.findall("....", letters))


def keys_from_code(dock_id: str, code: str) -> dict[Role, DockKeys]:
    """Return the keys that a code stands for. They serve only to hand over the lasting ones."""
    letters = re.sub("[^A-Z0-9]", "", code.upper()).translate(str.maketrans("018", "OIB"))
    if len(letters) != _CODE_CHARS:
        raise TicketError(f"a pairing code has {_CODE_CHARS} letters and digits")
    derive = HKDF(hashes.SHA256(), 3 * KEY_BYTES, dock_id.encode(), b"h2auth dock pairing").derive
    return _keys(dock_id, "pairing", derive(letters.encode()))


def lasting_keys(dock_id: str) -> dict[Role, DockKeys]:
    """Return new keys for a hub and a dock."""
    return _keys(dock_id, "paired", secrets.token_bytes(3 * KEY_BYTES))


def _keys(dock_id: str, stage: str, secret: bytes) -> dict[Role, DockKeys]:
    seeds = {HUB: secret[:KEY_BYTES], DOCK: secret[KEY_BYTES : 2 * KEY_BYTES]}
    return {
        role: DockKeys(
            role=role,
            delivery_id=dock_id,
            start=1_800_000_000,
            end=1_800_000_001,
            topic=f"h2auth/dock/{dock_id}/{stage}",
            frame_key=secret[2 * KEY_BYTES :],
            seed=seeds[role],
            peer_key=public_key(seeds[role.peer]),
        )
        for role in Role
    }


class LidState(StrEnum):
    """Where the lid is."""

    CLOSED = "closed"
    OPENING = "opening"
    OPEN = "open"
    CLOSING = "closing"


@dataclass(frozen=True)
class Pair(Message):
    """Under the code's keys only: keep these keys, and forget the code."""

    keys: str = field(repr=False)


@dataclass(frozen=True)
class Describe(Message):
    """Say how you are."""


@dataclass(frozen=True)
class MoveLid(Message):
    """Open or close."""

    open: bool


@dataclass(frozen=True)
class Listen(Message):
    """Open the microphone until this session ends, and answer once live samples flow."""


@dataclass(frozen=True)
class Capture(Message):
    """Record from now, and play a code if there is a speaker."""

    duration_s: float
    code: bytes | None


@dataclass(frozen=True)
class DockState(Message):
    """The answer to all but `Capture`."""

    lid: LidState
    sensed: bool
    """Whether the lid has a sensor."""
    range_m: float | None
    """The greatest distance that passes, if there is a beacon."""


@dataclass(frozen=True)
class Captured(Message):
    """The recording at 8 kHz. The wideband sound stays in the dock."""

    pcm: bytes = field(repr=False)
    peak: float
    """The level of the loudest sample before scaling, with full scale at 1."""
    beacon: BeaconHeard | None


@dataclass(frozen=True)
class Deaf(Message):
    """The answer to `Listen` or `Capture` if the microphone fails."""

    fault: MicrophoneFault


class _State(Enum):
    ASKING = auto()
    ANSWERING = auto()


_ANSWERS: dict[type[Message], set[type[Message]]] = {
    Pair: {DockState},
    Describe: {DockState},
    MoveLid: {DockState},
    Listen: {DockState, Deaf},
    Capture: {Captured, Deaf},
}


class DockMachine(Turns):
    """One side's view of a session, which the hub ends by aborting."""

    vocabulary = Vocabulary(
        {
            Pair: ("pair", {"keys": str}),
            Describe: ("describe", {}),
            MoveLid: ("move_lid", {"open": bool}),
            Listen: ("listen", {}),
            Capture: (
                "capture",
                {"duration_s": number(1, 8), **optional(code=exact_bytes(CODE_BYTES))},
            ),
            DockState: (
                "state",
                {
                    "lid": vol.All(str, vol.Coerce(LidState)),
                    "sensed": bool,
                    **optional(range_m=number(*BEACON_RANGES_M)),
                },
            ),
            Captured: (
                "captured",
                {"pcm": bytes, "peak": number(0, 100), **optional(beacon=BEACON)},
            ),
            Deaf: ("deaf", {"fault": failure(MicrophoneFault.NO_AUDIO)}),
        }
    )

    def __init__(self, keys: Ticket, now: float) -> None:
        super().__init__(keys.role, now + CALL_S)
        self.began_at = now
        self.state = _State.ASKING
        self._request: type[Message] = Describe
        self._listening = False

    def _overdue_reason(self) -> VisitReason:
        return VisitReason.NO_ANSWER

    def _is_turn(self, sender: Role, message: Message) -> bool:
        if self.state is _State.ASKING:
            return sender is HUB and type(message) in _ANSWERS
        return sender is DOCK and type(message) in _ANSWERS[self._request]

    def _fault_in(self, message: Message) -> str | None:
        return "before Listen" if isinstance(message, Capture) and not self._listening else None

    def _apply(self, sender: Role, message: Message, now: float) -> None:
        if sender is HUB:
            self.state, self._request = _State.ANSWERING, type(message)
            self.deadline = now + (_ANSWER_S if isinstance(message, Listen | Capture) else CALL_S)
            return
        self._listening = self._request in {Listen, Capture} and not isinstance(message, Deaf)
        self.state = _State.ASKING
        self.deadline = now + (_IDLE_S if self._listening else CALL_S)
