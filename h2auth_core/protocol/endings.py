"""The ways in which a visit ends."""

from dataclasses import dataclass
from enum import StrEnum

from ..checks.verdict import Reason
from .roles import Role


class VisitOutcome(StrEnum):
    """How a visit ended. Only `accepted` means that the parcel was handed over."""

    ACCEPTED = "accepted"
    RETRY = "retry"
    """No attempt was clear enough."""
    REJECTED = "rejected"
    """A judge, the owner or the delivery's rules said no."""
    ABORTED = "aborted"
    """Something failed or took too long."""


class VisitReason(StrEnum):
    """Why a visit ended, where no verdict is the cause."""

    DELIVERED = "delivered"

    WRONG_KEY = "wrong_key"
    TOO_EARLY = "too_early"
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    ALREADY_USED = "already_used"
    TOO_MANY_ATTEMPTS = "too_many_attempts"
    DECLINED = "declined"
    NOT_APPROVED = "not_approved"

    NO_ANSWER = "no_answer"
    DOOR_BUSY = "door_busy"
    NO_AUTOMATION = "no_automation"
    MICROPHONE_FAULT = "microphone_fault"
    STORAGE_FAULT = "storage_fault"
    TIMED_OUT = "timed_out"
    BOX_DID_NOT_OPEN = "box_did_not_open"
    BOX_FAULT = "box_fault"
    BOX_DID_NOT_CLOSE = "box_did_not_close"
    LEASE_LATE = "lease_late"
    LEASE_EXPIRED = "lease_expired"
    NOT_RELEASED = "not_released"
    INTERRUPTED = "interrupted"
    PROTOCOL_ERROR = "protocol_error"
    OTHER = "other"


_REFUSALS = frozenset(
    {
        VisitReason.WRONG_KEY,
        VisitReason.TOO_EARLY,
        VisitReason.EXPIRED,
        VisitReason.CANCELLED,
        VisitReason.ALREADY_USED,
        VisitReason.TOO_MANY_ATTEMPTS,
        VisitReason.DECLINED,
        VisitReason.NOT_APPROVED,
    }
)


@dataclass(frozen=True)
class Ending:
    """How and why a visit ended, and which side ended it."""

    outcome: VisitOutcome
    reason: Reason | VisitReason
    by: Role

    @classmethod
    def because(cls, reason: VisitReason, by: Role) -> "Ending":
        """Return the ending that a reason implies."""
        if reason is VisitReason.DELIVERED:
            return cls(VisitOutcome.ACCEPTED, reason, by)
        return cls(
            VisitOutcome.REJECTED if reason in _REFUSALS else VisitOutcome.ABORTED, reason, by
        )
