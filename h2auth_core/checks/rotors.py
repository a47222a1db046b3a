"""The `rotors` check: what the two sides share must be the main rotor sound on both.

`match` is sensitive enough to find a sound 20 dB below the rotors, which an attacker can inject
without tripping `level`.
"""

from pathlib import Path

import numpy as np

from ..audio.spectra import Floats
from ..models.network import load
from .alignment import Aligned
from .match import Search
from .sharing import sharing_features
from .verdict import CheckResult, Reason

MODEL = "rotors"
FINDINGS = (Reason.VERIFIED, Reason.SECOND_DRONE, Reason.FOREIGN_SOUND)
"""What each of the model's outputs stands for."""
THRESHOLD = 0.95
"""On validation scenes, this passed 98 % of genuine attempts and under 1 % of each attack."""
_CLEAR_MOTION = 3.0
"""Rotors that cross each other's pitch sound like two drones. Log odds of `motion` above this count
here too, since they show that the door's main tones are all this drone's. No report can fake that
without knowing what the door hears."""


def rotor_features(pair: Aligned, found: Search) -> Floats:
    """Return the model's input."""
    return np.concatenate([sharing_features(pair), np.arcsinh(found.features)])


def check_rotors(features: Floats, models: Path, motion: CheckResult) -> tuple[CheckResult, Reason]:
    """Return the log odds of one drone heard by both sides, and the likelier other cause."""
    genuine, *others = load(models, MODEL)(features)
    score = float(genuine - np.logaddexp.reduce(others))
    score += max((motion.score or 0) - _CLEAR_MOTION, 0)
    return CheckResult.at_least(THRESHOLD, score), FINDINGS[1 + int(np.argmax(others))]
