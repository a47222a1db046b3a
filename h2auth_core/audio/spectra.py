"""Short-time spectra and their inverse, on numpy alone: importing scipy.signal takes a second."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Complexes = NDArray[np.complexfloating]

OVERLAP = 4
"""Each sample lies in this many frames."""
TINY = 1e-12
"""Keeps a quotient or a logarithm finite where there is no sound."""


def stft(samples: Floats, frame: int, overlap: int = OVERLAP) -> Complexes:
    """Return Hann-windowed spectra, shape (frames, frame // 2 + 1).

    Frame `n` is centred on sample `n * frame // overlap`.
    """
    padded = np.pad(samples.astype(np.float32), frame // 2)
    frames = sliding_window_view(padded, frame)[:: frame // overlap]
    # Unless it has a factor to apply, numpy transforms in double precision, eight times slower.
    return np.fft.rfft(frames * (frame * hann(frame)), norm="forward")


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


@cache
def hann(count: int) -> Floats:
    """Return a periodic Hann window."""
    return np.hanning(count + 1)[:-1].astype(np.float32)


def median(values: Floats, axis: int) -> Floats:
    """Return the middle value along an axis, which stays. Sorting is quicker than `np.median`."""
    # Rows that lie together in memory sort ten times as fast.
    rows = np.array(np.moveaxis(values, axis, -1), order="C")
    rows.sort()
    return np.expand_dims(rows[..., values.shape[axis] // 2], axis)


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


def power(spectra: Complexes) -> Floats:
    """Return the squared magnitudes."""
    squares: Floats = np.square(np.abs(spectra))
    return squares


def phasors(radians: Floats) -> Complexes:
    """Return `exp(1j * radians)` in single precision, in a tenth of the time."""
    angle = radians.astype(np.float32)
    result = np.empty(angle.shape, np.complex64)
    result.real, result.imag = np.cos(angle), np.sin(angle)
    return result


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
