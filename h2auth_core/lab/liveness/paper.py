"""The paper's liveness check (section 6.3), which listens to the door's recording alone."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_toeplitz
from scipy.signal import find_peaks
from sklearn.pipeline import Pipeline

from ...audio.spectra import TINY, Floats, correlation, stft
from ...checks.sound import Sound
from ..baseline import classifiers
from ..fitting import Labels

_FRAME = 1024
_LOW_BINS, _LOW_BANDS = 128, 32
"""The power below 1 kHz is described in steps of 31 Hz."""
_PEAK_SHARE = 0.6
_ORDER = 12


def paper_features(verifier: Sound) -> Floats:
    """Return the decay of the power, its linearity, its peaks, and the LPCC."""
    spectrum = np.mean(np.abs(stft(verifier.samples, _FRAME)) ** 2, axis=0, dtype=np.float64)
    spectrum /= spectrum.sum() + TINY
    cumulative, places = spectrum.cumsum(), np.linspace(0, 1, len(spectrum))
    low = spectrum[:_LOW_BINS].reshape(_LOW_BANDS, -1).sum(axis=1)
    linearity = [correlation(cumulative, places), np.polyfit(places, cumulative, 2)[0]]
    peaks = find_peaks(np.pad(spectrum, 1), height=_PEAK_SHARE * spectrum.max())[0] / len(spectrum)
    outline = np.polynomial.legendre.legfit(np.linspace(-1, 1, _LOW_BANDS), low, 6)
    return np.concatenate(
        [
            np.log(low + 1e-6),
            cumulative[_LOW_BINS // 2 : -1 : _LOW_BINS // 2],
            linearity,
            [len(peaks), peaks.mean(), peaks.std()],
            outline,
            _lpcc(spectrum),
        ]
    )


def _lpcc(spectrum: Floats) -> Floats:
    """Return the cepstrum of the linear predictor that fits a power spectrum."""
    lags = np.fft.irfft(spectrum + 1e-9)
    predictor = solve_toeplitz(lags[:_ORDER], lags[1 : _ORDER + 1])
    envelope = -np.log(np.abs(np.fft.rfft(np.append(1, -predictor), _FRAME)))
    return 2 * np.fft.irfft(envelope)[1 : _ORDER + 1]


@dataclass(frozen=True)
class PaperLiveness:
    """Two SVMs: is there a loudspeaker, and does it play a drone."""

    loudspeaker: Pipeline
    content: Pipeline

    @classmethod
    def fit(cls, features: Floats, played: Labels, relayed: Labels) -> "PaperLiveness":
        """Fit both, given where any loudspeaker played, and where it played the drone."""
        loudspeaker, content = (classifiers()["RBF SVM"] for _ in range(2))
        return cls(
            loudspeaker.fit(features, played), content.fit(features[played], relayed[played])
        )

    def __call__(self, features: Floats) -> Floats:
        """Return scores that are low only where both SVMs say yes."""
        answers = [svm.decision_function(features) for svm in (self.loudspeaker, self.content)]
        scores: Floats = -np.minimum(*answers)
        return scores
