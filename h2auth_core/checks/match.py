"""The `match` check: the two microphones must have heard the same sound at the same moment."""

from dataclasses import dataclass

import numpy as np

from ..audio.spectra import Floats
from .bands import band_correlations, essential_hz
from .similarity import coherence, tracked
from .sound import HOP, RATE_HZ, Sound
from .verdict import CheckResult

THRESHOLD = 9.0
"""Impostors' scores have a Gumbel tail, by which 5 in a million reach this."""
MISMATCH = 4.0
"""997 impostors in 1,000 stay below this. Between the two, the judge cannot tell."""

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


def search(drone: Sound, verifier: Sound, slack_s: float) -> Search:
    """Slide the shorter sound along the longer one, and `slack_s` past both its ends."""
    swapped = len(drone.samples) > len(verifier.samples)
    short, long = (verifier, drone) if swapped else (drone, verifier)
    slack = round(slack_s * RATE_HZ / HOP) * HOP
    # Sound that runs backwards matches nothing, yet scores as unrelated sound does.
    long = Sound(np.pad(long.samples, slack, "reflect"))
    parts = max(round(len(short.samples) / RATE_HZ / _PART_S), 2)
    curves = np.array(
        [tracked(short, long), coherence(short, long, parts=1), coherence(short, long, parts=parts)]
    )
    lags_s = (np.arange(curves.shape[1]) * HOP - slack) / RATE_HZ
    bands = band_correlations(short, long, essential_hz(drone))
    return Search(-lags_s if swapped else lags_s, curves, bands)


def check_match(found: Search) -> CheckResult:
    """Score a search, in standard deviations above an impostor's typical score."""
    searched_s = max(float(np.ptp(found.lags_s)), 1)
    score = (float(found.features[:3].sum()) - 5.3) - _GUMBEL_SCALE * float(np.log(searched_s))
    return CheckResult(score >= THRESHOLD, score)
