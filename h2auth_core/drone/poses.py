"""Where the autopilot believed itself to be at any recent moment, and how it was turned."""

import math
import statistics
from collections import deque
from contextlib import suppress

import numpy as np

from ..witnesses.earth import local_m
from ..witnesses.ground_track import Pose
from ..witnesses.ground_track.geometry import BAROMETER_ERROR_M, RANGEFINDER_ERROR_M
from . import mission
from .autopilot import Autopilot
from .dialect import Message, degrees, mavlink
from .errors import FlightError

ATTITUDE_HZ = 25
MAX_GAP_S = 0.3
GROUND_S = 5.0
"""A rangefinder leaps from lawn to roof, so the ground's level is its mean over this long."""

_KEPT = 5 * ATTITUDE_HZ
_IF_FITTED_HZ = {mavlink.MAVLINK_MSG_ID_DISTANCE_SENSOR: 5, mavlink.MAVLINK_MSG_ID_GPS_RAW_INT: 1}
_ACCURACY_STALE_S = 3.0


class Poses:
    """Keeps the last few seconds of the autopilot's estimates."""

    def __init__(self, autopilot: Autopilot, *, gimbal: bool) -> None:
        self._autopilot = autopilot
        self._gimbal = gimbal
        self._origin_deg: tuple[float, float] | None = None
        self._places, self._attitudes = _History(), _History()
        self._ground_m: deque[tuple[float, float]] = deque(maxlen=_KEPT)
        autopilot.listeners.append(self._take)

    async def start(self) -> None:
        """Ask for what a pose is made of."""
        await mission.stream_progress(self._autopilot)
        await self._autopilot.stream(mavlink.MAVLINK_MSG_ID_ATTITUDE, ATTITUDE_HZ)
        for message_id, rate_hz in _IF_FITTED_HZ.items():
            with suppress(FlightError):
                await self._autopilot.stream(message_id, rate_hz)

    def at(self, time_s: float) -> Pose | None:
        """Return the pose at a time on the event loop's clock, if messages came around it."""
        place, attitude = self._places.at(time_s), self._attitudes.at(time_s)
        if not (place and attitude):
            return None
        north_m, east_m, above_home_m = place
        roll, pitch, heading = attitude
        ground_m = [level_m for at, level_m in self._ground_m if at > time_s - GROUND_S]
        fix = self._autopilot.latest("GPS_RAW_INT", _ACCURACY_STALE_S)
        return Pose(
            time_s,
            north_m,
            east_m,
            above_home_m - statistics.fmean(ground_m or [0]),
            RANGEFINDER_ERROR_M if ground_m else BAROMETER_ERROR_M,
            heading,
            0 if self._gimbal else pitch,
            0 if self._gimbal else roll,
            fix.h_acc / 1000 if fix else 0,
        )

    def _take(self, message: Message) -> None:
        now, kind = self._autopilot.now(), message.get_type()
        if kind == "GLOBAL_POSITION_INT" and (message.lat or message.lon):
            place_deg = degrees(message.lat, message.lon)
            if not (self._origin_deg and self._autopilot.armed):
                self._origin_deg = place_deg
            place_m = local_m(place_deg, self._origin_deg)
            self._places.add(now, message, *place_m, message.relative_alt / 1000)
        elif kind == "ATTITUDE" and math.isfinite(message.yaw):
            last = self._attitudes.last or message.yaw
            heading = last + math.remainder(message.yaw - last, math.tau)
            self._attitudes.add(now, message, message.roll, message.pitch, heading)
        elif kind == "DISTANCE_SENSOR" and _sees_ground(message):
            position = self._autopilot.latest("GLOBAL_POSITION_INT", MAX_GAP_S)
            attitude = self._autopilot.latest("ATTITUDE", MAX_GAP_S)
            if position and attitude:
                upright = math.cos(attitude.roll) * math.cos(attitude.pitch)
                below_m = message.current_distance / 100 * upright
                self._ground_m.append((now, position.relative_alt / 1000 - below_m))


def _sees_ground(sensor: Message) -> bool:
    downward = sensor.orientation == mavlink.MAV_SENSOR_ROTATION_PITCH_270
    # A quality of 1 means no signal, and one of 0 that the sensor does not say.
    valid = sensor.min_distance < sensor.current_distance < sensor.max_distance
    return bool(downward and valid and sensor.signal_quality != 1)


class _History:
    """Values by the autopilot's own clock, since messages are held up by varying amounts."""

    def __init__(self) -> None:
        self._rows: deque[tuple[float, ...]] = deque(maxlen=_KEPT)

    @property
    def last(self) -> float | None:
        return self._rows[-1][-1] if self._rows else None

    def add(self, arrived_at: float, message: Message, *values: float) -> None:
        sent_at = message.time_boot_ms / 1000
        if self._rows and sent_at < self._rows[-1][1]:
            self._rows.clear()
        self._rows.append((arrived_at, sent_at, *values))

    def at(self, time_s: float) -> list[float] | None:
        if not self._rows:
            return None
        arrived_at, sent_at, *columns = np.array(self._rows).T
        times_s = sent_at + np.min(arrived_at - sent_at)
        after = np.searchsorted(times_s, time_s)
        if not 0 < after < len(times_s) or times_s[after] - times_s[after - 1] > MAX_GAP_S:
            return None
        return [float(np.interp(time_s, times_s, column)) for column in columns]
