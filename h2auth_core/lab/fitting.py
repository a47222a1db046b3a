"""Fit the shipped models with scikit-learn, and turn them into plain numbers."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from ..audio.spectra import Floats
from ..models.network import Network

Labels = NDArray[np.integer] | NDArray[np.bool_]

_MEMBERS = 6
_HIDDEN = 48
_PENALTY = 0.3
_EPOCHS = 40
"""Stopping early is part of the regularisation."""


def fit_linear(features: Floats, genuine: Labels) -> Network:
    """Fit a logistic regression, and scale it so that impostors score 0 with a spread of 1."""
    # Genuine pairs score so high that on their scale the region of doubt would vanish.
    scaler = StandardScaler().fit(features[genuine == 0])
    model = LogisticRegression(max_iter=1000).fit(scaler.transform(features), genuine)
    layer = unscaled(scaler, np.vstack([model.coef_.T, model.intercept_]))
    impostors = Network((layer,))(features[genuine == 0])
    layer[-1] -= impostors.mean()
    return Network((layer / impostors.std(),))


def fit_committee(features: Floats, labels: Labels, seed: int) -> Network:
    """Fit several small networks from different starts, and join them."""
    scaler = StandardScaler().fit(features)
    scaled = scaler.transform(features)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        members = [
            MLPClassifier((_HIDDEN,), alpha=_PENALTY, max_iter=_EPOCHS, random_state=start).fit(
                scaled, labels
            )
            for start in range(seed * _MEMBERS, (seed + 1) * _MEMBERS)
        ]
    return joined(scaler, members)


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
