"""How a drone really flies, and what its sensors make of that."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from ...witnesses.earth import GRAVITY_M_S2, Array
from ...witnesses.ground_track import PICTURES_HZ, Pose
from ...witnesses.ground_track.geometry import BAROMETER_ERROR_M, RANGEFINDER_ERROR_M

DURATION_S = 20
TIMES_S = np.arange(DURATION_S * PICTURES_HZ + 1) / PICTURES_HZ

_TICK_S = 0.02
_LEAD_S = 1.0
_TICKS_S = np.arange(-_LEAD_S, DURATION_S + _LEAD_S, _TICK_S)
_DRAG_PER_S = 0.2


@dataclass(frozen=True)
class Condition:
    """One kind of flight."""

    name: str
    height_m: float
    speed_m_s: float
    end_height_m: float | None = None
    """Makes it an approach, which slows to a hover as it descends."""
    gimbal: bool = False
    light: float = 1.0
    surface: str = "land"
    ground_error_m: float = 0.0
    """With no rangefinder: how far the ground lies above or below the place of take-off."""
    gps_factor: float = 1.0
    """How much worse GPS is than it says."""


@dataclass(frozen=True, eq=False)
class Flight:
    """One pose for each of `TIMES_S`."""

    true: list[Pose]
    """When the shutter really opened."""
    believed: list[Pose]
    """With every error but those of GPS."""
    velocity_m_s: Array


def fly(condition: Condition, rng: Generator) -> Flight:
    """Fly a bending course in gusts. The body leans as its acceleration and drag demand."""
    done = (1 - np.cos(np.pi * np.clip(_TICKS_S / (0.85 * DURATION_S), 0, 1))) / 2
    done *= condition.end_height_m is not None
    height_m = condition.height_m + done * ((condition.end_height_m or 0) - condition.height_m)
    height_m += _smooth(rng, 0.15, 1.5)
    course = rng.uniform(0, math.tau) + _smooth(rng, 0.3, 5)
    if condition.surface == "shore":
        course = math.pi / 2 + _smooth(rng, 0.1, 5)
    speed_m_s = condition.speed_m_s * (1 - done) * (1 + _smooth(rng, 0.05, 3))
    velocity = (
        speed_m_s * np.exp(1j * course) + _smooth(rng, 0.15, 0.6) + 1j * _smooth(rng, 0.15, 0.6)
    )
    start_m = complex(
        0 if condition.surface == "shore" else rng.uniform(0, 200), rng.uniform(0, 200)
    )
    place_m = start_m + np.cumsum(velocity) * _TICK_S
    heading = course + _smooth(rng, 0.03, 1)
    airspeed = velocity + complex(*rng.normal(0, 2, 2))
    push = (np.gradient(velocity, _TICK_S) + _DRAG_PER_S * airspeed) * np.exp(-1j * heading)
    lean = push / GRAVITY_M_S2 + _smooth(rng, 0.015, 0.2) + 1j * _smooth(rng, 0.015, 0.2)
    lean *= not condition.gimbal
    states = (
        place_m.real,
        place_m.imag,
        height_m,
        heading,
        -np.arctan(lean.real),
        np.arctan(lean.imag),
    )

    def at(times_s: Array) -> Array:
        return np.array([np.interp(times_s, _TICKS_S, each) for each in states])

    count = len(TIMES_S)
    true = at(TIMES_S + rng.normal(0, 0.05) + rng.normal(0, 0.015, count))
    believed = at(TIMES_S)
    believed[2] *= rng.normal(1, 0.07)
    believed[2] += _wander(rng, 0.3, 20) + rng.choice([-1, 1]) * condition.ground_error_m
    believed[3] += np.radians(rng.normal(0, 4) + _wander(rng, 1.5, 20))
    for axis in (4, 5):
        believed[axis] += np.radians(
            rng.normal(0, 1) + _wander(rng, 0.5, 20) + rng.normal(0, 0.1, count)
        )
    error_m = BAROMETER_ERROR_M if condition.ground_error_m else RANGEFINDER_ERROR_M
    true_poses, believed_poses = (
        [
            Pose(time_s, north, east, height, error_m, *angles)
            for time_s, north, east, height, *angles in np.vstack([TIMES_S, table]).T.tolist()
        ]
        for table in (true, believed)
    )
    moving = np.interp(TIMES_S, _TICKS_S, velocity)
    return Flight(true_poses, believed_poses, np.column_stack([moving.real, moving.imag]))


def gps_error_m(rng: Generator, factor: float) -> Array:
    """Return an honest receiver's errors: a slow wander, noise, and a hop about once a minute."""
    shape = len(TIMES_S), 2
    hops = rng.normal(0, 0.15, shape) * (rng.random((shape[0], 1)) < 1 / 60 / PICTURES_HZ)
    wander = np.column_stack([_wander(rng, 1.0, 240) for _ in range(2)])
    return np.asarray(factor * (wander + rng.normal(0, 0.05, shape) + hops.cumsum(axis=0)))


def moved(poses: list[Pose], errors_m: Array) -> list[Pose]:
    """Return the poses as GPS gives them."""
    return [
        replace(pose, north_m=pose.north_m + north_m, east_m=pose.east_m + east_m)
        for pose, (north_m, east_m) in zip(poses, errors_m.tolist(), strict=True)
    ]


def _smooth(rng: Generator, spread: float, width_s: float) -> Array:
    ticks = width_s / _TICK_S
    smoothed = gaussian_filter1d(rng.standard_normal(len(_TICKS_S)), ticks, mode="wrap")
    return np.asarray(smoothed * spread * math.sqrt(2 * math.sqrt(math.pi) * ticks))


def _wander(rng: Generator, spread: float, memory_s: float) -> Array:
    """Return a first-order Gauss-Markov process at the pictures' times."""
    kept = math.exp(-1 / PICTURES_HZ / memory_s)
    pushes = rng.normal(0, spread, len(TIMES_S))
    pushes[1:] *= math.sqrt(1 - kept**2)
    return np.asarray(lfilter([1], [1, -kept], pushes))
