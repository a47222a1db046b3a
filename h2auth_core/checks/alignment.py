"""The two sounds side by side, with the changing delay between them undone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..audio.spectra import TINY, Complexes, Floats, stft
from .similarity import best_within_reach
from .sound import BAND_HZ, FRAME, RATE_HZ, Sound

BLOCK_FRAMES = 6
"""The delay is estimated once in this many frames, about 0.1 s."""
_RESOLUTION_S = 0.5 / RATE_HZ
_DELAYS_S = np.arange(-256, 257) * _RESOLUTION_S
"""±16 ms: what the search leaves open, and 2.7 m of sway."""
_MAX_STEP = 4
"""The delay changes by at most this many `_RESOLUTION_S` a block: 0.9 m/s."""
_STEP_COST = 0.4
"""What one such step costs, in standard deviations of a block's fit."""
_REFINEMENTS = 2
_STEERING = np.exp(2j * np.pi * np.outer(BAND_HZ, _DELAYS_S)).astype(np.complex64)
_PERIOD = round(1 / (_RESOLUTION_S * (BAND_HZ[1] - BAND_HZ[0])))
"""After this many steps of delay, every frequency of the band has come round."""


@dataclass(frozen=True, eq=False)
class Aligned:
    """The stretch of time that both recordings cover."""

    drone: Sound
    verifier: Sound
    start: int
    """The sample of the drone's sound at which that stretch starts."""
    lag_s: float
    """How much later than that it starts in the verifier's sound."""

    @classmethod
    def at(cls, drone: Sound, verifier: Sound, lag_s: float) -> "Aligned":
        """Cut both sounds, given about where the drone's first sample lies in the verifier's."""
        lag = round(lag_s * RATE_HZ)
        fit = np.abs(_by_delay(cls._cut(drone, verifier, lag).cross.sum(axis=0)))
        return cls._cut(drone, verifier, lag + round(_DELAYS_S[np.argmax(fit)] * RATE_HZ))

    @classmethod
    def _cut(cls, drone: Sound, verifier: Sound, lag: int) -> "Aligned":
        first, last = max(-lag, 0), min(len(drone.samples), len(verifier.samples) - lag)
        return cls(
            Sound(drone.samples[first:last]),
            Sound(verifier.samples[first + lag : last + lag]),
            first,
            lag / RATE_HZ,
        )

    @cached_property
    def cross(self) -> Complexes:
        """The whitened cross-spectrum of each frame."""
        return self.verifier.whitened * self.drone.whitened.conj()

    @cached_property
    def delay_s(self) -> Floats:
        """How far the verifier's sound is behind the drone's, at each of their frames."""
        cross = self.cross
        firsts = np.arange(0, len(cross), BLOCK_FRAMES)
        blocks = np.add.reduceat(cross, firsts)
        # A porch that rings has no clear first arrival to follow, so also start from no movement.
        starts = _best_path(np.abs(_by_delay(blocks))), np.full(len(blocks), len(_DELAYS_S) // 2)
        path = max(
            (_refined(blocks, start) for start in starts),
            key=lambda path: float(np.linalg.norm((blocks * _STEERING.T[path]).sum(axis=0))),
        )
        smooth_s = np.convolve(np.pad(_DELAYS_S[path], 1, "edge"), [0.2, 0.6, 0.2], "valid")
        centres = firsts + (BLOCK_FRAMES - 1) / 2
        return np.asarray(np.interp(np.arange(len(cross)), centres, smooth_s), np.float32)

    def spectra(self, frame: int = FRAME) -> tuple[Complexes, Complexes]:
        """Return the drone's and the verifier's short-time spectra as if the drone stood still."""
        hz = np.fft.rfftfreq(frame, 1 / RATE_HZ).astype(np.float32)
        band = (hz >= BAND_HZ[0]) & (hz <= BAND_HZ[-1])
        drone, verifier = (
            stft(side.samples, frame)[:, band] for side in (self.drone, self.verifier)
        )
        delay_s = self.delay_s[:: frame // FRAME]
        angle = 2 * np.pi * np.outer(delay_s, hz[band])
        return drone, verifier * (np.cos(angle) + 1j * np.sin(angle))


def _refined(blocks: Complexes, path: np.ndarray) -> np.ndarray:
    """Fit each block's delay to the porch's response, as the other blocks show it."""
    for _ in range(_REFINEMENTS):
        steadied = blocks * _STEERING.T[path]
        response = steadied.sum(axis=0) - steadied
        path = _best_path(_by_delay(blocks * response.conj()).real)
    return path


def _best_path(fit: Floats) -> np.ndarray:
    """Return the index of each block's delay on the smooth path of the best total fit."""
    totals = fit / (fit.std() + TINY)
    for block in range(1, len(totals)):
        totals[block] += best_within_reach(totals[block - 1], _MAX_STEP, _STEP_COST)
    path = [int(np.argmax(totals[-1]))]
    for earlier in totals[-2::-1]:
        near = np.arange(max(path[-1] - _MAX_STEP, 0), min(path[-1] + _MAX_STEP + 1, len(earlier)))
        path.append(int(near[np.argmax(earlier[near] - _STEP_COST * np.abs(near - path[-1]))]))
    return np.array(path[::-1])


def _by_delay(cross: Complexes) -> Complexes:
    """Return `cross @ _STEERING`, without BLAS, whose threads are slow on a busy machine."""
    steps = np.rint(_DELAYS_S / _RESOLUTION_S).astype(np.intp)
    turned: Complexes = np.fft.ifft(cross, _PERIOD, norm="forward")[..., steps] * _STEERING[0]
    return turned
