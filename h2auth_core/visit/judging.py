"""What both sides do with a pair of recordings."""

import asyncio
from dataclasses import dataclass, replace

from ..audio.recording import Recording
from ..checks.beacon import BeaconHeard
from ..checks.judge import Examination, examine
from ..checks.policy import Policy, live_policy
from ..checks.report import Report
from ..checks.verdict import Outcome, Reason, Verdict
from ..protocol.messages import Reject, Retry
from ..protocol.sound import from_pcm
from ..protocol.ticket import Ticket


@dataclass(frozen=True)
class Attempt:
    """One judged pair of recordings. It holds sound, so nobody keeps it without being asked to."""

    number: int
    """Counted from 0."""
    drone: Recording
    home: Recording
    report: Report
    examination: Examination

    @property
    def verdict(self) -> Verdict:
        """What this side's judge concluded."""
        return self.examination.verdict

    def overruled(self, reason: Reason) -> "Attempt":
        """Return the attempt as one to try again, since a witness objects."""
        verdict = replace(self.verdict, outcome=Outcome.RETRY, reason=reason)
        return replace(self, examination=replace(self.examination, verdict=verdict))


def policy_for(ticket: Ticket, number: int, own_range_m: float | None = None) -> Policy:
    """Return an attempt's policy, which only our own ticket and our own beacon set."""
    range_m = min(filter(None, (ticket.beacon_range_m, own_range_m)), default=None)
    return live_policy(number, rotor_telemetry=ticket.rotor_telemetry, beacon_range_m=range_m)


async def judge_attempt(
    number: int,
    drone_pcm: bytes,
    report: Report,
    home: Recording | bytes,
    home_beacon: BeaconHeard | None,
    policy: Policy,
) -> Attempt:
    """Judge off the event loop."""

    def work() -> Attempt:
        pair = from_pcm(drone_pcm), from_pcm(home) if isinstance(home, bytes) else home
        examination = examine(*pair, report=report, verifier_beacon=home_beacon, policy=policy)
        return Attempt(number, *pair, report, examination)

    return await asyncio.to_thread(work)


def refusal(verdict: Verdict) -> Retry | Reject:
    """Return the message for a verdict that does not accept. It carries no score."""
    return Retry(verdict.reason) if verdict.outcome is Outcome.RETRY else Reject(verdict.reason)


def margins(verdict: Verdict) -> dict[str, float]:
    """Return how far each assessed check passed, or, if negative, failed."""
    return {
        name: check.margin for name, check in verdict.checks.items() if check.margin is not None
    }
