"""Find when the rotors' sound first reached the door, to a fraction of a millisecond."""

import numpy as np

from ..alignment import Aligned
from ..sound import BAND_HZ, HOP, RATE_HZ


def rotor_lag_s(pair: Aligned, *, at_s: float) -> float | None:
    """Return how much later the verifier's recording has what the drone's has at `at_s`."""
    steadied = pair.cross * np.exp(2j * np.pi * np.outer(pair.delay_s, BAND_HZ))
    delays_s = np.arange(-256, 257) / (2 * RATE_HZ)
    fit = np.abs(steadied.sum(axis=0) @ np.exp(2j * np.pi * np.outer(BAND_HZ, delays_s)))
    first = np.flatnonzero(fit > 0.6 * fit.max())[0]
    frame = (at_s * RATE_HZ - pair.start) / HOP
    sway_s = np.interp(frame, np.arange(len(pair.delay_s)), pair.delay_s)
    return float(pair.lag_s + sway_s + delays_s[first])
