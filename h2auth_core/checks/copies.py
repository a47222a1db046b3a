"""Tell a copy of a recording from a second microphone. A copy proves no presence."""

import numpy as np

from ..audio.spectra import TINY, Complexes, fast_length, norm
from .alignment import Aligned
from .sound import BAND_HZ

_STILL_S = 0.00015
"""A delay that changes by more than this belongs to something that moves."""
_WHITENED = 0.35
"""The correlation that a codec at 8 kbit/s leaves. Microphones centimetres apart reach 0.64, so
a copy must also show one of the two signs below."""
_WAVEFORM = 0.99
"""Coarse quantisation buries the faint frequencies, but keeps the waveform to this correlation.
Those microphones reach 0.73."""
_RIPPLE_DB = 0.6
_RIPPLE_BELOW_HZ = 2000
"""A perceptual codec changes the waveform, but keeps the lower spectrum to this ripple. Those
microphones differ by 0.85 dB or more."""


def is_copy(pair: Aligned) -> bool:
    """Tell whether the two sounds have one fixed delay and one gain at all frequencies."""
    drone, verifier = pair.drone, pair.verifier
    if (
        np.ptp(pair.delay_s) > _STILL_S
        or _correlation(drone.whitened, verifier.whitened) < _WHITENED
    ):
        return False
    drone_db, verifier_db = (
        10 * np.log10(np.mean(np.abs(side.spectra) ** 2, axis=0) + TINY)
        for side in (drone, verifier)
    )
    gain_db = (verifier_db - drone_db)[BAND_HZ < _RIPPLE_BELOW_HZ]
    ripple_db = float(np.median(np.abs(gain_db - np.median(gain_db))))
    return ripple_db < _RIPPLE_DB or _correlation(drone.spectra, verifier.spectra) > _WAVEFORM


def _correlation(first: Complexes, second: Complexes) -> float:
    """Return the correlation of two short-time spectra at the best fixed delay, from 0 to 1."""
    cross = second * first.conj()
    by_delay = np.fft.fft(cross.sum(axis=0), fast_length(32 * cross.shape[1]))
    return float(np.abs(by_delay).max() / (norm(first) * norm(second) + TINY))
