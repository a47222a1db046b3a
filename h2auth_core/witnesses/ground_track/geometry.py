"""Where on the ground a pixel lies. Axes are north, east and down, or nose, right and belly."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import H2AuthError
from ..earth import Array, rotation

VIEW_RANGE_DEG = 30.0, 120.0
RANGEFINDER_ERROR_M, BAROMETER_ERROR_M = 1.0, 5.0
"""Of a height. A barometer knows only the ground at the place of take-off."""
USUAL_ACCURACY_M = 1.5
"""Of a receiver without corrections, under an open sky."""


@dataclass(frozen=True)
class Lens:
    """A camera that looks down, and keeps straight lines straight."""

    view_deg: float
    """The angle of view across the picture's width."""
    turn_deg: float = 0.0
    """Where the top of the picture points, clockwise from the nose as seen from above."""

    def __post_init__(self) -> None:
        if not VIEW_RANGE_DEG[0] <= self.view_deg <= VIEW_RANGE_DEG[1]:
            raise H2AuthError("the angle of view must be {:g} to {:g}°".format(*VIEW_RANGE_DEG))


@dataclass(frozen=True)
class Pose:
    """What the drone believed when a picture was taken."""

    time_s: float
    north_m: float
    east_m: float
    """By GPS, from any fixed origin."""
    height_m: float
    """Above the ground."""
    height_error_m: float
    """What that may be off by, besides the tenth that any height is allowed."""
    heading_rad: float
    pitch_rad: float = 0.0
    roll_rad: float = 0.0
    """Nose up and right side down. Both are 0 for a camera on a gimbal."""
    accuracy_m: float = USUAL_ACCURACY_M
    """What the receiver says of its own position."""


def describe(north_m: float, east_m: float) -> str:
    """Write a movement as its length and bearing."""
    bearing_deg = round(math.degrees(math.atan2(east_m, north_m))) % 360
    return f"{math.hypot(north_m, east_m):.1f} m towards {bearing_deg}°"


def to_ground(pose: Pose, size_px: tuple[int, int], lens: Lens) -> Array:
    """Return the homography from (column, row) to metres north and east of the point below."""
    width, height = size_px
    focal_px = width / 2 / math.tan(math.radians(lens.view_deg) / 2)
    rays = np.array([[0, -1, height / 2], [1, 0, -width / 2], [0, 0, focal_px]])
    mounted = rotation(0, 0, math.radians(lens.turn_deg)) @ rays
    turned = rotation(pose.roll_rad, pose.pitch_rad, pose.heading_rad) @ mounted
    return np.asarray(np.diag([pose.height_m, pose.height_m, 1]) @ turned)


def project(homography: Array, points: Array) -> Array:
    """Map points, which lie along the last axis."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(mapped[..., :2] / mapped[..., 2:])
