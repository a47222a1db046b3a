"""The biases of the sensors themselves, from what an autopilot at rest has made of them."""

from dataclasses import dataclass

import numpy as np

from ...errors import H2AuthError
from ..earth import GRAVITY_M_S2, Array

MIN_REST_S = 3

_MIN_RATE_HZ = 10
_MAX_SHAKE = np.repeat([0.15, 0.3], 3)
"""The spread within a second, in rad/s and m/s². An airframe may rock on its legs."""
_MAX_CHANGE = np.repeat([0.003, 0.05], 3)
"""Of a second's mean from the usual one."""
_MAX_GRAVITY_ERROR_M_S2 = 2.0


@dataclass(frozen=True, eq=False)
class Readings:
    """A gyroscope and an accelerometer as an autopilot reports them: corrected, in body axes."""

    times_s: Array
    values: Array
    """Shape (readings, 6): three rates in rad/s, then three accelerations in m/s²."""


@dataclass(frozen=True, eq=False)
class Correction:
    """What the autopilot does to a raw reading: it subtracts, then scales, then turns."""

    gyro_offsets: Array
    accel_offsets: Array
    accel_scales: Array
    to_body: Array


def bias_of(readings: Readings, correction: Correction) -> Array:
    """Return the gyroscope's three biases and the accelerometer's, in the board's own axes.

    The readings alone would not do: they hold what the last calibration left over, and the slope
    of the ground. Undoing the correction gives the same answer after a new calibration, and another
    answer on a board that was only given a copy of it. At rest an accelerometer's bias shows only
    along gravity, so across that, the calibration's offsets have to stand.
    """
    if not (np.abs(correction.accel_scales - 1) < 0.5).all():
        raise H2AuthError("the accelerometer's calibration is not plausible")
    rates, force = _at_rest(readings).reshape(2, 3) @ correction.to_body
    force /= correction.accel_scales
    strength = np.linalg.norm(force)
    if not abs(strength - GRAVITY_M_S2) < _MAX_GRAVITY_ERROR_M_S2:
        raise H2AuthError(
            f"the accelerometer reads {strength:.1f} m/s² at rest, which is not gravity"
        )
    excess = force * (1 - GRAVITY_M_S2 / strength)
    return np.concatenate([correction.gyro_offsets + rates, correction.accel_offsets + excess])


def _at_rest(readings: Readings) -> Array:
    """Return the mean over the seconds in which nothing moved."""
    seconds = np.floor(readings.times_s - readings.times_s[:1])
    blocks = np.split(readings.values, np.flatnonzero(np.diff(seconds)) + 1)
    means = np.array(
        [
            block.mean(axis=0)
            for block in blocks
            if len(block) >= _MIN_RATE_HZ and (block.std(axis=0) <= _MAX_SHAKE).all()
        ]
    )
    if len(means):
        means = means[(np.abs(means - np.median(means, axis=0)) <= _MAX_CHANGE).all(axis=1)]
    if len(means) < MIN_REST_S:
        raise H2AuthError(f"the airframe must stand still for {MIN_REST_S} s, with its motors off")
    return np.asarray(means.mean(axis=0))
