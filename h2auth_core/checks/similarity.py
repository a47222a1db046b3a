"""Two measures of how alike a short sound is to each stretch of a longer one.

Each gives one value per lag of `HOP` samples, in standard deviations above the same pair at the
other lags. So the values of unrelated sounds hardly depend on the drone or the microphones, and
a steady tone, which fits at every lag, counts for nothing.
"""

from math import sqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..audio.spectra import TINY, Floats, fast_length, median
from .sound import HOP, Sound

BLOCK_FRAMES = 16
"""A quarter of a second, over which the delay of a swaying drone holds still enough."""

_MAX_STEP = 3
"""Samples by which the delay may change from block to block: 0.5 m/s."""
_STEP_COST = 0.25
"""What a step of one sample costs, in mean correlations of unrelated blocks."""
_TRACKED_SPREAD = 0.25
_COHERENCE_SPREAD = 0.08
"""The spreads over the lags that two unrelated noises give, the first per root of a block."""
_PEAK_FRAMES = 4
"""Frames further apart than this share no samples, so a true peak is no wider."""


def tracked(short: Sound, long: Sound) -> Floats:
    """Correlate block by block, and add up along the best slowly changing delay.

    This finds the broadband sound of the blades, however the drone sways.
    """
    probe, reference = short.whitened_samples, long.whitened_samples
    lags = _lag_count(short, long)
    reference = np.pad(reference, (HOP // 2, 2 * HOP))
    blocks = max(round(len(probe) / (BLOCK_FRAMES * HOP)), 1)
    block = len(probe) // blocks
    size = fast_length(lags * HOP + block)
    total = np.zeros(lags * HOP, np.float32)
    for first in range(0, blocks * block, block):
        cross = np.fft.rfft(reference[first : first + size], size)
        cross *= np.fft.rfft(probe[first : first + block], size).conj()
        # The envelope does not mind a microphone's polarity or phase.
        envelope = np.abs(np.fft.ifft(cross, size)[: len(total)])
        total = best_within_reach(total, _MAX_STEP, _STEP_COST) + envelope / (
            envelope.mean() + TINY
        )
    return _standardised(total.reshape(lags, HOP).max(axis=1), _TRACKED_SPREAD * blocks**0.5)


def coherence(short: Sound, long: Sound, *, parts: int) -> Floats:
    """Measure how steady the phase between the two is at each frequency, in each of some parts.

    This finds the shared tones when flow noise or reverberation buries the rest.
    """
    lags = _lag_count(short, long)
    frames = len(short.whitened) // parts
    size = fast_length(frames + lags)
    power = np.zeros((short.whitened.shape[1], lags), np.float32)
    for first in range(0, parts * frames, frames):
        cross = np.fft.fft(long.whitened[first : first + size].T, size)
        cross *= np.fft.fft(short.whitened[first : first + frames].T, size).conj()
        power += np.abs(np.fft.ifft(cross)[:, :lags]) ** 2
    curve = np.mean(power / (median(power, axis=1) + TINY), axis=0)
    # Two flights of one drone can agree in pitch for a while, which makes a broad hill, not a peak.
    around = sliding_window_view(np.pad(curve, _PEAK_FRAMES, "reflect"), 2 * _PEAK_FRAMES + 1)
    peaks: Floats = curve - (around[:, 0] + around[:, -1]) / 2
    return peaks / (_COHERENCE_SPREAD * sqrt(2 / parts))


def best_within_reach(totals: Floats, steps: int, cost: float) -> Floats:
    """Return the best total that each place can be reached from, less the cost of the steps."""
    best = totals.copy()
    for _ in range(steps):
        moved = best - cost
        np.maximum(best[1:], moved[:-1], out=best[1:])
        np.maximum(best[:-1], moved[1:], out=best[:-1])
    return best


def _lag_count(short: Sound, long: Sound) -> int:
    return (len(long.samples) - len(short.samples)) // HOP + 1


def _standardised(values: Floats, least_spread: float) -> Floats:
    centred: Floats = values - np.median(values)
    return centred / max(1.4826 * float(np.median(np.abs(centred))), least_spread)
