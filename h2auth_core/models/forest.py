"""Boosted decision trees on numpy alone."""

from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..audio.spectra import Floats
from .files import read_arrays, write_arrays


@dataclass(frozen=True, eq=False)
class Forest:
    """Complete trees of one depth, one in each row. Node `n` leads to `2n + 1` and `2n + 2`."""

    features: NDArray[np.int16]
    thresholds: Floats
    leaves: Floats

    def __call__(self, row: Floats) -> float:
        """Return the sum of the leaves that one row of features reaches."""
        count, forks = self.features.shape
        trees, node = np.arange(count), np.zeros(count, np.intp)
        for _ in range(forks.bit_length()):
            node = 2 * node + 1 + (row[self.features[trees, node]] > self.thresholds[trees, node])
        return float(self.leaves[trees, node - forks].sum())

    def save(self, folder: Path, name: str) -> Path:
        """Write the numbers where `load_forest` finds them, and return the file."""
        return write_arrays(folder, name, astuple(self))


@cache
def load_forest(folder: Path, name: str) -> Forest:
    """Read a model. The first call for each one opens a file, so keep it off an event loop."""
    return Forest(*read_arrays(folder, name))
