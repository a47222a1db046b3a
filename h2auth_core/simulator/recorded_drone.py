"""A recording of a real drone as the source of a scene."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Complexes, Floats, istft, stft
from .signals import (
    FINE_FRAME,
    RATE_HZ,
    Resonance,
    at_level,
    colouring,
    filtered,
    floor_of,
    frequencies_hz,
    high_pass,
    looped,
)
from .sources import Flight

OTHER_MOMENT_S = 3.5
"""Two moments of one recording lie at least this far apart, which is beyond any lag search."""

_TONE_RATIO = 3.0
"""A cell this many times the size of the noise around it is half a tone."""
_TONE_CELL = (24, 6)
"""The frames and bins, 0.8 s by 47 Hz, over which one rotor holds a tone."""


@dataclass(frozen=True, eq=False)
class RecordedDrone:
    """Samples at `RATE_HZ`, which leave for the door as they are.

    One microphone cannot tell the rotors apart, but the drone's own hears them in another mix. So
    on that side each tone has a gain of its own, and the hiss is partly another hiss.
    """

    samples: Floats
    alike: float = 0.5
    """The coherence of the hiss between the two mixes. Four equal rotors leave about 0.25."""

    def fly(self, rng: Generator, count: int, flights: int) -> list[Flight]:
        """Return `count` samples of each of several flights at different moments."""
        least = round(OTHER_MOMENT_S * RATE_HZ)
        room = max(len(self.samples) - count, 0)
        gap = int(rng.integers(least, max(room // max(flights - 1, 1), least) + 1))
        first = int(rng.integers(max(room - gap * (flights - 1), 0) + 1))
        hz = frequencies_hz(count)
        mount = colouring(hz, Resonance.draw(rng, 3, 8))
        result = []
        for moment in rng.permutation(flights):
            sound = looped(self.samples, first + gap * int(moment), count)
            far = at_level(filtered(sound, high_pass(hz, 60, 4)))
            near = at_level(filtered(self._remixed(rng, far), mount))
            result.append(Flight(near, far[np.newaxis]))
        return result

    def _remixed(self, rng: Generator, sound: Floats) -> Floats:
        if self.alike == 1:
            return sound
        spectra = stft(sound, FINE_FRAME)
        tone = 1 - 1 / (1 + (np.abs(spectra) / (_TONE_RATIO * floor_of(spectra))) ** 4)
        # Overlapping frames average half of a quickly changing gain away.
        other = tone * _gains(rng, spectra.shape, _TONE_CELL)
        other += (1 - tone) * 2 * _gains(rng, spectra.shape, (1, 1))
        return istft(spectra * (self.alike**0.5 + (1 - self.alike) ** 0.5 * other), len(sound))


def _gains(rng: Generator, shape: tuple[int, ...], cell: tuple[int, int]) -> Complexes:
    """Return random complex gains of about unit power, which change smoothly from cell to cell."""
    knots = [size // step + 2 for size, step in zip(shape, cell, strict=True)]
    gains = rng.standard_normal((*knots, 2), np.float32).view(np.complex64)[..., 0] * 0.5**0.5
    for size, step in zip(shape, cell, strict=True):
        index, part = np.divmod(np.arange(size), step)
        turn = (part[:, np.newaxis] * (np.pi / 2 / step)).astype(np.float32)
        gains = (gains[index] * np.cos(turn) + gains[index + 1] * np.sin(turn)).T
    result: Complexes = gains
    return result
