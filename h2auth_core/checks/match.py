"""The `match` check: the two microphones must have heard the same sound at the same moment."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..audio.spectra import Floats
from ..models.network import load
from .bands import band_correlations, essential_hz
from .similarity import coherence, tracked
from .sound import HOP, RATE_HZ, Sound
from .verdict import CheckResult

MODEL = "match"
THRESHOLD = 9.0
"""Impostors' scores have a Gumbel tail, by which about 5 in a million would reach this."""
MISMATCH = 4.0
"""Hardly any impostor scores above this. Between the two, the judge cannot tell."""

_PART_S = 0.75
"""A swaying drone's tones keep their phase at the door for about this long."""
_RIVAL_GAP_S = 0.15
"""Echoes die within this time, so a peak that is further from the best one has another cause."""
_GUMBEL_SCALE = 6**0.5 / np.pi
"""How much the greatest of some scores of unit spread grows when there are e times as many."""


@dataclass(frozen=True, eq=False)
class Search:
    """What the search over all lags found."""

    lags_s: Floats
    """Where the drone's first sample would lie in the verifier's recording."""
    curves: Floats
    """Shape (3, lags): tracked, coherence over the whole, and coherence over parts."""
    bands: Floats

    @property
    def best(self) -> int:
        """The index of the lag at which the measures agree most."""
        return int(np.argmax(self.curves.sum(axis=0)))

    @property
    def lag_s(self) -> float:
        """The best lag."""
        return float(self.lags_s[self.best])

    @property
    def features(self) -> Floats:
        """Each measure at the best lag, the best sum at any other lag, and the five bands."""
        rivals = self.curves.sum(axis=0)[np.abs(self.lags_s - self.lag_s) > _RIVAL_GAP_S]
        return np.concatenate([self.curves[:, self.best], [rivals.max()], self.bands])


def lined_up(drone: Sound, verifier: Sound, slack_s: float) -> tuple[Sound, Sound]:
    """Return the shorter sound, and the longer one with `slack_s` added at both ends."""
    short, long = sorted((drone, verifier), key=lambda sound: len(sound.samples))
    # Sound that runs backwards matches nothing, yet scores as unrelated sound does.
    return short, Sound(np.pad(long.samples, _samples(slack_s), "reflect"))


def search(drone: Sound, verifier: Sound, slack_s: float) -> Search:
    """Slide the shorter sound along the longer one, and `slack_s` past both its ends."""
    short, long = lined_up(drone, verifier, slack_s)
    parts = max(round(len(short.samples) / RATE_HZ / _PART_S), 2)
    curves = np.array(
        [tracked(short, long), coherence(short, long, parts=1), coherence(short, long, parts=parts)]
    )
    lags_s = (np.arange(curves.shape[1]) * HOP - _samples(slack_s)) / RATE_HZ
    bands = band_correlations(short, long, essential_hz(drone))
    return Search(lags_s if short is drone else -lags_s, curves, bands)


def check_match(found: Search, models: Path) -> CheckResult:
    """Score a search, in standard deviations above an impostor's typical score."""
    (score,) = load(models, MODEL)(found.features)
    # The model is fitted to a search of one second, and a wider one gives chance more tries.
    handicap = _GUMBEL_SCALE * np.log(max(float(np.ptp(found.lags_s)), 1))
    return CheckResult.at_least(THRESHOLD, float(score - handicap))


def _samples(slack_s: float) -> int:
    return round(slack_s * RATE_HZ / HOP) * HOP
