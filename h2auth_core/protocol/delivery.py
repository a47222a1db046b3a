"""The rules of a delivery: when its drone may try, and that it opens the box at most once."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from ..errors import DeliveryError
from .endings import VisitReason
from .roles import Role
from .ticket import Ticket

MAX_NAME_CHARS = 100
MAX_ATTEMPTS = 9
"""Over all visits: three full ones. Each attempt is a chance for an attacker too."""
MAX_REHEARSAL_ATTEMPTS = 30
"""A rehearsal opens nothing, and placing a microphone takes some tries."""
# These would also turn round the sentence that follows a name.
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "LRI", "RLI", "FSI"}


class DeliveryState(StrEnum):
    """Where a delivery stands."""

    SCHEDULED = "scheduled"
    ARMED = "armed"
    USED = "used"
    """The box was opened for it, and no finished hand-over is known."""
    DELIVERED = "delivered"
    CANCELLED = "cancelled"
    EXPIRED = "expired"
    LOCKED_OUT = "locked_out"


_REFUSALS = {
    DeliveryState.SCHEDULED: VisitReason.TOO_EARLY,
    DeliveryState.USED: VisitReason.ALREADY_USED,
    DeliveryState.DELIVERED: VisitReason.ALREADY_USED,
    DeliveryState.CANCELLED: VisitReason.CANCELLED,
    DeliveryState.EXPIRED: VisitReason.EXPIRED,
    DeliveryState.LOCKED_OUT: VisitReason.TOO_MANY_ATTEMPTS,
}


@dataclass(frozen=True)
class Delivery:
    """One expected parcel, as the home keeps it."""

    name: str
    ticket: Ticket
    attempts: int = 0
    used: bool = False
    delivered: bool = False
    cancelled: bool = False

    @classmethod
    def new(cls, name: str, ticket: Ticket, unix_s: float) -> "Delivery":
        """Return a delivery that has yet to come, with its name on one line."""
        name = " ".join("".join(_visible(character) for character in name).split())
        if not 0 < len(name) <= MAX_NAME_CHARS:
            raise DeliveryError(f"a delivery's name needs 1 to {MAX_NAME_CHARS} characters")
        if ticket.role is not Role.HOME:
            raise DeliveryError("a delivery needs the home's ticket")
        if unix_s >= ticket.end:
            raise DeliveryError("the delivery's window is already over")
        return cls(name, ticket)

    @property
    def id(self) -> str:
        """The public id, which both tickets hold."""
        return self.ticket.delivery_id

    def state(self, unix_s: float) -> DeliveryState:
        """Return where the delivery stands at a given time."""
        if self.used:
            return DeliveryState.DELIVERED if self.delivered else DeliveryState.USED
        if self.cancelled:
            return DeliveryState.CANCELLED
        if unix_s >= self.ticket.end:
            return DeliveryState.EXPIRED
        if unix_s < self.ticket.start:
            return DeliveryState.SCHEDULED
        cap = MAX_REHEARSAL_ATTEMPTS if self.ticket.rehearsal else MAX_ATTEMPTS
        return DeliveryState.LOCKED_OUT if self.attempts >= cap else DeliveryState.ARMED

    def is_expected(self, unix_s: float) -> bool:
        """Tell whether its drone could still get in, now or later."""
        return self.state(unix_s) in {DeliveryState.SCHEDULED, DeliveryState.ARMED}

    def refuses_attempt(self, unix_s: float) -> VisitReason | None:
        """Return why no further attempt may start, if so."""
        return _REFUSALS.get(self.state(unix_s))

    def refuses_opening(self, unix_s: float) -> VisitReason | None:
        """Return why the box must stay shut after both verdicts. The last attempt still counts."""
        refusal = self.refuses_attempt(unix_s)
        return None if refusal is VisitReason.TOO_MANY_ATTEMPTS else refusal


def _visible(character: str) -> str:
    control = unicodedata.category(character) in {"Cc", "Cs"}
    return " " if control or unicodedata.bidirectional(character) in _REORDERING else character
