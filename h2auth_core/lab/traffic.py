"""Train the detector of abnormal link traffic, and test it on rows that it has not seen."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from ..errors import H2AuthError
from ..models.network import Network
from ..table import Table
from ..witnesses.airframe.traffic import Detector, inputs_of
from ..witnesses.earth import Array
from .fitting import unscaled

Flags = NDArray[np.bool_]

HIDDEN = 5, 5, 5, 5
"""The paper's best."""
TEST_SHARE = 0.3
MIN_ROWS = 20
"""Of each kind."""

_STARTS = 5
"""Layers this narrow often die at the start."""
_ITERATIONS = 200
_MAX_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Training:
    """A detector, and its alarms on the rows that were held out."""

    detector: Detector
    alarms: Flags
    abnormal: Flags


def held_out(abnormal: Flags, groups: Sequence[str] | None) -> Flags:
    """Choose the last rows of each kind, or whole groups, since neighbouring rows are alike."""
    if min(abnormal.sum(), (~abnormal).sum()) < MIN_ROWS:
        raise H2AuthError(
            f"training needs {MIN_ROWS} normal and {MIN_ROWS} abnormal rows,"
            f" and there are {(~abnormal).sum()} and {abnormal.sum()}"
        )
    names = np.arange(len(abnormal)) if groups is None else np.array(groups)
    tested = np.zeros_like(abnormal)
    for kind in (abnormal, ~abnormal):
        in_order = list(dict.fromkeys(names[kind].tolist()))
        tested |= np.isin(names, in_order[-max(round(TEST_SHARE * len(in_order)), 1) :])
    if len(set(abnormal[~tested])) < 2:
        raise H2AuthError("there are too few groups to keep some of each kind for the test")
    return tested


def fit(inputs: Array, abnormal: Flags, seed: int) -> Network:
    """Fit the paper's network from several starts, and keep the one that fits best."""
    rng = np.random.default_rng(seed)
    # As many of each kind, or a rare attack would be cheapest to ignore.
    count = min(max(abnormal.sum(), (~abnormal).sum()), _MAX_ROWS // 2)
    rows = np.concatenate(
        [np.resize(rng.permutation(np.flatnonzero(kind)), count) for kind in (abnormal, ~abnormal)]
    )
    scaler = StandardScaler().fit(inputs[rows])
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        fits = [
            MLPClassifier(
                HIDDEN, solver="lbfgs", alpha=1, max_iter=_ITERATIONS, random_state=start
            ).fit(scaler.transform(inputs[rows]), abnormal[rows])
            for start in rng.integers(2**32, size=_STARTS)
        ]
    best = min(fits, key=lambda each: each.loss_)
    first, *rest = map(np.vstack, zip(best.coefs_, best.intercepts_, strict=True))
    return Network((unscaled(scaler, first), *rest))


def train(
    table: Table,
    columns: list[str],
    abnormal: Flags,
    tested: Flags,
    *,
    airframe_column: str | None = None,
    seed: int = 0,
) -> Training:
    """Train on the rows that are not `tested`."""
    numbers = table.texts(airframe_column) if airframe_column else None
    known = np.array(numbers)[~tested & ~abnormal].tolist() if numbers else []
    fleet = frozenset(number.casefold() for number in known)
    inputs = inputs_of(table.numbers(columns), numbers, fleet)
    network = fit(inputs[~tested], abnormal[~tested], seed)
    alarms = network(inputs[tested])[:, 0] > 0
    return Training(Detector(network, columns, airframe_column, fleet), alarms, abnormal[tested])
