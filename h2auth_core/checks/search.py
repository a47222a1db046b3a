"""The search for the lag at which two sounds are most alike."""

from dataclasses import dataclass

import numpy as np

from ..audio.spectra import Floats
from .similarity import Tracks, coherences
from .sound import HOP, RATE_HZ, Sound

_PART_S = 0.75
"""A swaying drone's tones keep their phase at the door for about this long."""
_AROUND = 80
"""The paths of a wider search than this many hops each way would fill the memory. They are then
traced anew, around the best lag."""


@dataclass(frozen=True, eq=False)
class Search:
    """What the search over all lags found."""

    lags_s: Floats
    """Where the drone's first sample would lie in the verifier's recording."""
    curves: Floats
    """Shape (3, lags): tracked, coherence over the whole, and coherence over parts."""
    best: int
    """The index of the lag at which the measures agree most."""
    path_s: tuple[Floats, Floats]
    """Some times in the drone's sound, and how far beyond the best lag the hiss is then heard."""

    @property
    def lag_s(self) -> float:
        """The best lag."""
        return float(self.lags_s[self.best])


def search(drone: Sound, verifier: Sound, slack_s: float) -> Search:
    """Slide the shorter sound along the longer one, and `slack_s` past both its ends."""
    short, long = sorted((drone, verifier), key=lambda sound: len(sound.samples))
    slack = round(slack_s * RATE_HZ / HOP)
    narrow = len(long.samples) - len(short.samples) <= 2 * _AROUND * HOP
    tracks = Tracks.of(short, long, slack, paths=narrow)
    parts = max(round(len(short.samples) / RATE_HZ / _PART_S), 2)
    curves = np.array([tracks.curve, *coherences(short, long, slack, parts=parts)])
    lags_s = (np.arange(curves.shape[1]) - slack) * (HOP / RATE_HZ)
    best = int(np.argmax(curves.sum(axis=0)))
    first = 0
    if not narrow:
        first = max(min(best - slack, len(lags_s) - 2 * slack) - _AROUND, 0)
        around = long.samples[first * HOP :][: len(short.samples) + 2 * _AROUND * HOP]
        tracks = Tracks.of(short, Sound(around), slack)
    times_s, delays_s = tracks.path_s(best - first)
    if short is drone:
        return Search(lags_s, curves, best, (times_s, delays_s))
    return Search(-lags_s, curves, best, (times_s + lags_s[best], -delays_s))
