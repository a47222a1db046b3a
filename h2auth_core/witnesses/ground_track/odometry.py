"""How far the drone moved between two pictures of the ground. GPS has no part in it."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..earth import Array
from .geometry import Lens, Pose, project, to_ground
from .matching import Matches, Texture, match, texture_of

PICTURE_PX = 320
"""Pictures are reduced to this on their longer side."""
MIN_HEIGHT_M = 2.0
"""Any lower, and the picture is of grass in the downwash."""
MAX_TILT_RAD = math.radians(35)

_MIN_LIKENESS = (30, 100, 150), (0.7, 0.83, 0.86)
"""By height. Waves run, and would pass for moving ground, but they change too: few patches of
simulated ones stay this alike. From higher up, longer waves show, and those change more slowly."""
_WAVES_LAST_S = 4.0
_MIN_LIKENESS_LATER = 0.35
"""Patches of noise reach about 0.25."""
_MIN_MATCHES = 6
_MIN_SHARE = 0.3
"""Of the patches. A leg, a parcel or the drone's shadow stays put, and must not be enough."""
_MAX_MISFIT = 3.0
_PARALLAX = 0.1
"""How much faster or slower than the rest a patch may move, for its own height."""
_ROUNDS = 6
_PRIORS = np.array([10, 10, 0.1, math.radians(3), math.radians(1), math.radians(1)])
"""Spreads of the step, in heights, and of the errors in the climb, the turn and the tilting."""


@dataclass(frozen=True, eq=False)
class View:
    """A picture, ready to be compared."""

    pose: Pose
    texture: Texture
    to_ground: Array

    @classmethod
    def of(cls, picture: Image.Image, pose: Pose, lens: Lens) -> "View | None":
        """Prepare a picture, unless the drone was too low or too steep."""
        level = math.cos(pose.pitch_rad) * math.cos(pose.roll_rad) >= math.cos(MAX_TILT_RAD)
        if not (level and pose.height_m >= MIN_HEIGHT_M):
            return None
        shrink = PICTURE_PX / max(picture.size)
        size = max(round(picture.width * shrink), 2), max(round(picture.height * shrink), 2)
        grey = np.asarray(picture.convert("L").resize(size, Image.Resampling.BILINEAR), np.float32)
        return cls(pose, texture_of(grey), to_ground(pose, size, lens))


@dataclass(frozen=True, eq=False)
class Step:
    """The movement from one picture to the next, as the camera saw it."""

    start: Pose
    end: Pose
    seen_m: Array
    """North and east."""
    covariance_m: Array

    @property
    def gps_m(self) -> Array:
        """The same movement by GPS."""
        start, end = self.start, self.end
        return np.array([end.north_m - start.north_m, end.east_m - start.east_m])


def measure(before: View, after: View) -> Step | None:
    """Return the step, or None if the two pictures do not clearly show the same ground."""
    # A camera that has frozen repeats its picture, and would seem to stand still.
    if before.texture.shape != after.texture.shape or np.array_equal(before.texture, after.texture):
        return None
    centre_px = np.array(after.texture.shape[::-1]) / 2
    centre_m, beside_m = project(after.to_ground, np.array([centre_px, centre_px + np.eye(2)[0]]))
    north_m, east_m = beside_m - centre_m
    axes = np.array([[north_m, -east_m], [east_m, north_m]])
    grids = [_grid(view, axes, centre_px) for view in (before, after)]
    soon = after.pose.time_s - before.pose.time_s < _WAVES_LAST_S
    least = float(np.interp(after.pose.height_m, *_MIN_LIKENESS)) if soon else _MIN_LIKENESS_LATER
    matches = match(_levelled(before, grids[0]), _levelled(after, grids[1]), least)
    if matches is None or len(matches.after_px) < _MIN_MATCHES:
        return None
    # In heights, so that one set of priors serves at any height.
    unit = np.diag([1, 1, after.pose.height_m])
    descent = 1 - after.pose.height_m / before.pose.height_m
    if (fit := _fit(matches, unit @ grids[0], unit @ grids[1], descent)) is None:
        return None
    height_m = after.pose.height_m
    return Step(before.pose, after.pose, fit[0] * height_m, fit[1] * height_m**2)


def _grid(view: View, axes: Array, centre_px: Array) -> Array:
    """Return the map from a level picture with these axes, about the view's centre, to metres."""
    origin_m = project(view.to_ground, centre_px) - axes @ centre_px
    return np.vstack([np.column_stack([axes, origin_m]), [0, 0, 1]])


def _levelled(view: View, grid: Array) -> Texture:
    to_picture = np.linalg.solve(view.to_ground, grid)
    picture = Image.fromarray(view.texture)
    terms = (to_picture / to_picture[2, 2]).ravel()[:8].tolist()
    return np.asarray(
        picture.transform(
            picture.size, Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR
        )
    )


def _fit(
    matches: Matches, grid_before: Array, grid_after: Array, descent: float
) -> tuple[Array, Array] | None:
    """Return the step and its covariance, by robust least squares.

    From 100 m up, a tilt that is wrong by half a degree looks like a step of nearly a metre. But it
    moves the picture's edges further than its middle, so it is fitted along with the step.
    """
    before, after = project(grid_before, matches.before_px), project(grid_after, matches.after_px)
    flow = before - after
    north, east = (before + after).T / 2
    one, nought = np.ones_like(north), np.zeros_like(north)
    design = np.array(
        [
            [one, nought, north, -east, 1 + north**2, north * east],
            [nought, one, east, north, north * east, 1 + east**2],
        ]
    ).transpose(2, 0, 1)
    axes = grid_after[:2, :2] / grid_after[2, 2]
    parallax = _PARALLAX * (np.median(flow, axis=0) - descent * after)
    weights = np.linalg.inv(
        axes @ matches.covariance_px @ axes.T + parallax[:, :, None] * parallax[:, None, :]
    )
    misfit = np.zeros(len(flow))
    for _ in range(_ROUNDS):
        trusted = design.transpose(0, 2, 1) @ weights / (1 + misfit**2 / 4)[:, None, None]
        covariance = np.linalg.inv((trusted @ design).sum(axis=0) + np.diag(_PRIORS**-2))
        terms = covariance @ np.einsum("nij,nj->i", trusted, flow)
        left = flow - design @ terms
        misfit = np.sqrt(np.einsum("ni,nij,nj->n", left, weights, left))
    fitting = misfit[misfit <= _MAX_MISFIT]
    if len(fitting) < max(_MIN_MATCHES, _MIN_SHARE * matches.tried):
        return None
    # A few patches tend to lie together, and then share their errors.
    doubt = max(float(np.mean(fitting**2)), 1) * matches.tried / len(fitting)
    return terms[:2], covariance[:2, :2] * doubt
