"""The mission's side of a visit: the hold over the box, and going on from it."""

import math
from collections.abc import Sequence

from ..witnesses.earth import local_m
from .autopilot import LINK_LOST_S, Autopilot, Mode
from .dialect import Message, degrees, mavlink, name_of
from .errors import FlightError, SetbackError, UnsupportedError

STILL_M_S = 0.3
"""Above the wander of a hover, and far below any cruise or descent."""
STILL_S = 1.0
NEAR_M = 10.0
"""A drone that stands further from its hold is only turning, or paused on its way."""
HEIGHT_TOLERANCE_M = 1.0
"""Room for the leap of a drone that loses its load."""
DRIFT_FACTOR = 2.0
"""How much further than its tolerance a drone may stray, once it has been in position."""
POSITION_STALE_S = 1.0

_STREAMS_HZ = {
    mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: 10,
    mavlink.MAVLINK_MSG_ID_MISSION_CURRENT: 5,
}
_RELEASING = {
    mavlink.MAV_CMD_DO_GRIPPER,
    mavlink.MAV_CMD_DO_WINCH,
    mavlink.MAV_CMD_NAV_PAYLOAD_PLACE,
}
_HEIGHT_FIELDS = {
    mavlink.MAV_FRAME_GLOBAL: "alt",
    mavlink.MAV_FRAME_GLOBAL_INT: "alt",
    mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT: "relative_alt",
    mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT_INT: "relative_alt",
}


async def stream_progress(autopilot: Autopilot) -> None:
    """Ask for the position and the mission's current item."""
    for message_id, rate_hz in _STREAMS_HZ.items():
        await autopilot.stream(message_id, rate_hz)


async def download(autopilot: Autopilot) -> list[Message]:
    """Return the mission's items."""

    def of_mission(message: Message) -> bool:
        return bool(message.mission_type == mavlink.MAV_MISSION_TYPE_MISSION)

    async def item(seq: int) -> Message:
        return await autopilot.ask(
            "MISSION_REQUEST_INT",
            "MISSION_ITEM_INT",
            lambda item: of_mission(item) and item.seq == seq,
            seq=seq,
        )

    listed = await autopilot.ask("MISSION_REQUEST_LIST", "MISSION_COUNT", of_mission)
    items = [await item(seq) for seq in range(listed.count)]
    autopilot.send("MISSION_ACK", type=mavlink.MAV_MISSION_ACCEPTED)
    return items


def is_hold(item: Message) -> bool:
    """Tell whether the autopilot waits at an item until it is told to go on."""
    return bool(item.command == mavlink.MAV_CMD_NAV_LOITER_UNLIM)


def vet(items: Sequence[Message]) -> None:
    """Raise unless a mission suits the agent."""
    if not any(map(is_hold, items)):
        raise FlightError("the mission has no NAV_LOITER_UNLIM at which to hold over the box")
    for item in items:
        if item.command in _RELEASING:
            name = name_of("MAV_CMD", item.command)
            raise FlightError(f"mission item {item.seq} is {name}, which would release unverified")
        if is_hold(item) and not (item.x or item.y):
            raise FlightError(f"the hold at mission item {item.seq} has no coordinates")
        # ArduPilot takes 0 for whatever height it comes in at, so it would never be in position.
        if is_hold(item) and not item.z:
            raise FlightError(f"the hold at mission item {item.seq} has no height")
    if is_hold(items[-1]):
        raise FlightError("the mission ends at its hold, so there is nothing to resume")


def offset_m(item: Message, position: Message) -> float:
    """Return the distance over the ground from a mission item."""
    return math.hypot(*local_m(degrees(position.lat, position.lon), degrees(item.x, item.y)))


class Stillness:
    """Tells, when asked often, whether the aircraft has stood still for a while."""

    def __init__(self, autopilot: Autopilot) -> None:
        self._autopilot = autopilot
        self._moved_at = autopilot.now()

    def __call__(self) -> bool:
        """Take another look."""
        now = self._autopilot.now()
        at = self._autopilot.latest("GLOBAL_POSITION_INT", POSITION_STALE_S)
        if at is None or math.hypot(at.vx, at.vy, at.vz) / 100 > STILL_M_S:
            self._moved_at = now
        return now - self._moved_at >= STILL_S


class Hold:
    """One stay at a hold. Whatever goes wrong in it stays wrong, even if it passes."""

    def __init__(self, autopilot: Autopilot, item: Message, tolerance_m: float) -> None:
        self.taken_over = False
        """Whether a pilot, a ground station or a failsafe changed the mode or the item."""
        self._autopilot = autopilot
        self._item = item
        self._tolerance_m = tolerance_m
        self._modes = {Mode.MISSION}
        self._outages = autopilot.outages
        autopilot.listeners.append(self._watch)

    def close(self) -> None:
        """Stop watching."""
        self._autopilot.listeners.remove(self._watch)

    def guard_pilot(self) -> None:
        """Raise if somebody else flies the aircraft."""
        if self.taken_over:
            raise FlightError("a pilot or a failsafe has taken over")

    def guard(self) -> None:
        """Raise unless the aircraft has been ours, and in touch, since it arrived."""
        self.guard_pilot()
        autopilot = self._autopilot
        if not (autopilot.linked and autopilot.outages == self._outages and self._position):
            raise FlightError("the link to the flight controller was lost")

    def guard_position(self) -> None:
        """Do as `guard` does, and also raise if the aircraft has strayed."""
        self.guard()
        if not self._within(DRIFT_FACTOR * self._tolerance_m):
            raise SetbackError("the drone has drifted from its place over the box")

    async def settle(self) -> None:
        """Return once the aircraft stands still within its tolerance."""
        still = Stillness(self._autopilot)
        await self._autopilot.until(
            lambda: still() and self._within(self._tolerance_m), guard=self.guard
        )

    async def confirm(self) -> None:
        """Wait for the next heartbeat, since the last may be from before a takeover."""
        if not await self._autopilot.next("HEARTBEAT", LINK_LOST_S, self.guard_pilot):
            raise FlightError("the link to the flight controller was lost")

    async def switch(self, mode: Mode) -> None:
        """Change the mode, unless somebody else has."""
        await self.confirm()
        self._modes.add(mode)
        await self._autopilot.set_mode(mode, self.guard_pilot)
        self._modes = {mode}

    async def resume(self) -> None:
        """Send the mission on to its next item."""
        autopilot, seq = self._autopilot, self._item.seq + 1
        await self.confirm()
        try:
            await autopilot.command(
                mavlink.MAV_CMD_DO_SET_MISSION_CURRENT, seq, guard=self.guard_pilot
            )
        except UnsupportedError:
            # PX4 has long known only the message that this command supersedes.
            await autopilot.ask(
                "MISSION_SET_CURRENT", "MISSION_CURRENT", lambda now: now.seq >= seq, seq=seq
            )

    @property
    def _position(self) -> Message:
        return self._autopilot.latest("GLOBAL_POSITION_INT", POSITION_STALE_S)

    def _within(self, tolerance_m: float) -> bool:
        item, position = self._item, self._autopilot.latest("GLOBAL_POSITION_INT")
        # A height above terrain is in no message that both autopilots send.
        field = _HEIGHT_FIELDS.get(item.frame)
        level = not field or abs(getattr(position, field) / 1000 - item.z) <= HEIGHT_TOLERANCE_M
        return level and offset_m(item, position) <= tolerance_m

    def _watch(self, message: Message) -> None:
        if message.get_type() == "HEARTBEAT":
            self.taken_over |= not self._autopilot.armed or self._autopilot.mode not in self._modes
        elif message.get_type() == "MISSION_CURRENT":
            self.taken_over |= message.seq != self._item.seq
