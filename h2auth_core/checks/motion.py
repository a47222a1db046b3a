"""The `motion` check: the tones at the door must follow the rotor speeds that the drone reports.

The drone nudges itself at random, which a look-alike at the door cannot foresee.
"""

from pathlib import Path

import numpy as np

from ..audio.spectra import Floats
from ..models.network import load
from .alignment import Aligned
from .following import following_features
from .report import RotorSpeeds
from .sound import RATE_HZ
from .verdict import CheckResult

MODEL = "motion"
THRESHOLD = 1.0
"""On validation scenes, no attack scored above 0."""
MIN_DECOY_LEAD = 1.5
"""Whatever the model says, the report must beat its decoys by this many standard deviations."""
MIN_NUDGE = 0.004
"""Speeds that vary by a smaller share than this are a steady hover, which any drone can copy."""
MIN_RATE_HZ = 4.0
"""Fewer readings a second cannot trace a nudge."""
BLADE_PASS_RANGE_HZ = (30.0, 1500.0)
"""From a helicopter to a toy. A rotor outside the range is at rest, or misread."""


def motion_features(pair: Aligned, speeds: RotorSpeeds, *, skipped_s: float = 0) -> Floats | None:
    """Return the model's input, or None unless the readings trace a nudge all through the pair.

    The drone's sound in the pair was cut from its recording after `skipped_s`.
    """
    low_hz, high_hz = BLADE_PASS_RANGE_HZ
    readings = speeds.blade_pass_hz
    turning = readings[((low_hz <= readings) & (readings <= high_hz)).all(axis=1)]
    if not turning.size or not speeds.rate_hz >= MIN_RATE_HZ:
        return None
    read_at_s = np.arange(turning.shape[1]) / speeds.rate_hz - skipped_s - pair.start / RATE_HZ
    duration_s = len(pair.drone.samples) / RATE_HZ
    if read_at_s[-1] < duration_s - 1 / MIN_RATE_HZ:
        return None

    def speeds_at(times_s: Floats) -> Floats:
        return np.array([np.interp(times_s, read_at_s, rotor) for rotor in turning])

    if np.log(speeds_at(np.arange(0, duration_s, 0.02))).std(axis=1).mean() < MIN_NUDGE:
        return None
    return following_features(pair, speeds_at)


def check_motion(features: Floats | None, models: Path) -> CheckResult:
    """Return the log odds that the reported rotors are the ones that the door hears most."""
    if features is None:
        return CheckResult(None)
    (score,) = load(models, MODEL)(features)
    if features[0] < MIN_DECOY_LEAD:
        score = min(score, 0)
    return CheckResult.at_least(THRESHOLD, float(score))
