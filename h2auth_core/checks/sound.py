"""The form in which the checks look at a recording."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..audio.recording import MIN_RATE_HZ, Recording
from ..audio.spectra import OVERLAP, TINY, Complexes, Floats, istft, median, running_median, stft

RATE_HZ = MIN_RATE_HZ
FRAME = 512
"""64 ms: long enough to hold a porch's echoes, short enough for a tone to keep its pitch."""
HOP = FRAME // OVERLAP
BAND = slice(4, 250)
"""The bins from 60 to 3900 Hz. Below is wind, and above is the edge of the resampler."""
BAND_HZ = np.fft.rfftfreq(FRAME, 1 / RATE_HZ)[BAND]

_MAX_CELL_WEIGHT = 2.0
"""A passing tone counts this much more than the noise around it, however loud it is."""
_STEADY_FRAMES = 31
"""Half a second. A change of level that is much briefer is a click or a dropout."""


@dataclass(frozen=True, eq=False)
class Sound:
    """Samples at `RATE_HZ`, with the spectra that several checks share."""

    samples: Floats

    @classmethod
    def of(cls, recording: Recording) -> "Sound":
        """Bring a recording to the common rate and to full scale, without its offset."""
        centred = recording.samples - recording.samples.mean(dtype=np.float64)
        scaled = (centred / (np.abs(centred).max() or 1)).astype(np.float32)
        return cls(Recording(scaled, recording.rate_hz).resampled(RATE_HZ).samples)

    @cached_property
    def spectra(self) -> Complexes:
        """The short-time spectra within `BAND`, shape (frames, bins)."""
        return stft(self.samples, FRAME)[:, BAND]

    @cached_property
    def whitened(self) -> Complexes:
        """The same spectra with every frequency and moment given about the same weight.

        This undoes whatever a microphone's response and gain control did to the levels.
        """
        magnitude = np.abs(self.spectra) + TINY
        relative = magnitude / median(magnitude, axis=0)
        # The upper quartile also notices a click that fills only part of the band.
        middle, upper = np.sort(relative)[:, [len(BAND_HZ) // 2, 3 * len(BAND_HZ) // 4]].T
        change = upper / running_median(upper, _STEADY_FRAMES)
        # Clicks and dropouts look alike in any two recordings, so they must carry no weight.
        steadiness = np.minimum(1.2 * np.minimum(change, 1 / change), 1) ** 2
        weight = np.minimum(relative / middle[:, np.newaxis], _MAX_CELL_WEIGHT)
        whitened: Complexes = self.spectra * (weight * steadiness[:, np.newaxis] / magnitude)
        return whitened

    @cached_property
    def whitened_samples(self) -> Floats:
        """The sound that has the whitened spectra."""
        spectra = np.zeros((len(self.whitened), FRAME // 2 + 1), np.complex64)
        spectra[:, BAND] = self.whitened
        return istft(spectra, len(self.samples))
