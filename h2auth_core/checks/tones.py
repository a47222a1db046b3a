"""Where in time and frequency a sound has tones."""

import numpy as np

from ..audio.spectra import TINY, Complexes, Floats, median, running_mean, running_median

TONE_FRAME = 1024
"""128 ms: the longest frame in which a nudged rotor's lower harmonics stay within a bin or two."""

_FLOOR_BINS = 41
_AROUND_BINS = 21


def tone_map(spectra: Complexes) -> Floats:
    """Return how far each cell stands out from the bins around it: near 0 in noise.

    The measure is logarithmic, so that many faint tones outweigh one loud whistle.
    """
    power = np.abs(spectra) ** 2 + TINY
    relative = power / running_median(median(power, axis=0), _FLOOR_BINS)
    level = np.log1p(relative / (2 * median(relative, axis=1)))
    tones: Floats = level - running_mean(level, _AROUND_BINS)
    return tones
