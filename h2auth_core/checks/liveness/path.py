"""The way from the drone's microphone to the door's, measured with the rotors as test signal."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...audio.spectra import TINY, Complexes, Floats, median, running_median
from ..alignment import BLOCK_FRAMES, Aligned
from ..sound import BAND_HZ

RADIANS_S = (2 * np.pi * BAND_HZ).astype(np.float32)
"""Each bin's angular frequency."""

_MAX_CELL_POWER = 4.0
"""A tone counts at most this much more than the hiss at its frequency."""
_TONE_POWER = 6.0
"""A cell this far above the floor around it holds a tone."""
_FLOOR_BINS = 15
_MAX_SHARED = 0.995
_REFINEMENTS = 2


@dataclass(frozen=True, eq=False)
class SoundPath:
    """Both sides' spectra, shape (frames, bins), as if the drone stood still."""

    drone: Complexes
    verifier: Complexes
    weight: Floats
    """How much each cell counts. Clicks, dropouts and loud tones are held down."""
    tones: NDArray[np.bool_]
    """The cells in which the drone has a tone."""
    delay_s: Floats
    """The delay that was undone in each block of frames."""

    @classmethod
    def of(cls, pair: Aligned) -> "SoundPath":
        """Refine the pair's delay to a small part of a sample."""
        drone, verifier = pair.drone.spectra, pair.verifier.spectra
        relative = [_relative_power(side) for side in (drone, verifier)]
        levels = [median(power, axis=1) for power in relative]
        weight = 1 / np.maximum(np.sqrt(relative[0] * relative[1]) / _MAX_CELL_POWER, 1)
        weight /= np.maximum(levels[0] * levels[1], 1)
        firsts = np.arange(0, len(drone), BLOCK_FRAMES)
        delay_s = np.add.reduceat(pair.delay_s, firsts) / np.diff(firsts, append=len(drone))
        cells = power(drone)
        tones = cells > _TONE_POWER * running_median(median(cells, axis=0), _FLOOR_BINS)
        path = cls(drone, turned(verifier, pair.delay_s), weight, tones, delay_s)
        for _ in range(_REFINEMENTS):
            path = path.following(path.delay_s + path.residual_delay_s(slice(None)))
        return path

    def following(self, delay_s: Floats) -> "SoundPath":
        """Return the same sounds with another delay undone."""
        centres = BLOCK_FRAMES * np.arange(len(delay_s)) + (BLOCK_FRAMES - 1) / 2
        change_s = np.interp(np.arange(len(self.drone)), centres, delay_s - self.delay_s)
        return replace(self, verifier=turned(self.verifier, change_s), delay_s=delay_s)

    def _by_block(self, cells: Complexes | Floats) -> Complexes:
        """Return the weighted sums over each block of frames."""
        return np.add.reduceat(cells * self.weight, np.arange(0, len(cells), BLOCK_FRAMES))

    @cached_property
    def cross(self) -> Complexes:
        """The cross-spectrum of each block."""
        return self._by_block(self.verifier * self.drone.conj())

    @cached_property
    def powers(self) -> tuple[Floats, Floats]:
        """The drone's and the door's spectrum in each block."""
        drone, verifier = (self._by_block(power(side)).real for side in (self.drone, self.verifier))
        return drone + TINY, verifier + TINY

    @cached_property
    def response(self) -> Complexes:
        """What the path does to each frequency."""
        return self.response_in(slice(None))

    def response_in(self, blocks: slice) -> Complexes:
        """Return the response as some of the blocks show it."""
        response: Complexes = self.cross[blocks].sum(axis=0) / self.powers[0][blocks].sum(axis=0)
        return response

    @cached_property
    def shared(self) -> Floats:
        """The share of the door's power at each frequency that the response accounts for."""
        drone, verifier = (side.sum(axis=0) for side in self.powers)
        shared: Floats = np.minimum(power(self.response) * drone / verifier, _MAX_SHARED)
        return shared

    @cached_property
    def evidence(self) -> Complexes:
        """Each block's cross-spectrum, scaled so that every bin holds about as much noise."""
        drone, verifier = (side.mean(axis=0) for side in self.powers)
        evidence: Complexes = self.cross / np.sqrt(drone * verifier * (1.05 - self.shared))
        return evidence

    def residual_delay_s(self, bins: slice | NDArray[np.bool_]) -> Floats:
        """Return how far each block lags behind all the others, as some of the bins show it."""
        evidence, radians_s = self.evidence[:, bins], RADIANS_S[bins]
        agreement = evidence * (evidence.sum(axis=0) - evidence).conj()
        stiffness = (np.maximum(agreement.real, 0) * radians_s**2).sum(axis=1)
        pull = (agreement.imag * radians_s).sum(axis=1)
        residual_s: Floats = -pull / (np.maximum(stiffness, stiffness.mean() / 2) + TINY)
        return residual_s


def power(spectra: Complexes) -> Floats:
    """Return the squared magnitudes."""
    squares: Floats = np.square(spectra.real) + np.square(spectra.imag)
    return squares


def turned(spectra: Complexes, delay_s: Floats) -> Complexes:
    """Undo one delay in each row."""
    angle = delay_s.astype(np.float32)[:, np.newaxis] * RADIANS_S
    result: Complexes = spectra * (np.cos(angle) + 1j * np.sin(angle))
    return result


def by_band(values: Floats, edges_hz: tuple[float, ...]) -> Floats:
    """Return the mean over the bins between each two edges, and beyond the outer ones."""
    firsts = np.searchsorted(BAND_HZ, (0, *edges_hz))
    means: Floats = np.add.reduceat(values, firsts, -1) / np.diff(firsts, append=values.shape[-1])
    return means


def _relative_power(spectra: Complexes) -> Floats:
    cells = power(spectra) + TINY
    return cells / median(cells, axis=0)
