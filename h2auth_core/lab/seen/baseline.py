"""The best of the paper's handcrafted methods: histograms of oriented gradients, linear SVM."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sklearn.svm import LinearSVC

from ...audio.spectra import Floats
from ..svm import Scorer

_CELL = 8
_BINS = 9


def hog(cut_outs: Floats) -> Floats:
    """Describe cut-outs as Dalal and Triggs do: cells of 8 pixels, in clipped blocks of four."""
    down, across = np.gradient(cut_outs.mean(axis=-1), axis=(1, 2))
    turns = (np.arctan2(down, across) * _BINS / np.pi)[..., np.newaxis]
    apart = np.abs((turns - np.arange(_BINS, dtype=np.float32) + _BINS / 2) % _BINS - _BINS / 2)
    votes = np.hypot(down, across)[..., np.newaxis] * np.maximum(1 - apart, 0)
    count, side = len(cut_outs), cut_outs.shape[1] // _CELL
    cells = votes.reshape(count, side, _CELL, side, _CELL, _BINS).sum(axis=(2, 4))
    blocks = sliding_window_view(sliding_window_view(cells, 2, 1), 2, 2).reshape(
        count, -1, 4 * _BINS
    )
    return _unit(np.minimum(_unit(blocks), 0.2)).reshape(count, -1)


def fit_linear_svm(rows: Floats, drone: NDArray[np.bool_]) -> Scorer:
    """Fit the kernel that the paper found best for these features."""
    scorer: Scorer = LinearSVC(dual=False, tol=1e-3).fit(rows, drone).decision_function
    return scorer


def _unit(blocks: Floats) -> Floats:
    scaled: Floats = blocks / (np.linalg.norm(blocks, axis=-1, keepdims=True) + 1e-3)
    return scaled
