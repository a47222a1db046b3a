"""Whether honest errors explain the difference between the camera's steps and those of GPS.

Some of those errors are large, but they last: a wrong height stretches every step alike, and a
wrong compass turns every step alike. So all steps are weighed together, under one covariance, and
each stretch of the flight is tested for an offset that crept in during it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..earth import Array
from .geometry import USUAL_ACCURACY_M
from .odometry import Step

GPS_WANDER_M = 0.12
"""Over one second, in each direction. It grows with the root of time."""
GPS_NOISE_M = 0.07
MAX_GPS_FACTOR = 3.0
"""A receiver that says it is poor is allowed more, up to this: a spoofer can make it say so."""
HEIGHT_ERROR = 0.1
RELIEF_M = 4.0
"""Of trees and roofs. It counts for at most `MAX_RELIEF` of the height."""
MAX_RELIEF = 0.2
RELIEF_HEIGHTS = 0.5
"""How far the drone flies before the relief below is new."""
COMPASS_RAD = math.radians(6)
COMPASS_WANDER_RAD = math.radians(2)
COMPASS_WANDER_S = 15.0
MOUNTING_RAD = math.radians(2)
"""A camera that does not look quite down takes a descent for a step aside."""
DELAY_S = 0.1
"""What the operator's figure for the camera's delay may be off by."""
JITTER_S = 0.02


@dataclass(frozen=True)
class Offset:
    """How far GPS moved against the ground."""

    north_m: float
    east_m: float
    significance: float
    """In standard deviations of the honest errors."""

    @property
    def length_m(self) -> float:
        """The distance, in whatever direction."""
        return math.hypot(self.north_m, self.east_m)


def likeliest_offset(steps: Sequence[Step]) -> Offset:
    """Return the offset, gained evenly over some run of the steps, that is hardest to explain."""
    count = len(steps)
    seen_m, gps_m = np.array([(step.seen_m, step.gps_m) for step in steps]).transpose(1, 0, 2)
    starts_s, ends_s = np.array([(step.start.time_s, step.end.time_s) for step in steps]).T
    covariance = _covariance(steps, seen_m, gps_m, starts_s, ends_s)
    spans_s = np.repeat(ends_s - starts_s, 2)
    weights = np.linalg.inv(covariance.transpose(0, 2, 1, 3).reshape(2 * count, -1))
    # Running sums give each run's evidence for a drift, and its information on one, by subtraction.
    evidence = np.zeros((count + 1, 2))
    evidence[1:] = (weights @ (gps_m - seen_m).ravel() * spans_s).reshape(-1, 2).cumsum(axis=0)
    blocks = (weights * np.outer(spans_s, spans_s)).reshape(count, 2, count, 2)
    sums = np.zeros((count + 1, count + 1, 2, 2))
    sums[1:, 1:] = blocks.transpose(0, 2, 1, 3).cumsum(axis=0).cumsum(axis=1)
    first, last = np.triu_indices(count + 1, 1)
    information = sums[last, last] - sums[first, last] - sums[last, first] + sums[first, first]
    pull = evidence[last] - evidence[first]
    drifts_m_s = np.linalg.solve(information, pull[..., None])[..., 0]
    squares = np.sum(drifts_m_s * pull, axis=1)
    best = squares.argmax()
    north_m, east_m = drifts_m_s[best] * (ends_s - starts_s)[first[best] : last[best]].sum()
    return Offset(float(north_m), float(east_m), math.sqrt(max(squares[best], 0)))


def _covariance(
    steps: Sequence[Step], seen_m: Array, gps_m: Array, starts_s: Array, ends_s: Array
) -> Array:
    """Return that of the honest differences, with the shape (steps, steps, 2, 2)."""
    heights_m, height_errors_m, accuracies_m = np.array(
        [(step.end.height_m, step.end.height_error_m, step.end.accuracy_m) for step in steps]
    ).T
    spans_s, same = ends_s - starts_s, np.eye(len(steps))
    # The shorter of the two, or a scale of nought would excuse either for not moving at all.
    seen_length_m, gps_length_m = np.hypot(*seen_m.T) + 1e-9, np.hypot(*gps_m.T)
    along_m = seen_m * np.minimum(gps_length_m / seen_length_m, 1)[:, None]
    across_m, speed_m_s = along_m[:, ::-1] * (-1, 1), along_m / spans_s[:, None]
    # What is wrong with one picture's position goes into one step, and comes out of the next.
    follows = np.equal.outer(ends_s, starts_s)
    shared = 2 * same - follows - follows.T

    flown = np.cumsum(seen_length_m / heights_m)
    relief = np.minimum(RELIEF_M / heights_m, MAX_RELIEF)
    wrong = HEIGHT_ERROR + height_errors_m / heights_m
    scale = np.outer(wrong, wrong) + np.outer(relief, relief) * _fading(flown, RELIEF_HEIGHTS)
    compass = COMPASS_RAD**2 + COMPASS_WANDER_RAD**2 * _fading(ends_s, COMPASS_WANDER_S)
    poor = np.clip(accuracies_m / USUAL_ACCURACY_M, 1, MAX_GPS_FACTOR)
    gps = np.diag(spans_s * (poor * GPS_WANDER_M) ** 2) + GPS_NOISE_M**2 * shared
    climbs_m = np.array([step.end.height_m - step.start.height_m for step in steps])
    speeding_m_s = np.gradient(speed_m_s, axis=0) if len(steps) > 1 else speed_m_s
    return np.asarray(
        _between(along_m, scale)
        + _between(across_m, compass)
        + _between(speed_m_s, JITTER_S**2 * shared)
        + _between(speeding_m_s, DELAY_S**2 * np.ones_like(same))
        + np.outer(climbs_m, climbs_m)[..., None, None] * MOUNTING_RAD**2 * np.eye(2)
        + gps[..., None, None] * np.eye(2)
        + same[..., None, None] * np.array([step.covariance_m for step in steps])
    )


def _between(directions: Array, factors: Array) -> Array:
    return directions[:, None, :, None] * directions[None, :, None, :] * factors[..., None, None]


def _fading(places: Array, reach: float) -> Array:
    """Return the correlation of an error that changes smoothly, by Matérn's 3/2 kernel."""
    apart = math.sqrt(3) * np.abs(np.subtract.outer(places, places)) / reach
    return np.asarray((1 + apart) * np.exp(-apart))
