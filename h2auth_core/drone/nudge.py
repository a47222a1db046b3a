"""Small random hops, which change the rotors' speeds in a way that no look-alike can foresee."""

import asyncio
import math
import random
from collections.abc import Iterator

from .autopilot import ANSWER_S, Autopilot, Mode
from .dialect import Message, mavlink
from .errors import FlightError
from .mission import Hold

ACCELERATION_M_S2 = (0.45, 0.7)
"""Thrust goes with the square of rotor speed, so this swings the speed by 2.3 to 3.6 %."""
PERIOD_S = (0.9, 1.4)
"""Together these keep a hop under 7 cm, and under ArduPilot's default jerk limit of 5 m/s^3."""
MAX_GUIDED_TIMEOUT_S = 0.5
"""ArduPilot follows the last setpoint's acceleration for GUID_TIMEOUT: by default, for metres."""
SETPOINT_HZ = 25

_LEAD_S = 1.2
"""PX4 enters Offboard only once setpoints flow."""
_KEEP_HEADING = (
    mavlink.POSITION_TARGET_TYPEMASK_YAW_IGNORE | mavlink.POSITION_TARGET_TYPEMASK_YAW_RATE_IGNORE
)


def hops(rng: random.Random) -> Iterator[tuple[float, float, float]]:
    """Yield the height, climb rate and acceleration of each setpoint. None is below the start."""
    while True:
        acceleration = rng.uniform(*ACCELERATION_M_S2)
        steps = math.floor(rng.uniform(PERIOD_S[0] * SETPOINT_HZ + 1, PERIOD_S[1] * SETPOINT_HZ))
        pace = math.tau * SETPOINT_HZ / steps
        for step in range(steps):
            phase = math.tau * step / steps
            yield (
                acceleration / pace**2 * (1 - math.cos(phase)),
                acceleration / pace * math.sin(phase),
                acceleration * math.cos(phase),
            )


async def vet_nudge(autopilot: Autopilot) -> None:
    """Raise unless the aircraft would stay put if setpoints stopped, and resume its mission."""
    if autopilot.is_px4:
        return
    if not await autopilot.parameter("GUID_TIMEOUT") <= MAX_GUIDED_TIMEOUT_S:
        raise FlightError(f"the nudge needs a GUID_TIMEOUT of at most {MAX_GUIDED_TIMEOUT_S} s")
    if await autopilot.parameter("MIS_RESTART"):
        raise FlightError("the nudge needs a MIS_RESTART of 0, or it would restart the mission")


class Nudge:
    """Takes the aircraft out of its mission to hop, and gives it back."""

    def __init__(self, autopilot: Autopilot, hold: Hold) -> None:
        self._autopilot = autopilot
        self._hold = hold
        self._setpoints: asyncio.Task[None] | None = None

    async def start(self) -> None:
        """Return once the aircraft hops."""
        autopilot, hold = self._autopilot, self._hold
        await vet_nudge(autopilot)
        await autopilot.stream(mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED, 10)
        origin = await autopilot.next("LOCAL_POSITION_NED", ANSWER_S, hold.guard_position)
        if not origin or not math.isfinite(origin.x + origin.y + origin.z):
            raise FlightError("the flight controller gives no local position to nudge from")
        self._setpoints = asyncio.create_task(self._send(origin))
        if autopilot.is_px4:
            await asyncio.sleep(_LEAD_S)
        await hold.switch(Mode.GUIDED)

    async def stop(self) -> None:
        """Return once the aircraft is back in its mission, or raise. Safe to call again."""
        if not self._setpoints:
            return
        try:
            await self._hold.switch(Mode.MISSION)
        finally:
            self._setpoints.cancel()
        self._setpoints = None

    async def _send(self, origin: Message) -> None:
        autopilot, path = self._autopilot, hops(random.SystemRandom())
        due = autopilot.now()
        while not self._hold.taken_over:
            up_m, up_m_s, up_m_s2 = next(path) if autopilot.mode is Mode.GUIDED else (0, 0, 0)
            autopilot.send(
                "SET_POSITION_TARGET_LOCAL_NED",
                time_boot_ms=0,
                coordinate_frame=mavlink.MAV_FRAME_LOCAL_NED,
                type_mask=_KEEP_HEADING,
                x=origin.x,
                y=origin.y,
                z=origin.z - up_m,
                vz=-up_m_s,
                afz=-up_m_s2,
                **dict.fromkeys(("vx", "vy", "afx", "afy", "yaw", "yaw_rate"), 0),
            )
            due = max(due + 1 / SETPOINT_HZ, autopilot.now())
            await asyncio.sleep(due - autopilot.now())
