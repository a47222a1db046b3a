"""The paper's matcher: five bands around the essential frequency, and a linear SVM with C = 5."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ..audio.recording import Recording
from ..audio.spectra import Floats
from ..checks.policy import DEFAULT_POLICY
from ..checks.sound import BAND_HZ, Sound
from ..models.network import Network
from .bands import band_correlations, essential_hz, lined_up
from .figures import equal_error_rate
from .fitting import Labels, unscaled


@dataclass(frozen=True)
class Bands:
    """The two choices that the paper leaves open."""

    width_share: float
    by_prominence: bool
    """Whether the essential frequency is the most prominent tone, or the strongest frequency."""

    def measure(self, drone: Sound, verifier: Sound) -> Floats:
        """Return the five correlations, over the same lags as `judge` searches."""
        strongest_hz = float(BAND_HZ[np.argmax(np.mean(np.abs(drone.spectra) ** 2, axis=0))])
        centre_hz = essential_hz(drone) if self.by_prominence else strongest_hz
        short, long = lined_up(drone, verifier, DEFAULT_POLICY.slack_s)
        return band_correlations(short, long, centre_hz, width_share=self.width_share)


CANDIDATES = tuple(Bands(*choice) for choice in product((0.25, 0.5, 1.0, 1.5, 1.9), (True, False)))


@dataclass(frozen=True)
class Baseline:
    """The fitted matcher. It accepts a score above 0."""

    bands: Bands
    svm: Network

    @classmethod
    def fit(cls, features: Floats, genuine: Labels) -> "Baseline":
        """Keep the best of `CANDIDATES`, given features of shape (pairs, candidates, bands)."""

        def error(candidate: int) -> float:
            scores = cross_val_predict(
                classifiers()["linear SVM"],
                features[:, candidate],
                genuine,
                method="decision_function",
            )
            return equal_error_rate(scores, genuine)

        best = min(range(len(CANDIDATES)), key=error)
        scaler, svm = classifiers()["linear SVM"].fit(features[:, best], genuine)
        layer = unscaled(scaler, np.vstack([svm.coef_.T, svm.intercept_]))
        return cls(CANDIDATES[best], Network((layer,)))

    def measure(self, drone: Recording, verifier: Recording) -> Floats:
        """Return the features that `svm` scores."""
        return self.bands.measure(Sound.of(drone), Sound.of(verifier))


def classifiers() -> dict[str, BaseEstimator]:
    """Return the classifiers that the paper compares in section 7.3, with its parameters."""
    plain = {
        "linear SVM": SVC(kernel="linear", C=5),
        "RBF SVM": SVC(kernel="rbf", C=5),
        "13 nearest neighbours": KNeighborsClassifier(13),
        "forest of 90 trees": RandomForestClassifier(90, random_state=0),
    }
    return {name: make_pipeline(StandardScaler(), model) for name, model in plain.items()}
