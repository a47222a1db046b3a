"""Tickets: the text that gives one side what it needs for one delivery."""

import base64
import re
import secrets
import zlib
from dataclasses import asdict, dataclass, field
from datetime import datetime

import cbor2
import voluptuous as vol
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ..errors import TicketError
from .encoding import MalformedError, decode, exact_bytes, fields
from .roles import Role

MAX_TICKET_CHARS = 16_384
MAX_WINDOW_S = 31 * 24 * 3600

_NAME = "H2AUTH"
_VERSION = "1"
_KEY_BYTES = 32
_LENGTH_BYTES = 2
_CHECKSUM_BYTES = 4
_UNIX_TIME = vol.All(int, vol.Range(min=0, max=2**33))
_SCHEMA = fields(
    {
        "role": vol.All(str, vol.Coerce(Role)),
        "delivery_id": vol.All(str, vol.Match(r"[0-9a-f]{16}\Z")),
        "start": _UNIX_TIME,
        "end": _UNIX_TIME,
        # A carrier's ticket must not make the home publish to, or listen on, its own devices.
        "topic": vol.All(str, vol.Match(r"h2auth(/[A-Za-z0-9_-]{1,64}){1,4}\Z")),
        "rotor_telemetry": bool,
        "rehearsal": bool,
        "seed": exact_bytes(_KEY_BYTES),
        "peer_key": exact_bytes(_KEY_BYTES),
        "frame_key": exact_bytes(_KEY_BYTES),
    }
)


@dataclass(frozen=True, kw_only=True)
class Ticket:
    """One side's credential for one delivery. Its `repr` shows no key."""

    role: Role
    delivery_id: str
    start: int
    """When the delivery's window opens, in Unix seconds."""
    end: int
    topic: str
    rotor_telemetry: bool
    """Whether the drone reports its rotor speeds, which makes the `motion` check required."""
    rehearsal: bool
    """Whether a visit ends at the verdicts, with no box and no parcel."""
    seed: bytes = field(repr=False)
    """This side's Ed25519 private key."""
    peer_key: bytes = field(repr=False)
    """The other side's Ed25519 public key."""
    frame_key: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise TicketError("the delivery's window must end after it starts")
        if self.end - self.start > MAX_WINDOW_S:
            raise TicketError(f"the delivery's window exceeds {MAX_WINDOW_S // 86400} days")

    def topic_to(self, receiver: Role) -> str:
        """Return the MQTT topic on which one side receives."""
        return f"{self.topic}/to-{receiver}"

    def to_text(self) -> str:
        """Return the ticket as capitals and digits, which keep a QR code small."""
        body = cbor2.dumps(asdict(self) | {"role": self.role.value})
        data = len(body).to_bytes(_LENGTH_BYTES) + body + _checksum(body)
        encoded = base64.b32encode(data).decode().rstrip("=")
        return f"{_NAME}{_VERSION}-{encoded}"

    @classmethod
    def from_text(cls, text: str, role: Role) -> "Ticket":
        """Read one side's ticket, ignoring case, spacing, punctuation and the words around it."""
        if len(text) > MAX_TICKET_CHARS:
            raise TicketError(f"this is no ticket: it has more than {MAX_TICKET_CHARS} characters")
        # Base32 has no 1, so the ticket's own name cannot occur inside it.
        before, *copies = re.sub("[^A-Za-z0-9]", "", text).upper().split(_NAME + _VERSION)
        if not copies and re.search(rf"{_NAME}[2-9]", before):
            raise TicketError("this ticket needs a newer version of H2Auth")
        if not copies:
            raise TicketError(f"this is no ticket: a ticket starts with {_NAME}{_VERSION}-")
        body, *others = {_checked_body(copy) for copy in copies}
        if others:
            raise TicketError("this text holds more than one ticket")
        try:
            ticket = cls(**decode(body, _SCHEMA))
        except MalformedError:
            raise TicketError("the ticket was copied whole, but its content is invalid") from None
        if ticket.role is not role:
            raise TicketError(f"this is the {ticket.role}'s ticket, and the {role}'s is needed")
        return ticket


def mint_tickets(
    start: datetime, end: datetime, *, rotor_telemetry: bool = False, rehearsal: bool = False
) -> dict[Role, Ticket]:
    """Make both tickets of a new delivery. Keep your own, and hand over the other."""
    delivery_id = secrets.token_hex(8)
    frame_key = secrets.token_bytes(_KEY_BYTES)
    keys = {role: Ed25519PrivateKey.generate() for role in Role}
    try:
        start_s, end_s = (_UNIX_TIME(int(moment.timestamp())) for moment in (start, end))
    except vol.Invalid:
        raise TicketError("the delivery's window must lie between 1970 and 2242") from None
    return {
        role: Ticket(
            role=role,
            delivery_id=delivery_id,
            start=start_s,
            end=end_s,
            topic=f"h2auth/{delivery_id}",
            rotor_telemetry=rotor_telemetry,
            rehearsal=rehearsal,
            seed=keys[role].private_bytes_raw(),
            peer_key=keys[role.peer].public_key().public_bytes_raw(),
            frame_key=frame_key,
        )
        for role in Role
    }


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)


def _checked_body(encoded: str) -> bytes:
    """Return the body at the start of a text. Its length comes first, so more text may follow."""
    digits = re.sub("[0189].*", "", encoded)
    data = base64.b32decode(digits + "A" * (-len(digits) % 8))
    end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES])
    body = data[_LENGTH_BYTES:end]
    if data[end : end + _CHECKSUM_BYTES] != _checksum(body):
        raise TicketError("the ticket is damaged or cut short, so copy all of it again")
    return body
