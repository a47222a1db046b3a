"""The aircraft's part in each visit: arriving, nudging, releasing and flying on."""

import asyncio
import logging

from ..errors import H2AuthError
from . import mission
from .autopilot import ANSWER_S, Autopilot, Mode
from .cargo import Cargo
from .dialect import Message
from .errors import FlightError, UnansweredError
from .mission import Hold
from .nudge import Nudge, vet_nudge
from .rotors import Rotors

_LOGGER = logging.getLogger(__name__)

DEFAULT_TOLERANCE_M = 0.5
"""Of the autopilot's own estimate. How true that is depends on its receiver."""
TAKE_BACK_S = 5.0
"""For ending the nudge and hearing one more heartbeat: three heartbeats, and two to spare."""


class Flight:
    """An aircraft that flies a mission by itself, and waits at each hold for the agent."""

    def __init__(
        self,
        autopilot: Autopilot,
        cargo: Cargo | None = None,
        *,
        nudge: bool = False,
        tolerance_m: float = DEFAULT_TOLERANCE_M,
    ) -> None:
        """With no `cargo` it can only rehearse. It changes flight mode only if it may `nudge`."""
        if not 0 < tolerance_m <= mission.NEAR_M:
            raise H2AuthError(f"the tolerance must be above 0 and at most {mission.NEAR_M:.0f} m")
        self.cargo = cargo
        self.may_nudge = nudge
        self.rotors = Rotors(autopilot)
        self._autopilot = autopilot
        self._tolerance_m = tolerance_m
        self._items: list[Message] = []
        self._visited: set[int] = set()
        self._parcel_spent = False
        self._hold: Hold | None = None
        self._nudge: Nudge | None = None
        autopilot.listeners.append(self._note_landing)

    @property
    def hand_over_s(self) -> float:
        """The longest that `release` and `clear_line` take together."""
        return TAKE_BACK_S + self.cargo.hand_over_s if self.cargo else 0.0

    @property
    def hold(self) -> Hold:
        """The present stay, from `arrive` until `leave`."""
        assert self._hold, "the aircraft has not arrived"
        return self._hold

    async def check(self) -> str:
        """Raise unless the aircraft is fit for a visit, and otherwise describe it."""
        autopilot = self._autopilot
        await mission.stream_progress(autopilot)
        if not await autopilot.next("GLOBAL_POSITION_INT", ANSWER_S):
            raise FlightError("the flight controller gives no position")
        mission.vet(items := await mission.download(autopilot))
        if self.may_nudge:
            await vet_nudge(autopilot)
        if self.cargo:
            await self.cargo.prepare()
        holds = ", ".join(str(item.seq) for item in items if mission.is_hold(item))
        return f"{'PX4' if autopilot.is_px4 else 'ArduPilot'}, holding at mission item {holds}"

    async def arrive(self, *, with_parcel: bool) -> None:
        """Wait, for however long, until the aircraft stands at a hold that it has not visited.

        It carries one parcel. So after a delivery, whether or not that went through, the next
        waits for a landing: a parcel that one home refused must not go to another.
        """
        await self._autopilot.until(lambda: not (with_parcel and self._parcel_spent))
        item, complaint = None, ""
        while not item:
            try:
                item = await self._next_hold()
            except UnansweredError as error:
                # On the way, or on the ground, a silent autopilot is only something to wait for.
                if complaint != (complaint := str(error)):
                    _LOGGER.warning("%s; still trying", complaint)
        self._visited.add(item.seq)
        self._hold = Hold(self._autopilot, item, self._tolerance_m)
        self._parcel_spent |= with_parcel

    async def reach_position(self, *, nudge: bool, with_parcel: bool) -> None:
        """Return once the aircraft is over the box, and hopping if it should and may."""
        mission.vet(self._items)
        if self.cargo and with_parcel:
            await self.cargo.prepare()
        await self.hold.settle()
        if nudge and self.may_nudge:
            self._nudge = Nudge(self._autopilot, self.hold)
            await self._nudge.start()

    async def release(self) -> None:
        """Hand the aircraft back to its mission, make sure of it, and let the parcel go."""
        assert self.cargo
        self.hold.guard_position()
        try:
            async with asyncio.timeout(TAKE_BACK_S):
                await (self._nudge.stop() if self._nudge else self.hold.confirm())
        except TimeoutError:
            raise FlightError("the flight controller was too slow for the lease") from None
        await self.cargo.release(self.hold)

    async def clear_line(self) -> None:
        """Return once nothing of the aircraft is in the box."""
        assert self.cargo
        await self.cargo.clear_line(self.hold)

    async def leave(self, *, resume: bool) -> bool:
        """End the stay, and tell whether the mission went on. If not, the pilot must act."""
        try:
            if self._nudge:
                await self._nudge.stop()
            if self.cargo:
                await self.cargo.secure()
            if resume:
                # Going on through a mission that releases by itself would drop the parcel.
                mission.vet(self._items)
                await self.hold.resume()
        except FlightError as error:
            _LOGGER.warning("The mission was not resumed: %s", error)
            return False
        finally:
            self.hold.close()
            self._hold = self._nudge = None
        return resume

    async def _next_hold(self) -> Message:
        """Return the next hold at which the aircraft stands, or None if the link drops first."""
        autopilot = self._autopilot
        await autopilot.until(lambda: autopilot.linked)
        # An autopilot that has restarted has forgotten our rates.
        outages = autopilot.outages
        await mission.stream_progress(autopilot)
        still, read_at = mission.Stillness(autopilot), None
        while autopilot.outages == outages:
            await autopilot.next("GLOBAL_POSITION_INT", mission.POSITION_STALE_S)
            if not still() or (seq := self._current()) is None:
                read_at = None
            elif read_at != seq:
                # Read at each stop, since the mission may have been replaced since the last.
                self._items, read_at = await mission.download(autopilot), seq
            elif seq < len(self._items) and self._stands_at(self._items[seq]):
                return self._items[seq]
        return None

    def _current(self) -> int | None:
        autopilot = self._autopilot
        current = autopilot.latest("MISSION_CURRENT", ANSWER_S)
        flying = autopilot.linked and autopilot.armed and autopilot.mode is Mode.MISSION
        return current.seq if flying and current and current.seq not in self._visited else None

    def _stands_at(self, item: Message) -> bool:
        position = self._autopilot.latest("GLOBAL_POSITION_INT")
        # A hold with no coordinates is wherever the aircraft is. The visit then says what is wrong.
        near = not (item.x or item.y) or mission.offset_m(item, position) <= mission.NEAR_M
        return mission.is_hold(item) and near

    def _note_landing(self, message: Message) -> None:
        if message.get_type() == "HEARTBEAT" and not self._autopilot.armed:
            self._visited.clear()
            self._parcel_spent = False
