"""Fit the shipped models with scikit-learn, and turn them into plain numbers."""

import warnings
from collections.abc import Iterable, Sequence
from math import ceil

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from ..audio.spectra import Floats
from ..errors import H2AuthError
from ..models.forest import Forest
from ..models.network import Network

Labels = NDArray[np.integer] | NDArray[np.bool_]

_MEMBERS = 8
_HIDDEN = 64
_PENALTY = 0.05
_JITTER = 0.12
"""Noise on the scaled features, which keeps a network from leaning on the simulator's details.
More of it refuses more attacks, but also more real pairs."""
_ROWS = 150_000
"""Each member sees this many jittered examples, `_EPOCHS` times."""
_MAX_COPIES = 30
_EPOCHS = 6
_MAX_TREES = 800
_ROWS_A_TREE = 15
_DEPTH = 6


def stacked(rows: Iterable[tuple[Floats | None, int]], classes: int) -> tuple[Floats, Labels]:
    """Stack the rows that have features."""
    present = [(features, label) for features, label in rows if features is not None]
    labels = np.array([label for _, label in present], int)
    if len(set(labels)) < classes:
        raise H2AuthError("there are too few examples to show every kind of scene")
    return np.array([features for features, _ in present], np.float64), labels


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
    rng = np.random.default_rng(seed)
    copies = min(ceil(_ROWS / len(labels)), _MAX_COPIES)
    rows, row_labels = np.tile(scaled.astype(np.float32), (copies, 1)), np.tile(labels, copies)
    members = []
    for start in rng.integers(2**32, size=_MEMBERS):
        member = MLPClassifier((_HIDDEN,), alpha=_PENALTY, max_iter=_EPOCHS, random_state=start)
        jitter = _JITTER * rng.standard_normal(rows.shape, np.float32)
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            members.append(member.fit(rows + jitter, row_labels))
    return joined(scaler, members)


def fit_forest(features: Floats, labels: Labels, seed: int) -> Forest:
    """Fit boosted trees whose sum is the log odds of a true label."""
    model = GradientBoostingClassifier(
        n_estimators=min(ceil(len(labels) / _ROWS_A_TREE), _MAX_TREES),
        learning_rate=0.04,
        max_depth=_DEPTH,
        min_samples_leaf=20,
        subsample=0.6,
        max_features=0.1,
        init="zero",
        random_state=seed,
    )
    return completed(model.fit(features, labels))


def completed(model: GradientBoostingClassifier) -> Forest:
    """Return the same trees, with each early leaf repeated down to the full depth."""
    rows = []
    for (estimator,) in model.estimators_:
        tree, level = estimator.tree_, np.zeros(1, np.intp)
        forks = np.zeros(0, np.intp)
        for _ in range(model.max_depth):
            forks = np.append(forks, level)
            children = np.column_stack([tree.children_left[level], tree.children_right[level]])
            level = np.where(children < 0, level[:, np.newaxis], children).ravel()
        rows.append((tree.feature[forks].clip(0), tree.threshold[forks], tree.value[level, 0, 0]))
    features, thresholds, leaves = (np.array(part) for part in zip(*rows, strict=True))
    return Forest(
        features.astype(np.int16),
        thresholds.astype(np.float32),
        (model.learning_rate * leaves).astype(np.float32),
    )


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
