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
    REHEARSED = "rehearsed"
    """A rehearsal or a test went well."""


class VisitReason(StrEnum):
    """Why a visit ended, where no verdict is the cause."""

    DELIVERED = "delivered"
    REHEARSED = "rehearsed"

    WRONG_KEY = "wrong_key"
    TOO_EARLY = "too_early"
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    ALREADY_USED = "already_used"
    TOO_MANY_ATTEMPTS = "too_many_attempts"
    SWITCHED_OFF = "switched_off"
    DECLINED = "declined"
    NOT_APPROVED = "not_approved"
    GPS_SPOOFED = "gps_spoofed"

    NO_ANSWER = "no_answer"
    DOOR_BUSY = "door_busy"
    NO_AUTOMATION = "no_automation"
    MICROPHONE_FAULT = "microphone_fault"
    DRONE_FAULT = "drone_fault"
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


_OUTCOMES = {
    VisitReason.DELIVERED: VisitOutcome.ACCEPTED,
    VisitReason.REHEARSED: VisitOutcome.REHEARSED,
    VisitReason.WRONG_KEY: VisitOutcome.REJECTED,
    VisitReason.TOO_EARLY: VisitOutcome.REJECTED,
    VisitReason.EXPIRED: VisitOutcome.REJECTED,
    VisitReason.CANCELLED: VisitOutcome.REJECTED,
    VisitReason.ALREADY_USED: VisitOutcome.REJECTED,
    VisitReason.TOO_MANY_ATTEMPTS: VisitOutcome.REJECTED,
    VisitReason.SWITCHED_OFF: VisitOutcome.REJECTED,
    VisitReason.DECLINED: VisitOutcome.REJECTED,
    VisitReason.NOT_APPROVED: VisitOutcome.REJECTED,
    VisitReason.GPS_SPOOFED: VisitOutcome.REJECTED,
}


@dataclass(frozen=True)
class Ending:
    """How and why a visit ended, and which side ended it."""

    outcome: VisitOutcome
    reason: Reason | VisitReason
    by: Role

    @classmethod
    def because(cls, reason: VisitReason, by: Role) -> "Ending":
        """Return the ending that a reason implies."""
        return cls(_OUTCOMES.get(reason, VisitOutcome.ABORTED), reason, by)
