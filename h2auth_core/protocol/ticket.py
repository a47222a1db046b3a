"""Tickets: what one side needs for one delivery."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import BinaryIO, Self

import cbor2
import voluptuous as vol
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ..checks.beacon import MAX_RANGE_M
from ..errors import TicketError, TransportError
from .broker import Broker
from .credentials import Carrier, Identity
from .encoding import MalformedError, decode, exact_bytes, fields, number, optional, plain, record
from .roles import Role
from .ticket_text import MAX_TICKET_CHARS, unwrap, wrap

USUAL_WINDOW = timedelta(hours=4)
MAX_WINDOW_S = 31 * 24 * 3600
BEACON_RANGES_M = (1.0, MAX_RANGE_M)
KEY_BYTES = 32

_LEVEL = r"[A-Za-z0-9_-]{1,64}"
_UNIX_TIME = vol.All(int, vol.Range(min=0, max=2**33))
_SCHEMA = fields(
    {
        "role": vol.All(str, vol.Coerce(Role)),
        "delivery_id": vol.All(str, vol.Match(r"[0-9a-f]{16}\Z")),
        "start": _UNIX_TIME,
        "end": _UNIX_TIME,
        # A carrier's ticket must not make the home publish to, or listen on, its own devices.
        "topic": vol.All(str, vol.Match(rf"h2auth(/{_LEVEL}){{1,4}}\Z")),
        "rotor_telemetry": bool,
        "rehearsal": bool,
        "frame_key": exact_bytes(KEY_BYTES),
        **optional(
            seed=exact_bytes(KEY_BYTES),
            peer_key=exact_bytes(KEY_BYTES),
            carrier=record(Carrier, {"ca": bytes, "revoked": bytes}),
            broker=record(Broker, {"url": str, **optional(ca=bytes)}),
            beacon_range_m=number(*BEACON_RANGES_M),
        ),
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
    rotor_telemetry: bool = False
    """Whether the drone reports its rotor speeds, which makes the `motion` check required."""
    rehearsal: bool = False
    """Whether a visit ends at the verdicts, with no box and no parcel."""
    frame_key: bytes = field(repr=False)
    seed: bytes | None = field(repr=False)
    """This side's Ed25519 private key. A drone that has a carrier's certificate needs none."""
    peer_key: bytes | None = field(repr=False)
    """The other side's Ed25519 public key, unless `carrier` vouches for the drone."""
    carrier: Carrier | None = None
    broker: Broker | None = None
    """The carrier's broker, with this side's login."""
    beacon_range_m: float | None = None
    """Makes the `beacon` check required, and sets the greatest distance that passes."""
    identity: Identity | None = field(default=None, repr=False)
    """The drone's certificate, which is never part of the text."""

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise TicketError("the delivery's window must end after it starts")
        if self.end - self.start > MAX_WINDOW_S:
            raise TicketError(f"the delivery's window exceeds {MAX_WINDOW_S // 86400} days")
        at_home = self.role is Role.HOME
        if bool(self.peer_key) == bool(self.carrier) or not (
            self.seed if at_home else self.peer_key
        ):
            raise TicketError("the ticket's keys are invalid")
        if self.broker and not self.broker.is_encrypted:
            raise TicketError("a ticket's broker must use TLS: mqtts:// or wss://")

    @property
    def needs_certificate(self) -> bool:
        """Whether the drone must add its carrier's certificate before it can use this ticket."""
        return self.seed is None and self.identity is None

    @property
    def revocation_topic(self) -> str:
        """Where a carrier leaves a newer list of revoked certificates."""
        return f"{self.topic}/revoked"

    def topic_to(self, receiver: Role) -> str:
        """Return the MQTT topic on which one side receives."""
        return f"{self.topic}/to-{receiver}"

    def with_certificate(self, pem: bytes) -> Self:
        """Add a drone's certificate and key. A ticket with a key of its own keeps to that."""
        identity = Identity.from_pem(pem)
        return self if self.seed else replace(self, identity=identity)

    def to_text(self) -> str:
        """Return the text to hand over."""
        return wrap(cbor2.dumps(plain(replace(self, identity=None))))

    @classmethod
    def all_in(cls, text: str, role: Role | None = None) -> list[Self]:
        """Read every ticket in a text, which must all be those of `role`, if that is given."""
        try:
            tickets = [cls(**decode(body, _SCHEMA)) for body in unwrap(text)]
        except (MalformedError, TransportError):
            raise TicketError("the ticket was copied whole, but its content is invalid") from None
        if role and any(ticket.role is not role for ticket in tickets):
            raise TicketError(f"this is the {role.peer}'s ticket, and the {role}'s is needed")
        return tickets

    @classmethod
    def from_text(cls, text: str, role: Role | None = None) -> Self:
        """Read one ticket, however it was pasted."""
        ticket, *others = cls.all_in(text, role)
        if others:
            raise TicketError("this text holds more than one ticket")
        return ticket


def ticket_text_in(file: BinaryIO) -> str:
    """Return an open file's text however it was saved, and no more of it than shows it too long."""
    # A ticket is ASCII and skips what is no letter or digit, so UTF-16 and BOMs read the same.
    return file.read(MAX_TICKET_CHARS + 1).decode("latin-1")


def read_ticket_file(path: Path, role: Role | None = None) -> Ticket:
    """Read one ticket from a file, however it was saved."""
    try:
        with path.open("rb") as file:
            return Ticket.from_text(ticket_text_in(file), role)
    except OSError as error:
        # The name is not repeated, since it may be the ticket itself, pasted in place of a file.
        raise TicketError(f"cannot read the ticket's file: {error.strerror}") from None


def mint_tickets(
    start: datetime,
    end: datetime,
    *,
    home: str = "home",
    rotor_telemetry: bool = False,
    rehearsal: bool = False,
    beacon_range_m: float | None = None,
    carrier: Carrier | None = None,
    brokers: Mapping[Role, Broker] | None = None,
) -> dict[Role, Ticket]:
    """Make both tickets of a new delivery. Keep your own, and hand over the other.

    `home` names the topic level by which a broker's ACL tells homes apart. With a `carrier`, the
    drone's ticket has no key, and any drone that the carrier vouches for can use it.
    """
    if not re.fullmatch(_LEVEL, home):
        raise TicketError("a home's name has 1 to 64 letters, digits, hyphens or underscores")
    if (
        beacon_range_m is not None
        and not BEACON_RANGES_M[0] <= beacon_range_m <= BEACON_RANGES_M[1]
    ):
        raise TicketError("the beacon's range must be {:g} to {:g} m".format(*BEACON_RANGES_M))
    try:
        start_s, end_s = (_UNIX_TIME(int(moment.timestamp())) for moment in (start, end))
    except vol.Invalid:
        raise TicketError("the delivery's window must lie between 1970 and 2242") from None
    delivery_id, frame_key = secrets.token_hex(8), secrets.token_bytes(KEY_BYTES)
    seeds = {role: secrets.token_bytes(KEY_BYTES) for role in ([Role.HOME] if carrier else Role)}
    return {
        role: Ticket(
            role=role,
            delivery_id=delivery_id,
            start=start_s,
            end=end_s,
            topic=f"h2auth/{home}/{delivery_id}",
            rotor_telemetry=rotor_telemetry,
            rehearsal=rehearsal,
            frame_key=frame_key,
            seed=seeds.get(role),
            peer_key=public_key(seeds[role.peer]) if role.peer in seeds else None,
            carrier=carrier if role is Role.HOME else None,
            broker=(brokers or {}).get(role),
            beacon_range_m=beacon_range_m,
        )
        for role in Role
    }


def public_key(seed: bytes) -> bytes:
    """Return the Ed25519 public key of a private one."""
    return Ed25519PrivateKey.from_private_bytes(seed).public_key().public_bytes_raw()
