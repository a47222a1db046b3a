"""Whether a recording holds a drone, and whether a live microphone hears one."""

from collections import deque
from pathlib import Path

import numpy as np

from ...audio.recording import Recording
from ...audio.spectra import Floats
from ...errors import UnusableAudioError
from ...models.classifier import Model
from ...models.network import SHIPPED
from ..svm import probability
from .features import RATE_HZ, feature_names, features

MODEL = Model("heard", feature_names())
SECONDS = 5
"""A drone must be heard for this long. The other sounds that resemble one seldom last."""
QUIET_SECONDS = 10
"""How long a drone that was heard must stay unheard to count as gone."""
_STILL_THERE = -1.0
"""The score that keeps a drone present. A new one needs 0."""


def detect_drone(recording: Recording, *, models: Path = SHIPPED) -> float:
    """Return the probability that a drone is heard in a recording of a second or more."""
    return probability(hear(recording, models))


def hear(recording: Recording, models: Path = SHIPPED) -> float:
    """Return the log of the odds that a drone is heard."""
    return best_stretch(MODEL.load(models)(describe(recording))[:, 0])


def describe(recording: Recording) -> Floats:
    """Return the features of each whole second."""
    return np.array([features(second) for second in seconds_of(recording)])


def seconds_of(recording: Recording) -> Floats:
    """Return the whole seconds of a recording, shape (seconds, `RATE_HZ`)."""
    if recording.duration_s < 1:
        raise UnusableAudioError("the sound is shorter than 1 s")
    samples = recording.resampled(RATE_HZ).samples
    return samples[: len(samples) // RATE_HZ * RATE_HZ].reshape(-1, RATE_HZ)


def best_stretch(scores: Floats) -> float:
    """Return the highest mean of `SECONDS` scores in a row, or of all if there are fewer."""
    count = min(SECONDS, len(scores))
    return float(np.convolve(scores, np.ones(count) / count, "valid").max())


class Presence:
    """Follows the scores of a live sound, and is slower to let a drone go than to notice it."""

    def __init__(self) -> None:
        self.drone = False
        self.probability = 0.0
        self._scores: deque[float] = deque(maxlen=SECONDS)
        self._quiet_s = 0

    def add(self, score: float) -> None:
        """Take the score of the next second."""
        self._scores.append(score)
        if len(self._scores) == SECONDS:
            mean = sum(self._scores) / SECONDS
            self.probability = probability(mean)
            self._quiet_s = 0 if mean > _STILL_THERE else self._quiet_s + 1
            self.drone = self._quiet_s < QUIET_SECONDS if self.drone else mean > 0
