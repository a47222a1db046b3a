"""Where in time and frequency each side has tones, with wind, gain and colour taken out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...audio.spectra import TINY, Complexes, Floats, median, power, running_median, stft
from ..alignment import Aligned
from ..sound import RATE_HZ

FRAME = 1024
"""128 ms: the longest frame in which a nudged rotor's lower harmonics stay within a bin or two."""
FRAME_S = FRAME / 2 / RATE_HZ
"""From one frame to the next."""
APART = 2
"""Frames this far apart share no sample, so noise in one says nothing about the other."""
_BINS = slice(8, 498)
HZ = np.fft.rfftfreq(FRAME, 1 / RATE_HZ)[_BINS]
BANDS = 7
"""Gusts and gain control are followed in this many bands of 550 Hz."""

_FLOOR_BINS = 41
_BURST = 2.0
"""A band that rises further than this above its calm moments counts for so much less."""


def between(low_hz: float, high_hz: float = RATE_HZ) -> slice:
    """Return the bins of a range of frequencies."""
    return slice(*np.searchsorted(HZ, (low_hz, high_hz)).tolist())


def in_bands(cells: np.ndarray, bands: int) -> np.ndarray:
    """Return a view of shape (frames, bands, bins of a band)."""
    return cells.reshape(len(cells), bands, -1)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """One side's sound as cells of shape (frames, bins), relative to the floor between tones."""

    cells: Complexes
    power: Floats
    usual: Floats
    """The median power at each frequency, as recorded."""
    floor: Floats
    """The same without tones."""
    swell: Floats
    """Shape (frames, `BANDS`): how the floor rises and falls."""

    @classmethod
    def of(cls, samples: Floats) -> "Spectrum":
        """Measure a sound's floor, and divide by it."""
        spectra = stft(samples, FRAME, 2)[:, _BINS]
        recorded = power(spectra) + TINY
        usual = median(recorded, axis=0)[0]
        floor = running_median(usual, _FLOOR_BINS)
        bands = in_bands(recorded / floor, BANDS)
        swell = np.sort(bands)[..., 2 * bands.shape[2] // 5]
        scale = 1 / (floor * swell.repeat(bands.shape[2], axis=1))
        return cls(spectra * np.sqrt(scale), recorded * scale, usual, floor, swell)

    @property
    def calm(self) -> Floats:
        """Shape (frames, `BANDS`): 1, or less during a gust, a bark or a syllable."""
        quiet = np.sort(self.swell, axis=0)[3 * len(self.swell) // 10]
        calm: Floats = np.minimum(_BURST * quiet / self.swell, 1)
        return calm


@dataclass(frozen=True, eq=False)
class Tones:
    """How far each cell stands out. Logarithms let many faint tones outweigh one loud whistle."""

    spectrum: Spectrum
    contrast: Floats
    """Against the bins around it: 0 on average."""
    peaks: Floats
    """Above a level that noise seldom reaches, and otherwise 0."""

    @classmethod
    def of(cls, spectrum: Spectrum, weight: Floats) -> "Tones":
        """Map a side's tones, with a weight for each cell."""
        level = np.log(1 + spectrum.power / 4)
        around = in_bands(level, 2 * BANDS)
        contrast = (around - around.mean(axis=2, keepdims=True)).reshape(level.shape)
        return cls(spectrum, contrast * weight, np.maximum(level - 1, 0) * weight)

    @cached_property
    def combs(self) -> Complexes:
        """Each frame's cepstrum below 2 kHz: how strongly it shows harmonics of 30 to 1000 Hz."""
        return np.fft.rfft(self.contrast[:, : FRAME // 4], FRAME // 2, norm="ortho")[:, 4:140]


@dataclass(frozen=True, eq=False)
class ToneMaps:
    """Both sides' tones, as if the drone stood still.

    Rotors never pause, so they are looked for in the moments at which both sides are calm.
    """

    drone: Tones
    door: Tones
    weight: Floats

    @classmethod
    def of(cls, pair: Aligned) -> "ToneMaps":
        """Map an aligned pair."""
        drone, door = Spectrum.of(pair.drone.samples), Spectrum.of(pair.steadied)
        calm = drone.calm * door.calm
        weight = np.sqrt(calm / calm.mean()).repeat(len(HZ) // BANDS, axis=1)
        return cls(Tones.of(drone, weight), Tones.of(door, weight), weight)
