"""A support vector machine with a Gaussian kernel, on numpy alone."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..audio.spectra import Floats
from ..models.files import write_arrays
from ..models.network import load
from .product import product


@dataclass(frozen=True, eq=False)
class Svm:
    """Its score is the log of the odds for a drone."""

    projection: Floats
    """Shape (features + 1, axes), with the offsets in its last row. It sets the kernel's width."""
    vectors: Floats
    """Shape (support vectors, axes)."""
    weights: Floats
    """One for each support vector, and then the bias."""

    def __call__(self, features: Floats) -> Floats:
        """Return the score of each row of features."""
        points = product(features.astype(np.float32), self.projection[:-1]) + self.projection[-1]
        vectors = self.vectors.astype(np.float32)
        distances = np.square(points).sum(axis=1, keepdims=True) - 2 * product(points, vectors.T)
        kernel = np.exp(-(distances + np.square(vectors).sum(axis=1)))
        scores: Floats = (kernel * self.weights[:-1]).sum(axis=1) + self.weights[-1]
        return scores

    @classmethod
    def load(cls, folder: Path, name: str) -> "Svm":
        """Read a model. The first call for each one opens a file."""
        return cls(*load(folder, name).layers)

    def save(self, folder: Path, name: str) -> Path:
        """Write the numbers where `load` finds them, and return the file."""
        return write_arrays(folder, name, (self.projection, self.vectors, self.weights))


def probability(score: float) -> float:
    """Return the probability that goes with a score."""
    return float(0.5 + 0.5 * np.tanh(score / 2))
