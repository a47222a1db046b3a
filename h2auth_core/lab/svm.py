"""Fits the witnesses' support vector machines, and splits their data by group."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ..audio.spectra import Floats
from ..witnesses.svm import Svm
from .fitting import unscaled

FOLDS = 5
"""As in the paper, but a fold here holds whole groups."""
NO_OWNER = -1
"""Marks an example that comes from nothing that is tested on."""

Scorer = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Examples:
    """Rows of features, each with the number of the clip or the frame that it was made from."""

    owners: NDArray[np.int_]
    features: Floats
    drone: NDArray[np.bool_]

    @classmethod
    def of(
        cls, describe: Callable[[Floats], Floats], rows: Iterable[tuple[int, Floats, bool]]
    ) -> "Examples":
        """Describe each of some sounds or pictures."""
        owners, things, drone = zip(*rows, strict=True)
        return cls(np.array(owners), np.array(list(map(describe, things))), np.array(drone))

    def held_out(
        self, folds: NDArray[np.int_], fit: Callable[[Floats, NDArray[np.bool_]], Scorer]
    ) -> list[Scorer]:
        """Return for each fold a model that has learnt nothing from it."""
        free = self.owners == NO_OWNER
        parts = (free | (folds[self.owners] != fold) for fold in range(FOLDS))
        return [fit(self.features[part], self.drone[part]) for part in parts]


def fit_svm(
    features: Floats, drone: NDArray[np.bool_], *, axes: int, cost: float, slope: float, bar: float
) -> Svm:
    """Fit on the leading principal axes. The score is `slope` times the margin above `bar`."""
    scaler = StandardScaler().fit(features)
    scaled = scaler.transform(features)
    pca = PCA(min(axes, *scaled.shape), svd_solver="covariance_eigh").fit(scaled)
    directions = pca.components_.T / np.sqrt(pca.explained_variance_.sum())
    model = SVC(C=cost, gamma=1.0, cache_size=1000).fit(scaled @ directions, drone)
    projection = unscaled(scaler, np.pad(directions, ((0, 1), (0, 0))))
    weights = slope * np.append(model.dual_coef_, model.intercept_ - bar)
    vectors = model.support_vectors_.astype(np.float16)
    return Svm(projection.astype(np.float32), vectors, weights.astype(np.float32))


def deal(groups: Sequence[str], labels: Sequence[str], seed: int) -> NDArray[np.int_]:
    """Return the fold of each row. The groups of each label are dealt out like cards."""
    label_of = dict(zip(groups, labels, strict=True))
    shuffled = np.random.default_rng(seed).permutation(sorted(label_of)).tolist()
    places = {group: at for at, group in enumerate(sorted(shuffled, key=label_of.__getitem__))}
    return np.array([places[group] % FOLDS for group in groups])
