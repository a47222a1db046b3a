"""Tell a copy of a recording from a second microphone. A copy proves no presence."""

import numpy as np

from ..audio.spectra import TINY, Complexes, fast_length
from .alignment import Aligned
from .sound import BAND_HZ

_EXACT = 0.9
"""A whitened correlation that only a copy reaches. Microphones centimetres apart give 0.71."""
_DEGRADED = 0.35
"""What is left of it after a codec at 8 kbit/s. Such a copy needs one of the two signs below."""
_WAVEFORM = 0.995
"""Coarse quantisation buries the faint frequencies, but keeps the waveform to this correlation."""
_RIPPLE_DB = 0.8
_RIPPLE_BELOW_HZ = 2000
"""A perceptual codec changes the waveform, but keeps the lower spectrum to this ripple."""


def is_copy(pair: Aligned) -> bool:
    """Tell whether the two sounds have one fixed delay and one gain at all frequencies."""
    drone, verifier = pair.drone, pair.verifier
    whitened = _correlation(drone.whitened, verifier.whitened)
    if not _DEGRADED < whitened <= _EXACT:
        return whitened > _EXACT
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
    by_delay = np.fft.fft(cross.sum(axis=0), fast_length(16 * cross.shape[1]))
    return float(np.abs(by_delay).max() / (np.abs(cross).sum() + TINY))
