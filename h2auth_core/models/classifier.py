"""A network together with the names of the quantities that it was fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..audio.spectra import Floats
from ..errors import H2AuthError
from .files import read_arrays, write_arrays
from .network import Network


@dataclass(frozen=True)
class Model:
    """What a check asks of a model file: its name, and its features in their order."""

    name: str
    features: tuple[str, ...]

    def __call__(self, folder: Path, quantities: Mapping[str, float]) -> Floats:
        """Return the outputs for some quantities."""
        return self.load(folder)(self.row(quantities))

    def load(self, folder: Path) -> Network:
        """Return the network. The first call opens a file, so keep it off an event loop."""
        return _load(self, folder)

    def row(self, quantities: Mapping[str, float]) -> Floats:
        """Return the network's input."""
        return np.array([quantities[name] for name in self.features])

    def save(self, folder: Path, network: Network) -> Path:
        """Write a network that was fitted to these features, and return the file."""
        layers = (layer.astype(np.float32) for layer in network.layers)
        return write_arrays(folder, self.name, [np.array(self.features), *layers])


@cache
def _load(model: Model, folder: Path) -> Network:
    names, *layers = read_arrays(folder, model.name) or (np.empty(0),)
    if names.tolist() != list(model.features):
        raise H2AuthError(
            f"{folder / model.name}.npz was fitted to other features than this version of H2Auth"
            " measures: run `h2auth train` again"
        )
    return Network(tuple(layers))
