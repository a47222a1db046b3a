"""The `liveness` check: the rotors' sound must reach the door through air, not a loudspeaker.

The drone holds the sound at its source, so the whole path to the door can be measured. Only what
both sides share takes part, which leaves out a radio on the porch.
"""

from pathlib import Path

import numpy as np

from ...audio.spectra import Floats
from ...models.forest import load_forest
from ..alignment import Aligned
from ..sound import RATE_HZ
from ..verdict import CheckResult, Reason
from .distortion import distortion_features
from .movement import movement_features
from .path import SoundPath
from .response import colour_features, echo_features

MODEL = "liveness"
THRESHOLD = -2.0
"""On validation scenes, about 0.7 % of live drones scored below this."""
EARLY_THRESHOLD = -1.3
"""While a longer attempt can follow, doubt only costs a few seconds, so more is asked."""
_EARLY_ALARM = -3.0
"""For a moment, a live drone can drift as evenly as a clock. It takes more to accuse it then."""


def path_cues(pair: Aligned, path: SoundPath) -> dict[str, list[float]]:
    """Return the features of each kind of evidence."""
    return {
        "movement": movement_features(path),
        "response": colour_features(path) + echo_features(path),
        "distortion": distortion_features(pair, path),
    }


def circumstances(pair: Aligned, *, reported: bool) -> list[float]:
    """Return what the model must know to weigh the evidence.

    A drone that gives a report is in the air, so it must move. Two plain recordings may come from
    a test stand. A visit requires the report, so a thief gains nothing by withholding it.
    """
    return [float(np.log(len(pair.drone.samples) / RATE_HZ)), float(reported)]


def liveness_features(pair: Aligned, *, reported: bool) -> Floats:
    """Return the model's input."""
    parts = [*path_cues(pair, SoundPath.of(pair)).values(), circumstances(pair, reported=reported)]
    return np.concatenate(parts, dtype=np.float32)


def check_liveness(features: Floats, models: Path, *, final: bool) -> tuple[CheckResult, Reason]:
    """Return the log odds of a live drone, and the reason if that is no pass."""
    score = load_forest(models, MODEL)(features)
    needed, alarm = (THRESHOLD, THRESHOLD) if final else (EARLY_THRESHOLD, _EARLY_ALARM)
    doubt = Reason.LOUDSPEAKER if score < alarm else Reason.UNCLEAR
    return CheckResult.at_least(needed, score), doubt
