"""SRVoice (Shang, Chen and Wu), with the drone's microphone and the door's as its two.

Half-second segments take the place of its words.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.decomposition import sparse_encode
from sklearn.exceptions import ConvergenceWarning

from ...audio.spectra import TINY, Floats, power
from ...checks.alignment import Aligned
from ..fitting import Labels

_SEGMENT_FRAMES = 32
_BINS_A_BAND = 3
_ATOMS = 600
"""For each class. The cost of the sparse code grows with it."""
_PENALTY = 0.02


@dataclass(frozen=True, eq=False)
class Segments:
    """One attempt, cut up."""

    differences: Floats
    """The door's spectrum less the drone's in dB, shape (segments, bands), of unit length."""
    weights: Floats
    """SRVoice trusts the words that tell most. Here those are the segments with least noise."""

    @classmethod
    def of(cls, pair: Aligned) -> "Segments":
        """Measure each segment's spectral difference."""
        firsts = np.arange(0, len(pair.cross) - _SEGMENT_FRAMES + 1, _SEGMENT_FRAMES)
        drone, verifier = (
            np.add.reduceat(power(side.spectra), firsts) + TINY
            for side in (pair.drone, pair.verifier)
        )
        differences = np.log(verifier / drone).reshape(len(firsts), -1, _BINS_A_BAND).mean(axis=2)
        differences -= differences.mean(axis=1, keepdims=True)
        differences /= np.linalg.norm(differences, axis=1, keepdims=True) + TINY
        cross, most = (np.add.reduceat(each, firsts) for each in (pair.cross, np.abs(pair.cross)))
        shared = np.mean(power(cross) / (most**2 + TINY), axis=1)
        return cls(differences, 1 + np.log1p(10 * shared))


@dataclass(frozen=True, eq=False)
class SparseClassifier:
    """Explains a segment by a few training segments, and asks whose they are."""

    atoms: Floats
    live: Labels

    @classmethod
    def fit(cls, attempts: list[Segments], live: Labels) -> "SparseClassifier":
        """Keep the clearest segment of as many live attempts as relayed ones."""
        count = min(_ATOMS, int(live.sum()), int((~live).sum()))
        kept = np.concatenate([np.flatnonzero(live == side)[:count] for side in (True, False)])
        clearest = [attempts[each].differences[attempts[each].weights.argmax()] for each in kept]
        return cls(np.array(clearest), live[kept])

    def __call__(self, attempt: Segments) -> float:
        """Return the weighted vote for a live drone, from -1 to 1."""
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            codes = sparse_encode(attempt.differences, self.atoms, gram=self._gram, alpha=_PENALTY)
        live, relayed = (
            np.linalg.norm(attempt.differences - codes[:, side] @ self.atoms[side], axis=1)
            for side in (self.live, ~self.live)
        )
        # A vote by how much better one class explains the segment leaves no ties.
        return float(np.average((relayed - live) / (relayed + live), weights=attempt.weights))

    @cached_property
    def _gram(self) -> Floats:
        return self.atoms @ self.atoms.T
