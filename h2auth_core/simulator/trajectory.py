"""Where a drone, or a loudspeaker, is at each moment: north, east and down from the box."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..audio.spectra import Floats
from .signals import RATE_HZ, log_uniform, wander

STEP = 160
"""A position is given once in this many samples. The way between two is straight."""

_SWAY_HZ = 0.5
_SWAY_S = 0.55
"""Metres of sway per m/s of its speed, for a `wander` at `_SWAY_HZ`."""
_TIMES_S = np.arange(0, 12, STEP / RATE_HZ)
_PLANNED_M_S = (0.7, 1.85)
"""The top speed of a planned path, which leaves room for sway."""


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A planned path, at whose end the drone stays, and the sway around it."""

    points_m: Floats
    """Shape (steps, 3)."""
    sway_m_s: float = 0.0
    """The root mean square of the speed along each axis."""
    bob_m: float = 0.0
    """How far it rises and falls once a second, as nudges of the rotors make it do."""

    @classmethod
    def at(cls, place_m: ArrayLike, sway_m_s: float = 0.0, bob_m: float = 0.0) -> "Trajectory":
        """Stay in one place."""
        return cls(np.array([place_m], float), sway_m_s, bob_m)

    @classmethod
    def hover(cls, rng: Generator, hold_m: Floats) -> "Trajectory":
        """Hold a place, as well as an autopilot does in still air or in a breeze."""
        return cls.at(hold_m, log_uniform(rng, 0.02, 0.25))

    @classmethod
    def approach(cls, rng: Generator, hold_m: Floats) -> "Trajectory":
        """Come down a helix to the hold, from some moment of the first half of that descent."""
        radius_m, height_m = rng.uniform(0.4, 1), rng.uniform(2, 4)
        turn, heading = rng.choice([-1, 1]) * rng.uniform(3, 6), rng.uniform(0, 2 * np.pi)
        # The speed rises and falls as a sine, whose top is this many times its mean.
        duration_s = np.pi / 2 * np.hypot(radius_m * turn, height_m) / rng.uniform(*_PLANNED_M_S)
        flown = np.minimum(_TIMES_S / duration_s + rng.uniform(0, 0.5), 1)
        left = (1 + np.cos(np.pi * flown)) / 2
        around = radius_m * np.exp(1j * heading) * (np.exp(1j * turn * left) - 1)
        points_m = hold_m + np.column_stack([around.real, around.imag, -height_m * left])
        return cls(points_m, log_uniform(rng, 0.01, 0.06))

    @classmethod
    def crossing(cls, rng: Generator, hold_m: Floats) -> "Trajectory":
        """Pass through the hold at a steady speed, on a tilted circle that stays above it."""
        radius_m, tilt = log_uniform(rng, 1, 8), rng.uniform(0, 1.2)
        angle = rng.uniform(*_PLANNED_M_S) / radius_m * (_TIMES_S - rng.uniform(0, 4))
        along, inward = radius_m * np.sin(angle), radius_m * (1 - np.cos(angle))
        level = (along + 1j * inward * np.cos(tilt)) * np.exp(2j * np.pi * rng.random())
        points_m = hold_m + np.column_stack([level.real, level.imag, -inward * np.sin(tilt)])
        return cls(points_m, log_uniform(rng, 0.01, 0.06))

    @property
    def hold_m(self) -> Floats:
        """The lowest point of the planned path."""
        hold_m: Floats = self.points_m[np.argmax(self.points_m[:, 2])]
        return hold_m

    def positions_m(self, rng: Generator, count: int) -> Floats:
        """Return one flight's position at each `STEP` that `count` samples touch, and one more."""
        steps = -(-count // STEP) + 1
        planned_m = self.points_m.take(np.arange(steps), axis=0, mode="clip")
        sway = np.column_stack([wander(rng, steps * STEP, _SWAY_HZ)[::STEP] for _ in range(3)])
        positions_m: Floats = planned_m + sway * (self.sway_m_s * _SWAY_S)
        positions_m[:, 2] += self.bob_m * np.sin(2 * np.pi * STEP / RATE_HZ * np.arange(steps))
        return positions_m


FLIGHTS = {
    "hover": Trajectory.hover,
    "approach": Trajectory.approach,
    "crossing": Trajectory.crossing,
}


def draw_hold(rng: Generator) -> Floats:
    """Draw the place from which a drone lowers its parcel."""
    return np.array([*rng.normal(0, 0.3, 2), -rng.uniform(3.5, 10)])


def by_sample(values: Floats, count: int) -> Floats:
    """Return what is given at each `STEP` at each of `count` samples."""
    ramp = np.arange(STEP, dtype=values.dtype) / STEP
    ramped: Floats = (values[:-1, np.newaxis] + np.diff(values)[:, np.newaxis] * ramp).ravel()[
        :count
    ]
    return ramped
