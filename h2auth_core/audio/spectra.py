"""Short-time spectra and their inverse, on numpy alone: importing scipy.signal takes a second."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Complexes = NDArray[np.complexfloating]

OVERLAP = 4
"""Each sample lies in this many frames."""
TINY = 1e-12
"""Keeps a quotient or a logarithm finite where there is no sound."""


def stft(samples: Floats, frame: int) -> Complexes:
    """Return Hann-windowed spectra, shape (frames, frame // 2 + 1).

    Frame `n` is centred on sample `n * frame // OVERLAP`.
    """
    padded = np.pad(samples.astype(np.float32), frame // 2)
    return np.fft.rfft(sliding_window_view(padded, frame)[:: frame // OVERLAP] * hann(frame))


def istft(spectra: Complexes, count: int) -> Floats:
    """Return the first `count` samples of the sound whose `stft` is nearest to `spectra`."""
    frames = np.fft.irfft(spectra)
    frame = frames.shape[1]
    window = hann(frame)
    parts = (frames * window).reshape(len(frames), OVERLAP, -1)
    hops = np.zeros((len(frames) + OVERLAP - 1, frame // OVERLAP), frames.dtype)
    for part in range(OVERLAP):
        hops[part : part + len(frames)] += parts[:, part]
    return hops.ravel()[frame // 2 :][:count] / (OVERLAP * float(np.mean(window**2)))


def hann(count: int) -> Floats:
    """Return a periodic Hann window."""
    return np.hanning(count + 1)[:-1].astype(np.float32)


def median(values: Floats, axis: int) -> Floats:
    """Return the middle value along an axis, which stays. Sorting is quicker than `np.median`."""
    return np.sort(values, axis).take([values.shape[axis] // 2], axis)


def running_median(values: Floats, width: int) -> Floats:
    """Return the median of the `width` values around each one, along the last axis."""
    margins = [(0, 0)] * (values.ndim - 1) + [(width // 2, width // 2)]
    windows = sliding_window_view(np.pad(values, margins, mode="reflect"), width, axis=-1)
    return np.sort(windows)[..., width // 2]


def running_mean(values: Floats, width: int) -> Floats:
    """Return the mean of the `width` values around each one, along each row."""
    sums = np.pad(values, ((0, 0), (width // 2 + 1, width // 2)), "reflect").cumsum(axis=1)
    means: Floats = (sums[:, width:] - sums[:, :-width]) / width
    return means


def norm(values: Floats | Complexes) -> float:
    """Return the Euclidean length without BLAS, whose threads are slow on a busy machine."""
    return float(np.sqrt(np.square(np.abs(values)).sum()))


def correlation(first: Floats, second: Floats) -> float:
    """Return Pearson's correlation over all the cells of two arrays, or 0 if one is constant."""
    first, second = first.ravel() - first.mean(), second.ravel() - second.mean()
    return float((first * second).sum()) / (norm(first) * norm(second) + TINY)


def decibels(power: float) -> float:
    """Return a power, or a ratio of powers, in dB."""
    return float(10 * np.log10(power + TINY**2))


def fast_length(count: int) -> int:
    """Return a length of at least `count` that Fourier transforms are quick at."""
    step = 1 << max(count.bit_length() - 3, 0)
    return -(-count // step) * step
