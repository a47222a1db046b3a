"""The drone's side of a visit."""

import asyncio
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from ..audio.recording import Recording
from ..checks.beacon import CODE_BYTES, ArrayRecording, BeaconHeard, hear_beacon
from ..checks.report import Testimony
from ..checks.verdict import Verdict
from ..errors import H2AuthError
from ..protocol import messages as m
from ..protocol.endings import Ending, VisitReason
from ..protocol.machine import Machine, State
from ..protocol.sound import to_pcm
from ..protocol.ticket import Ticket
from .judging import judge_attempt, policy_for, refusal
from .link import Link, calling
from .ports import Body, Transport

DEFAULT_WAIT_S = 60.0
LEASE_MARGIN_S = 5.0
"""Asked for on top of the hand-over, and so the longest that the grant may take to arrive."""


class SpoofedError(H2AuthError):
    """Raised by a body that has stopped believing its GPS. The visit ends with `gps_spoofed`."""


@dataclass(frozen=True)
class DroneResult:
    """What came of a visit, as the drone saw it."""

    ending: Ending
    released: bool
    """Whether the parcel left the drone."""
    attempts: int
    verdict: Verdict | None
    """The drone's own last verdict. It judges only after the home has accepted."""
    seconds: float | None
    """From the first recorded sample to the last verdict."""
    answered: bool
    """Whether the home was reached, and proved its key."""
    home_margins: Mapping[str, float]
    """In a rehearsal, how far each of the home's checks passed in the last attempt."""


async def visit_home(
    ticket: Ticket,
    transport: Transport,
    body: Body,
    *,
    wait_s: float = DEFAULT_WAIT_S,
    on_state: Callable[[State], None] | None = None,
) -> DroneResult:
    """Make one visit, and release the parcel only after both verdicts and within a lease."""
    if not m.MIN_WAIT_S <= wait_s <= m.MAX_WAIT_S:
        raise H2AuthError(f"a drone can wait {m.MIN_WAIT_S:.0f} to {m.MAX_WAIT_S:.0f} s")
    if not 0 <= body.hand_over_s <= m.MAX_LEASE_S - LEASE_MARGIN_S:
        raise H2AuthError(f"a hand-over can take {m.MAX_LEASE_S - LEASE_MARGIN_S:.0f} s at most")
    async with calling(ticket, transport, Machine) as link:
        visit = _DroneVisit(ticket, link, body, on_state)
        ending = await link.run(lambda: visit.steps(wait_s))
    return DroneResult(
        ending,
        visit.released,
        visit.attempts,
        visit.verdict,
        visit.seconds,
        link.machine.approached,
        visit.home_margins,
    )


class _DroneVisit:
    def __init__(
        self,
        ticket: Ticket,
        link: Link[Machine],
        body: Body,
        on_state: Callable[[State], None] | None,
    ) -> None:
        self.released = False
        self.attempts = 0
        self.verdict: Verdict | None = None
        self.seconds: float | None = None
        self.home_margins: Mapping[str, float] = {}
        self._ticket = ticket
        self._link = link
        self._body = body
        self._now = asyncio.get_running_loop().time
        self._first_sample_at = 0.0
        self._judging = False
        self._on_state = on_state
        link.on_state = self._state_changed

    async def steps(self, wait_s: float) -> None:
        self._link.send(m.Approaching(wait_s))
        try:
            await self._body.reach_position()
            while not await self._attempt():
                pass
            await self._hand_over()
        except SpoofedError:
            self._link.abort(VisitReason.GPS_SPOOFED)

    async def _attempt(self) -> bool:
        link = self._link
        await link.receive()  # Ready
        attempt, duration_s = link.machine.attempt, link.machine.plan.duration_s
        link.send(m.Record(code := secrets.token_bytes(CODE_BYTES)))
        if attempt == 0:
            self._first_sample_at = self._now()
        self.attempts += 1
        sound, report = await self._body.record(duration_s)
        pcm, beacon = await asyncio.to_thread(_digest, sound, duration_s, code)
        report = replace(report, beacon=beacon)
        await link.receive()  # Commit
        link.send(m.Offer(pcm, report))
        while isinstance(answer := await link.receive(), m.Findings):
            self.home_margins = answer.margins
        # Only now, so that the home has the report. Whatever it found, the parcel stays.
        if report.ground_track is Testimony.DISAGREES:
            raise SpoofedError
        if not isinstance(answer, m.Reveal):
            return False
        policy = policy_for(self._ticket, attempt)
        judged = await judge_attempt(attempt, pcm, report, answer.pcm, answer.beacon, policy)
        self.verdict = judged.verdict
        link.send(m.Accept() if self.verdict.accepted else refusal(self.verdict))
        return self.verdict.accepted

    async def _hand_over(self) -> None:
        link, body = self._link, self._body
        await link.receive()  # BoxOpen
        link.send(m.LeaseRequest(body.hand_over_s + LEASE_MARGIN_S))
        await link.receive()  # Lease
        if self._now() + body.hand_over_s > link.machine.lease_end:
            link.abort(VisitReason.LEASE_LATE)
        link.proceed()
        await body.release()
        self.released = True
        link.send(m.Released())
        await body.clear_line()
        link.send(m.LineClear())

    def _state_changed(self) -> None:
        state = self._link.machine.state
        if self._judging:
            self.seconds = self._now() - self._first_sample_at
        self._judging = state in {State.HOME_JUDGING, State.DRONE_JUDGING}
        if self._on_state:
            self._on_state(state)


def _digest(
    sound: Recording | ArrayRecording, duration_s: float, code: bytes
) -> tuple[bytes, BeaconHeard | None]:
    """Reduce a recording to what travels: 8 kHz sound, and when the beacon was heard."""
    recording = sound.channels[0] if isinstance(sound, ArrayRecording) else sound
    return to_pcm(recording, duration_s), hear_beacon(sound, code)
