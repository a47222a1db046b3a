"""A small classifier on numpy alone, since scikit-learn does not run on Home Assistant OS."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ..audio.spectra import Floats
from ..errors import H2AuthError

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

    def save(self, folder: Path, name: str) -> Path:
        """Write the numbers where `load` finds them, and return the file."""
        path = folder / f"{name}.npz"
        np.savez(path, *(layer.astype(np.float32) for layer in self.layers))
        return path


@cache
def load(folder: Path, name: str) -> Network:
    """Read a model. The first call for each one opens a file, so keep it off an event loop."""
    path = folder / f"{name}.npz"
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return Network(tuple(arrays.values()))
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise H2AuthError(f"{path} is missing, or not a model from `h2auth train`") from error
