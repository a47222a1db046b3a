"""Places and turns on the earth, for the two witnesses on a drone."""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

GRAVITY_M_S2 = 9.80665

_EARTH_RADIUS_M = 6_371_000


def local_m(place_deg: tuple[float, float], origin_deg: tuple[float, float]) -> tuple[float, float]:
    """Return how far north and east one latitude and longitude lies of another that is near."""
    north = math.radians(place_deg[0] - origin_deg[0])
    east = math.radians(math.remainder(place_deg[1] - origin_deg[1], 360))
    return _EARTH_RADIUS_M * north, _EARTH_RADIUS_M * east * math.cos(math.radians(origin_deg[0]))


def rotation(roll_rad: float, pitch_rad: float, yaw_rad: float) -> Array:
    """Return the matrix from a body's axes to those that it is turned against."""
    (cr, cp, cy), (sr, sp, sy) = (
        map(each, (roll_rad, pitch_rad, yaw_rad)) for each in (math.cos, math.sin)
    )
    return np.array(
        [
            [cp * cy, sr * sp * cy - cr * sy, cr * sp * cy + sr * sy],
            [cp * sy, sr * sp * sy + cr * cy, cr * sp * sy - sr * cy],
            [-sp, sr * cp, cr * cp],
        ]
    )
