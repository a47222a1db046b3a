"""What both sides do with a pair of recordings."""

import asyncio
from dataclasses import dataclass

from ..audio.recording import Recording
from ..checks.judge import Examination, examine
from ..checks.policy import live_policy
from ..checks.report import Report
from ..checks.verdict import Outcome, Verdict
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


async def judge_attempt(
    drone_pcm: bytes, home: Recording | bytes, report: Report, ticket: Ticket, number: int
) -> Attempt:
    """Judge off the event loop, under the policy that our own ticket sets."""
    policy = live_policy(number, rotor_telemetry=ticket.rotor_telemetry)

    def work() -> Attempt:
        pair = from_pcm(drone_pcm), from_pcm(home) if isinstance(home, bytes) else home
        return Attempt(number, *pair, report, examine(*pair, report=report, policy=policy))

    return await asyncio.to_thread(work)


def refusal(verdict: Verdict) -> Retry | Reject:
    """Return the message for a verdict that does not accept. It carries no score."""
    return Retry(verdict.reason) if verdict.outcome is Outcome.RETRY else Reject(verdict.reason)


def margins(verdict: Verdict) -> dict[str, float]:
    """Return how far each assessed check passed, or, if negative, failed."""
    return {
        name: check.margin for name, check in verdict.checks.items() if check.margin is not None
    }
