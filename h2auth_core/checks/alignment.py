"""The two sounds side by side, and the changing delay between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..audio.spectra import TINY, Complexes, Floats, phasors, power
from .search import Search
from .sound import BAND, BAND_HZ, FRAME, HOP, RATE_HZ, Sound

BLOCK_FRAMES = 8
"""The delay is estimated once in this many frames, 128 ms."""

_RADIANS_S = (2 * np.pi * BAND_HZ).astype(np.float32)
_RESOLUTION_S = 0.5 / RATE_HZ
_REACH = 24
"""A refinement moves the delay by at most this many `_RESOLUTION_S`: half a metre."""
_STEPS = np.arange(-_REACH, _REACH + 1)
_STEP_COSTS = (0.12 * (_STEPS - _STEPS[:, np.newaxis]) ** 2).astype(np.float32)
"""What a change in that correction from block to block costs, in standard deviations of a fit."""
_NEIGHBOURS = 4
"""A moving drone's echoes stay alike for about this many blocks."""
_BEND_FRAMES = 24
"""A flight takes at least this long, 0.4 s, to bend the other way."""

_TAPS = 8
_PHASES = 64
_OFFSETS = np.arange(_TAPS) - (_TAPS // 2 - 1) - np.arange(_PHASES)[:, np.newaxis] / _PHASES
_KERNELS = (np.sinc(_OFFSETS) * np.cos(np.pi * _OFFSETS / (_TAPS + 2))).astype(np.float32)
"""Windowed sinc functions, for the sound between two samples."""


@dataclass(frozen=True, eq=False)
class Aligned:
    """The stretch of time that both recordings cover."""

    drone: Sound
    verifier: Sound
    start: int
    """The sample of the drone's sound at which that stretch starts."""
    lag_s: float
    """How much later than that it starts in the verifier's sound."""
    delay_s: Floats
    """How far the verifier's stretch is behind the drone's, at each of their frames."""
    cross: Complexes
    """The whitened cross-spectrum of each frame, without that delay."""

    @classmethod
    def at(cls, drone: Sound, verifier: Sound, found: Search) -> "Aligned":
        """Follow the delay from where a search left it, and cut both sounds at its middle."""
        hops = round(found.lag_s * RATE_HZ / HOP)
        first, last = max(-hops, 0), min(len(drone.whitened), len(verifier.whitened) - hops)
        cross = verifier.whitened[first + hops : last + hops] * drone.whitened[first:last].conj()
        times_s, path_s = found.path_s
        flown_s = _through(times_s * (RATE_HZ / HOP) - first, _smoothed(path_s), len(cross))
        # A yard that rings has no clear first arrival to follow, so also start from no movement.
        fixed_s = np.full(len(cross), _fixed_delay_s(cross))
        _, delay_s = max(
            (_refined(cross, start) for start in (flown_s, fixed_s)), key=lambda x: x[0]
        )
        _, delay_s = _refined(cross, _without_steps(delay_s))
        middle = round(float(np.median(delay_s)) * RATE_HZ)
        lag = hops * HOP + middle
        start, end = max(-lag, 0), min(len(drone.samples), len(verifier.samples) - lag)
        frames = np.rint(np.arange(start, end + 1, HOP) / HOP).astype(np.intp) - first
        return cls(
            Sound(drone.samples[start:end]),
            Sound(verifier.samples[start + lag : end + lag]),
            start,
            lag / RATE_HZ,
            delay_s.take(frames, mode="clip") - middle / RATE_HZ,
            without_delay(cross, delay_s).take(frames, axis=0, mode="clip"),
        )

    @cached_property
    def steadied(self) -> Floats:
        """The verifier's samples as if the drone had stood still, with no Doppler shift."""
        samples = self.verifier.samples
        delay = np.append(self.delay_s, self.delay_s[-1]).astype(np.float32) * (RATE_HZ * _PHASES)
        ramp = np.arange(HOP, dtype=np.float32) / HOP
        fine = (delay[:-1, np.newaxis] + np.diff(delay)[:, np.newaxis] * ramp).ravel()
        phases = np.rint(fine[: len(samples)]).astype(np.intp)
        margin = int(np.abs(delay).max()) // _PHASES + _TAPS
        index = np.arange(len(samples)) + (margin - _TAPS // 2 + 1) + phases // _PHASES
        around = sliding_window_view(np.pad(samples, margin, "reflect"), _TAPS)[index]
        steadied: Floats = np.einsum(
            "ij,ij->i", around, _KERNELS.take(phases & (_PHASES - 1), axis=0)
        )
        return steadied


def without_delay(cross: Complexes, delay_s: Floats) -> Complexes:
    """Undo one delay in each row of cross-spectra."""
    steadied: Complexes = cross * phasors(delay_s.astype(np.float32)[:, np.newaxis] * _RADIANS_S)
    return steadied


def _by_delay(spectra: Complexes) -> Complexes:
    """Return the correlation of each row at every `_RESOLUTION_S`, round a circle."""
    padded = np.zeros((*spectra.shape[:-1], 2 * FRAME), np.complex64)
    padded[..., BAND] = spectra
    return np.fft.ifft(padded)


def _fixed_delay_s(cross: Complexes) -> float:
    steps = np.arange(-FRAME // 2, FRAME // 2)
    return float(steps[np.argmax(np.abs(_by_delay(cross.sum(axis=0)))[steps])] * _RESOLUTION_S)


def _refined(cross: Complexes, delay_s: Floats) -> tuple[float, Floats]:
    """Fit each block's delay to the response that the others show. Also say how well they fit."""
    count = len(cross) // BLOCK_FRAMES
    cells = without_delay(cross, delay_s)[: count * BLOCK_FRAMES]
    blocks = cells.reshape(count, BLOCK_FRAMES, -1).sum(axis=1)
    sums = np.cumsum(blocks, axis=0)
    every = np.arange(count)
    near = sums[np.minimum(every + _NEIGHBOURS, count - 1)]
    near[_NEIGHBOURS + 1 :] -= sums[: max(count - _NEIGHBOURS - 1, 0)]
    agreement = blocks * (near + 0.3 * sums[-1] - 1.3 * blocks).conj()
    fit = _by_delay(agreement)[:, _STEPS].real
    chance = float(np.sqrt(power(agreement).sum(axis=1).mean() / 2)) / (2 * FRAME) + TINY
    path = _best_path(fit / chance)
    before, at, after = (fit[every, (path + side).clip(0, 2 * _REACH)] for side in (-1, 0, 1))
    between = ((after - before) / (2 * np.maximum(2 * at - before - after, chance))).clip(-1, 1)
    centres = BLOCK_FRAMES * every + (BLOCK_FRAMES - 1) / 2
    change_s = _smoothed((_STEPS[path] + between) * _RESOLUTION_S)
    return float(at.sum()), delay_s + np.interp(np.arange(len(cross)), centres, change_s)


def _best_path(fit: Floats) -> np.ndarray:
    """Return the index of each block's delay on the smooth path of the best total fit."""
    for block in range(1, len(fit)):
        fit[block] += (fit[block - 1] - _STEP_COSTS).max(axis=1)
    path = [int(fit[-1].argmax())]
    for earlier in fit[-2::-1]:
        path.append(int((earlier - _STEP_COSTS[path[-1]]).argmax()))
    return np.array(path[::-1])


def _smoothed(values: Floats) -> Floats:
    """Take the corners off a path, and leave its ends where they are."""
    smooth = values.copy()
    smooth[1:-1] = (values[:-2] + 2 * values[1:-1] + values[2:]) / 4
    return smooth


def _without_steps(delay_s: Floats) -> Floats:
    """Keep of a delay what a drone could have flown, and drop what the search's grid has left."""
    times = np.linspace(-1, 1, len(delay_s))
    basis, _ = np.linalg.qr(np.polynomial.legendre.legvander(times, 2 + len(times) // _BEND_FRAMES))
    smooth: Floats = (basis * (basis * delay_s[:, np.newaxis]).sum(axis=0)).sum(axis=1)
    return smooth


def _through(frames: Floats, values: Floats, count: int) -> Floats:
    """Interpolate to each frame, and go on at the same speed past both ends."""
    frames, values = (
        np.concatenate([[3 * each[0] - 2 * each[1]], each, [3 * each[-1] - 2 * each[-2]]])
        for each in (frames, values)
    )
    return np.asarray(np.interp(np.arange(count), frames, values))
