"""Two measures of how alike a short sound is to each stretch of a longer one.

Each gives one value per lag of `HOP` samples, from `slack` hops before the longer sound starts, in
standard deviations above the same pair at the other lags. So the values of unrelated sounds hardly
depend on the drone or the microphones, and a steady tone, which fits at every lag, counts for
nothing. Past its ends the longer sound runs backwards, which matches nothing, yet scores as
unrelated sound does.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..audio.spectra import TINY, Floats, fast_length, median, power
from .sound import HOP, RATE_HZ, Sound

_BLOCK = 1024
"""128 ms, over which a drone's speed holds still enough."""
_STEP = 2
"""The samples between two delays that are tried."""
_SPEEDS = np.arange(-3, 4)
"""Steps by which the delay changes in a block. Each is 0.67 m/s."""
_SPEED_COST = 0.3
"""What a change of speed costs, in mean correlations of unrelated blocks."""
_TRACKED_SPREAD = 0.18
_COHERENCE_SPREAD = 0.08
"""The spreads over the lags that two unrelated noises give, the first per root of a block."""
_PEAK_FRAMES = 4
"""Frames further apart than this share no samples, so a true peak is no wider."""


@dataclass(frozen=True, eq=False)
class Tracks:
    """The correlation of each block, added up along the best path that a drone could fly."""

    totals: Sequence[Floats]
    """For each block, shape (speeds, delays): the best sum of the paths that end there."""

    @classmethod
    def of(cls, short: Sound, long: Sound, slack: int, *, paths: bool = True) -> "Tracks":
        """Correlate the two at every delay and Doppler shift. This finds the blades' hiss.

        Without `paths`, only what `curve` needs is kept.
        """
        totals = _totals(short, long, slack)
        blocks = len(short.samples) // _BLOCK
        return cls(list(totals) if paths else list(deque(totals, 1)) * blocks)

    @cached_property
    def _ends(self) -> Floats:
        """The best total at each last delay, in a row for each lag."""
        ends: Floats = self.totals[-1].max(axis=0).reshape(-1, HOP // _STEP)
        return ends

    @property
    def curve(self) -> Floats:
        """The measure at each lag, which is that of the last block."""
        centred: Floats = (best := self._ends.max(axis=1)) - np.median(best)
        least_spread = _TRACKED_SPREAD * len(self.totals) ** 0.5
        return centred / max(1.4826 * float(np.median(np.abs(centred))), least_spread)

    def path_s(self, lag: int) -> tuple[Floats, Floats]:
        """Return times in the short sound, and the delays beyond a lag of the best path near it."""
        first = max(lag - 1, 0)
        place = first * (HOP // _STEP) + int(np.argmax(self._ends[first : lag + 2]))
        speed = int(np.argmax(self.totals[-1][:, place]))
        costs = _SPEED_COST * np.abs(_SPEEDS - _SPEEDS[:, np.newaxis]) ** 8
        places = [place]
        for earlier in self.totals[-2::-1]:
            place = min(max(place - int(_SPEEDS[speed]), 0), earlier.shape[1] - 1)
            speed = int((earlier[:, place] - costs[speed]).argmax())
            places.append(place)
        delays = np.array(places[::-1]) * _STEP - HOP // 2 - lag * HOP
        return (np.arange(len(delays)) + 0.5) * (_BLOCK / RATE_HZ), delays / RATE_HZ


def _totals(short: Sound, long: Sound, slack: int) -> Iterator[Floats]:
    margin = int(_SPEEDS[-1])
    delays = _lag_count(short, long, slack) * HOP // _STEP
    size = fast_length(delays * _STEP + _BLOCK)
    blocks = len(short.samples) // _BLOCK
    reference = np.pad(long.whitened_samples, (slack * HOP + HOP // 2, size), "reflect")
    stretches = sliding_window_view(reference, size)[::_BLOCK][:blocks]
    halves = short.whitened_samples[: blocks * _BLOCK].reshape(blocks, 2, -1)
    # Centred on time 0, a block's spectrum is stretched by picking other bins of it.
    bins = np.rint(np.outer(1 + _SPEEDS * _STEP / _BLOCK, np.arange(size // _STEP)))
    bins = bins.astype(np.intp).clip(0, size // 2)

    reach = np.zeros((len(_SPEEDS), delays + 2 * margin), np.float32)
    shifted = np.diagonal(sliding_window_view(reach, delays, axis=1)[:, ::-1]).T
    best = reach[:, margin:-margin]
    # Four blocks at a time fill the processor's vectors, and stay in its cache.
    for first in range(0, blocks, 4):
        some = slice(first, first + 4)
        probes = np.zeros(stretches[some].shape, np.float32)
        probes[:, -_BLOCK // 2 :], probes[:, : _BLOCK // 2] = halves[some, 0], halves[some, 1]
        cross = np.fft.rfft(probes, norm="ortho").conj().take(bins, axis=1)
        cross *= np.fft.rfft(stretches[some], norm="ortho")[:, np.newaxis, : size // _STEP]
        # The envelope does not mind a microphone's polarity or phase.
        envelopes = np.fft.ifft(cross, out=cross)[..., _BLOCK // 2 // _STEP :][..., :delays]
        for envelope in envelopes:
            total = np.abs(envelope)
            total *= 1 / (total[margin].mean() + TINY)
            total += shifted
            changed = total - _SPEED_COST
            best[0] = total[0]
            np.maximum(total[1:], changed[:-1], out=best[1:])
            np.maximum(best[:-1], changed[1:], out=best[:-1])
            yield total


def coherences(short: Sound, long: Sound, slack: int, *, parts: int) -> tuple[Floats, Floats]:
    """Measure how steady the phase between the two is at each frequency: in all, and in parts.

    This finds a hovering drone's tones when flow noise or reverberation buries the rest.
    """
    lags = _lag_count(short, long, slack)
    frames = len(short.whitened) // parts
    size = fast_length(frames + lags)
    reference = np.pad(long.whitened, ((slack, size), (0, 0)), "reflect").T
    for backwards in (reference[:, :slack], reference[:, slack + len(long.whitened) :]):
        np.conjugate(backwards, out=backwards)
    probe = np.zeros((len(reference), size), np.complex64)
    whole = np.zeros((len(reference), lags), np.complex64)
    in_parts = np.zeros(whole.shape, np.float32)
    for first in range(0, parts * frames, frames):
        probe[:, :frames] = short.whitened[first : first + frames].T
        cross = np.fft.fft(probe, norm="ortho").conj()
        cross *= np.fft.fft(reference[:, first : first + size], norm="ortho")
        sums = np.fft.ifft(cross, out=cross)[:, :lags]
        whole += sums
        in_parts += power(sums)
    return _peaks(power(whole), 1), _peaks(in_parts, parts)


def _peaks(cells: Floats, parts: int) -> Floats:
    curve = np.mean(cells / (median(cells, axis=1) + TINY**2), axis=0)
    # Two flights of one drone can agree in pitch for a while, which makes a broad hill, not a peak.
    around = np.pad(curve, _PEAK_FRAMES, "reflect")
    peaks: Floats = curve - (around[: -2 * _PEAK_FRAMES] + around[2 * _PEAK_FRAMES :]) / 2
    return peaks / (_COHERENCE_SPREAD * sqrt(2 / parts))


def _lag_count(short: Sound, long: Sound, slack: int) -> int:
    return (len(long.samples) - len(short.samples)) // HOP + 1 + 2 * slack
