"""A real drone's visits, from its arrival at a door until it flies on."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..audio.microphone import Microphone, opened
from ..audio.recording import Recording
from ..checks.report import Report, Testimony
from ..errors import H2AuthError, MicrophoneError, TicketError, TransportError
from ..protocol.endings import Ending, VisitReason
from ..protocol.machine import State
from ..protocol.messages import MAX_LEASE_S
from ..protocol.roles import Role
from ..protocol.ticket import Ticket
from ..visit.drone import DEFAULT_WAIT_S, LEASE_MARGIN_S, DroneResult, SpoofedError, visit_home
from ..visit.ports import Transport
from . import hearing
from .calibration import Calibration
from .errors import CalibrationError, FlightError

if TYPE_CHECKING:
    from ..witnesses.airframe.identification import Identification
    from ..witnesses.ground_track import Finding
    from .flight import Flight
    from .lookout import Lookout
    from .rotors import Rotors

_LOGGER = logging.getLogger(__name__)

DIAL_TRIES = 3
DIAL_PAUSE_S = 2.0
"""In the air, a mobile link may be between cells."""

Dial = Callable[[], AbstractAsyncContextManager[Transport]]
"""Opens a connection to the broker."""


@dataclass(frozen=True)
class Visit:
    """What came of a visit, and of the aircraft."""

    result: DroneResult
    level_db: float | None = None
    """Of the last recording."""
    resumed: bool | None = None
    """Whether the mission went on. None with no flight controller."""
    ground_track: "Finding | None" = None
    airframe: Testimony | None = None


class Agent:
    """A microphone, and for a delivery also a calibration and a flight with its cargo."""

    def __init__(
        self,
        new_microphone: hearing.NewMicrophone,
        calibration: Calibration | None = None,
        flight: "Flight | None" = None,
        *,
        lookout: "Lookout | None" = None,
        airframe: "Identification | None" = None,
    ) -> None:
        """Both witnesses go in the report, and the `lookout` can also keep the parcel back."""
        self.new_microphone = new_microphone
        self.calibration = calibration
        self.flight = flight
        self.lookout = lookout
        self.airframe = airframe

    @property
    def rotors(self) -> "Rotors | None":
        """The telemetry, if the calibration was made with it."""
        with_speed = self.calibration and self.calibration.blade_pass_hz
        return self.flight.rotors if self.flight and with_speed else None

    def admit(self, ticket: Ticket) -> None:
        """Raise if this drone could never make a ticket's visit."""
        if not ticket.rehearsal:
            if not self.flight or not self.flight.cargo:
                raise TicketError(
                    "a microphone alone cannot release a parcel: add a flight controller with a"
                    " gripper or a winch, or use a rehearsal ticket"
                )
            if not self.calibration:
                raise CalibrationError("a delivery needs a calibration of the hover's level")
            if self.flight.hand_over_s > (most_s := MAX_LEASE_S - LEASE_MARGIN_S):
                raise FlightError(
                    f"the hand-over would take {self.flight.hand_over_s:.0f} s,"
                    f" and a lease allows {most_s:.0f}"
                )
        if ticket.rotor_telemetry and not self.rotors:
            raise TicketError(
                "the ticket promises rotor speeds, which need a flight controller"
                " and a calibration that was made with it"
            )

    async def visit(
        self,
        ticket: Ticket,
        dial: Dial,
        *,
        wait_s: float = DEFAULT_WAIT_S,
        on_state: Callable[[State], None] | None = None,
    ) -> Visit:
        """Wait for the aircraft to reach its next hold, visit, and send it on.

        From the arrival on, a failure is a result and no exception: the aircraft must get home.
        Cancelling stops the winch and leaves the aircraft where it is.
        """
        self.admit(ticket)
        if self.flight:
            await self.flight.arrive(with_parcel=not ticket.rehearsal)
        body = _Body(self, ticket)

        async def call() -> DroneResult:
            async with AsyncExitStack() as parts:
                body.microphone = await parts.enter_async_context(opened(self.new_microphone()))
                transport = await self._dial(dial, parts)
                return await visit_home(ticket, transport, body, wait_s=wait_s, on_state=on_state)

        if not self.flight:
            return Visit(await call(), body.level_db)
        result = None
        try:
            result = await call()
        except H2AuthError as error:
            _LOGGER.warning("%s", error)
            result = _never_begun(error)
        finally:
            resumed = await self.flight.leave(resume=result is not None)
        return Visit(result, body.level_db, resumed, body.ground_track, body.airframe)

    async def _dial(self, dial: Dial, parts: AsyncExitStack) -> Transport:
        for _ in range(DIAL_TRIES - 1 if self.flight else 0):
            with suppress(TransportError):
                return await parts.enter_async_context(dial())
            await asyncio.sleep(DIAL_PAUSE_S)
        return await parts.enter_async_context(dial())


def _never_begun(error: H2AuthError) -> DroneResult:
    reason = VisitReason.DRONE_FAULT
    if isinstance(error, MicrophoneError):
        reason = VisitReason.MICROPHONE_FAULT
    elif isinstance(error, TransportError):
        reason = VisitReason.NO_ANSWER
    return DroneResult(Ending.because(reason, Role.DRONE), False, 0, None, None, False, {})


class _Body:
    """The agent, as one visit drives it."""

    microphone: Microphone

    def __init__(self, agent: Agent, ticket: Ticket) -> None:
        self.hand_over_s = agent.flight.hand_over_s if agent.flight and not ticket.rehearsal else 0
        self.level_db: float | None = None
        self.airframe = agent.airframe.testimony if agent.airframe else None
        self._arrived_at = asyncio.get_running_loop().time()
        self._agent = agent
        self._flight = agent.flight
        self._ticket = ticket

    @property
    def ground_track(self) -> "Finding | None":
        lookout = self._agent.lookout
        return lookout.finding(self._arrived_at) if lookout else None

    @property
    def _track_testimony(self) -> Testimony | None:
        return finding.testimony if (finding := self.ground_track) else None

    async def reach_position(self) -> None:
        if rotors := self._agent.rotors:
            await rotors.start()
        if self._flight:
            await self._flight.reach_position(
                nudge=self._ticket.rotor_telemetry, with_parcel=not self._ticket.rehearsal
            )

    def record(self, duration_s: float) -> Awaitable[tuple[Recording, Report]]:
        pending = hearing.record(self.microphone, self._agent.rotors, duration_s)

        async def reported() -> tuple[Recording, Report]:
            recording, level_db, trace = await pending
            if self._flight:
                # The box should not open for a drone that is known to be unable to use it.
                self._flight.hold.guard_position()
            self.level_db = level_db
            # Only a rehearsal is admitted with no calibration, and it opens nothing.
            calibration = self._agent.calibration or Calibration(level_db)
            with_speeds = self._ticket.rotor_telemetry
            report = hearing.report_on(level_db, trace, calibration, with_speeds=with_speeds)
            witnessed = replace(report, ground_track=self._track_testimony, airframe=self.airframe)
            return recording, witnessed

        return reported()

    async def release(self) -> None:
        assert self._flight
        if self._track_testimony is Testimony.DISAGREES:
            raise SpoofedError
        await self._flight.release()

    async def clear_line(self) -> None:
        assert self._flight
        await self._flight.clear_line()
