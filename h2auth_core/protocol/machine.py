"""The order of a visit: one table that both sides enforce, on their own messages and the peer's.

The sides take turns, so each state has one speaker and both copies of the machine pass through the
same states. The order carries the security argument:

- The home commits to its recording before the drone offers its own, so it cannot echo that.
- The drone offers before the home reveals, so it cannot echo either, and the home reveals only
  by accepting, so a key holder who is not at the door never hears the porch.
- The box opens only after `Reveal` and `Accept`, which are the two verdicts. A rehearsal ends
  there.
- A lease runs from `LeaseRequest`. The drone sends that before the home receives it, so the
  drone's lease always ends first, however late the grant arrives.

Every state has a deadline, and either side may abort in any state. Times are seconds on the
caller's own monotonic clock.
"""

import math
from enum import Enum, auto

from ..checks.policy import ATTEMPTS, AttemptPlan
from . import messages as m
from .endings import Ending, VisitOutcome, VisitReason
from .roles import Role
from .sound import commitment, pcm_bytes
from .ticket import Ticket
from .turns import Turns
from .vocabulary import Message

HANDSHAKE_S = 15.0
STEP_S = 25.0
"""For a step that needs no person or motor. Home Assistant takes 10 s per try to reconnect."""
VERDICT_LIFE_S = 30.0


class State(Enum):
    """Where a visit stands, named after what is going on."""

    CONNECTING = auto()
    ANSWERING = auto()
    PREPARING = auto()
    POSITIONING = auto()
    RECORDING = auto()
    OFFERING = auto()
    HOME_JUDGING = auto()
    DRONE_JUDGING = auto()
    OPENING = auto()
    OPEN = auto()
    LEASING = auto()
    LEASED = auto()
    RELEASED = auto()
    ENDED = auto()


_TURNS: dict[State, tuple[Role, dict[type[Message], State]]] = {
    State.CONNECTING: (Role.DRONE, {m.Approaching: State.PREPARING, m.Inquiry: State.ANSWERING}),
    State.ANSWERING: (Role.HOME, {m.Readiness: State.ENDED}),
    State.PREPARING: (Role.HOME, {m.Ready: State.POSITIONING}),
    State.POSITIONING: (Role.DRONE, {m.Record: State.RECORDING}),
    State.RECORDING: (Role.HOME, {m.Commit: State.OFFERING}),
    State.OFFERING: (Role.DRONE, {m.Offer: State.HOME_JUDGING}),
    State.HOME_JUDGING: (
        Role.HOME,
        {
            m.Findings: State.HOME_JUDGING,
            m.Reveal: State.DRONE_JUDGING,
            m.Retry: State.PREPARING,
            m.Reject: State.ENDED,
        },
    ),
    State.DRONE_JUDGING: (
        Role.DRONE,
        {m.Accept: State.OPENING, m.Retry: State.PREPARING, m.Reject: State.ENDED},
    ),
    State.OPENING: (Role.HOME, {m.BoxOpen: State.OPEN}),
    State.OPEN: (Role.DRONE, {m.LeaseRequest: State.LEASING}),
    State.LEASING: (Role.HOME, {m.Lease: State.LEASED}),
    State.LEASED: (Role.DRONE, {m.Released: State.RELEASED, m.LineClear: State.ENDED}),
    State.RELEASED: (Role.DRONE, {m.LineClear: State.ENDED}),
}

_OVERDUE = {
    State.CONNECTING: VisitReason.NO_ANSWER,
    State.OPENING: VisitReason.BOX_DID_NOT_OPEN,
    State.LEASING: VisitReason.LEASE_LATE,
    State.LEASED: VisitReason.LEASE_EXPIRED,
    State.RELEASED: VisitReason.LEASE_EXPIRED,
}


class Machine(Turns):
    """One side's view of a visit."""

    vocabulary = m.VOCABULARY
    state: State

    def __init__(self, ticket: Ticket, now: float) -> None:
        super().__init__(ticket.role, now + HANDSHAKE_S)
        self.rehearsal = ticket.rehearsal
        self.state = State.CONNECTING
        self.approached = False
        """Whether a drone that holds the key has announced itself."""
        self.attempt = 0
        """The present attempt, counted from 0."""
        self.lease_end = -math.inf
        """Until when the box must stay open. A line that is clear ends the lease."""
        self._digest = b""
        self._requested_end = -math.inf

    @property
    def plan(self) -> AttemptPlan:
        """How long each side records in the present attempt."""
        return ATTEMPTS[self.attempt]

    @property
    def must_not_abort(self) -> bool:
        """Whether a lease runs: the parcel may be on its way, whatever becomes of the home."""
        return self.state in {State.LEASED, State.RELEASED}

    def _overdue_reason(self) -> VisitReason:
        return _OVERDUE.get(self.state, VisitReason.TIMED_OUT)

    def _is_turn(self, sender: Role, message: Message) -> bool:
        speaker, allowed = _TURNS[self.state]
        return sender is speaker and type(message) in allowed

    def _apply(self, sender: Role, message: Message, now: float) -> None:
        previous, self.state = self.state, _TURNS[self.state][1][type(message)]
        match message:
            case m.Approaching():
                self.approached = True
                self.deadline = now + message.wait_s
            case m.Ready():
                self.deadline = self.deadline if self.attempt == 0 else now + STEP_S
            case m.Record():
                self.deadline = now + home_duration_s(self.plan) + STEP_S
            case m.Commit():
                self._digest = message.digest
                self.deadline = now + STEP_S
            case m.Readiness():
                self._end(Ending.because(VisitReason.REHEARSED, sender))
            case m.Offer() | m.Inquiry():
                self.deadline = now + STEP_S
            case m.Retry() if self.attempt + 1 < len(ATTEMPTS):
                self.attempt += 1
                self.deadline = now + STEP_S
            case m.Retry():
                self._end(Ending(VisitOutcome.RETRY, message.reason, sender))
            case m.Reject():
                self._end(Ending(VisitOutcome.REJECTED, message.reason, sender))
            case m.Reveal():
                # This deadline stands until the lease is granted.
                self.deadline = now + VERDICT_LIFE_S
            case m.Accept() if self.rehearsal:
                self._end(Ending.because(VisitReason.REHEARSED, sender))
            case m.LeaseRequest():
                self._requested_end = now + message.duration_s
                self.deadline = min(self.deadline, self._requested_end)
            case m.Lease():
                self.lease_end = self.deadline = self._requested_end
            case m.LineClear():
                self.lease_end = -math.inf
                delivered = previous is State.RELEASED
                reason = VisitReason.DELIVERED if delivered else VisitReason.NOT_RELEASED
                self._end(Ending.because(reason, sender))

    def _fault_in(self, message: Message) -> str | None:
        match message:
            case m.Findings() if not self.rehearsal:
                return "outside a rehearsal"
            case m.Offer() if len(message.pcm) != pcm_bytes(self.plan.duration_s):
                return "of the wrong length"
            case m.Reveal() if len(message.pcm) != pcm_bytes(home_duration_s(self.plan)):
                return "of the wrong length"
            case m.Reveal() if commitment(message.salt, self.attempt, message.pcm) != self._digest:
                return "of another recording than the home committed to"
        return None

    def _end(self, ending: Ending) -> None:
        super()._end(ending)
        self.state = State.ENDED


def home_duration_s(plan: AttemptPlan) -> float:
    """Return how long the home records in an attempt."""
    return plan.duration_s + plan.allowance_s
