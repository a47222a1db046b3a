"""A small classifier on numpy alone, since scikit-learn does not run on Home Assistant OS."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..audio.spectra import Floats
from .files import read_arrays

SHIPPED = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Network:
    """Affine layers with a rectifier between each two. A single layer is a linear model."""

    layers: tuple[Floats, ...]
    """Each has the shape (inputs + 1, outputs), with the biases in its last row."""

    def __call__(self, features: Floats) -> Floats:
        """Return the outputs for one row of features, or for each of many."""
        values = features
        for index, layer in enumerate(self.layers):
            values = (np.maximum(values, 0) if index else values) @ layer[:-1] + layer[-1]
        return values


@cache
def load(folder: Path, name: str) -> Network:
    """Read a model. The first call for each one opens a file, so keep it off an event loop."""
    return Network(read_arrays(folder, name))
