"""Fit the shipped models with scikit-learn, and turn them into plain numbers."""

import warnings
from collections.abc import Sequence
from math import ceil

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from ..audio.spectra import TINY, Floats
from ..models.network import Network

Labels = NDArray[np.integer] | NDArray[np.bool_]

_MEMBERS = 8
_HIDDEN = 48
_PENALTY = 0.1
_JITTER = 0.15
"""Noise on the scaled features, which keeps a network from leaning on the simulator's details."""
_ROWS = 60_000
"""Each member sees this many jittered examples, `_EPOCHS` times."""
_MAX_COPIES = 30
_EPOCHS = 8
_BATCH = 128


def fit_scale(impostors: Floats) -> Network:
    """Return the sum of some measures, scaled so that impostors score 0 with a spread of 1."""
    # Quantiles, since a clip that was spliced from repeated pieces makes a few true matches.
    low, middle, high = np.quantile(impostors.sum(axis=1), [0.16, 0.5, 0.84])
    layer = np.append(np.ones(impostors.shape[1]), -middle) / ((high - low) / 2 + TINY)
    return Network((layer[:, np.newaxis],))


def fit_committee(features: Floats, labels: Labels, seed: int, members: int = _MEMBERS) -> Network:
    """Fit several small networks from different starts, and join them."""
    scaler = StandardScaler().fit(features)
    scaled = scaler.transform(features)
    rng = np.random.default_rng(seed)
    copies = min(ceil(_ROWS / len(labels)), _MAX_COPIES)
    rows, row_labels = np.tile(scaled.astype(np.float32), (copies, 1)), np.tile(labels, copies)
    fitted = []
    for start in rng.integers(2**32, size=members):
        member = MLPClassifier(
            (_HIDDEN,),
            alpha=_PENALTY,
            batch_size=min(_BATCH, len(rows)),
            learning_rate_init=0.003,
            max_iter=_EPOCHS,
            random_state=start,
        )
        jitter = _JITTER * rng.standard_normal(rows.shape, np.float32)
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            fitted.append(member.fit(rows + jitter, row_labels))
    return joined(scaler, fitted)


def joined(scaler: StandardScaler, members: Sequence[MLPClassifier]) -> Network:
    """Return one network on unscaled features whose outputs are the members' mean logits."""
    hidden = np.hstack([np.vstack([member.coefs_[0], member.intercepts_[0]]) for member in members])
    weights = np.vstack([member.coefs_[1] for member in members])
    biases = np.sum([member.intercepts_[1] for member in members], axis=0)
    return Network((unscaled(scaler, hidden), np.vstack([weights, biases]) / len(members)))


def unscaled(scaler: StandardScaler, layer: Floats) -> Floats:
    """Fold the scaling of the features into the layer that follows it."""
    weights = layer[:-1] / scaler.scale_[:, np.newaxis]
    return np.vstack([weights, layer[-1] - scaler.mean_ @ weights])
