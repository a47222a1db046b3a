"""A small network that tells normal link traffic from abnormal. The lab trains it."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import H2AuthError
from ...models.network import Network
from ...table import MAX_BYTES, Table
from ..earth import Array

VERSION = 1


def inputs_of(statistics: Array, numbers: Sequence[str] | None, fleet: Collection[str]) -> Array:
    """Return the network's inputs: the statistics, and whether the airframe is a known one.

    Sizes and gaps span many powers of ten, so they go in as logarithms. An airframe's number is a
    name, and nothing follows from one being larger than another.
    """
    inputs = np.arcsinh(statistics * 1000)
    if numbers is None:
        return inputs
    return np.column_stack([inputs, [number.casefold() in fleet for number in numbers]])


@dataclass(frozen=True, eq=False)
class Detector:
    """A network, and the columns that it reads."""

    network: Network
    columns: list[str]
    airframe_column: str | None = None
    fleet: frozenset[str] = frozenset()
    """The airframes' numbers in the normal rows that it was trained on."""

    def abnormal(self, table: Table) -> Array:
        """Return for each row the probability that its traffic is abnormal."""
        numbers = table.texts(self.airframe_column) if self.airframe_column else None
        logits = self.network(inputs_of(table.numbers(self.columns), numbers, self.fleet))[:, 0]
        return np.asarray((1 + np.tanh(logits / 2)) / 2, np.float64)

    def save(self, path: Path) -> None:
        """Write the detector as JSON."""
        fields = {
            "version": VERSION,
            "columns": self.columns,
            "airframe_column": self.airframe_column,
            "fleet": sorted(self.fleet),
            "layers": [layer.tolist() for layer in self.network.layers],
        }
        try:
            path.write_text(json.dumps(fields) + "\n")
        except OSError as error:
            raise H2AuthError(f"{path}: {error.strerror}") from None

    @classmethod
    def load(cls, path: Path) -> "Detector":
        """Read what `save` wrote."""
        try:
            with path.open("rb") as file:
                fields = json.loads(file.read(MAX_BYTES))
            network = Network(tuple(np.array(layer, float) for layer in fields["layers"]))
            columns = [str(name) for name in fields["columns"]]
            airframe_column = str(fields["airframe_column"] or "") or None
            tried = network(np.zeros((1, len(columns) + bool(airframe_column))))
            if fields["version"] == VERSION and tried.shape == (1, 1) and np.isfinite(tried).all():
                return cls(network, columns, airframe_column, frozenset(fields["fleet"]))
        except OSError as error:
            raise H2AuthError(f"{path}: {error.strerror}") from None
        except (ValueError, TypeError, LookupError, RecursionError):
            pass
        raise H2AuthError(f"{path} is no detector from this version's `h2auth traffic train`")
