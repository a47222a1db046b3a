"""What both sides do with a pair of recordings."""

import asyncio

from ..audio.recording import Recording
from ..checks.judge import judge
from ..checks.policy import live_policy
from ..checks.report import Report
from ..checks.verdict import Outcome, Verdict
from ..protocol.messages import Reject, Retry
from ..protocol.sound import from_pcm
from ..protocol.ticket import Ticket


async def judge_attempt(
    drone_pcm: bytes, home: Recording | bytes, report: Report, ticket: Ticket, attempt: int
) -> Verdict:
    """Judge off the event loop, under the policy that our own ticket sets."""
    policy = live_policy(attempt, rotor_telemetry=ticket.rotor_telemetry)

    def work() -> Verdict:
        verifier = from_pcm(home) if isinstance(home, bytes) else home
        return judge(from_pcm(drone_pcm), verifier, report=report, policy=policy)

    return await asyncio.to_thread(work)


def refusal(verdict: Verdict) -> Retry | Reject:
    """Return the message for a verdict that does not accept. It carries no score."""
    return Retry(verdict.reason) if verdict.outcome is Outcome.RETRY else Reject(verdict.reason)
