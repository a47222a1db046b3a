"""Linear prediction, which leaves of a sound only what its past does not give away.

A bound on distance needs this rather than a whitening filter without phase. That would answer a
comb in the spectrum with an echo ahead of the sound, and so let an attacker seem early.
"""

import numpy as np

from ...audio.spectra import TINY, Complexes, Floats


def error_filters(moments: Floats | Complexes, floor: float) -> Floats | Complexes:
    """Return the causal filter that whitens each row of autocorrelations (Levinson's recursion).

    `floor` is the power of white noise to assume on top, as a share of the sound's.
    """
    taps = np.zeros_like(moments)
    taps[..., 0] = 1
    error = moments[..., :1].real * (1 + floor) + TINY
    for order in range(1, moments.shape[-1]):
        excess = (taps[..., :order] * moments[..., order:0:-1]).sum(axis=-1, keepdims=True)
        reflection = -excess / error
        taps[..., 1 : order + 1] += reflection * taps[..., order - 1 :: -1].conj()
        error = error * (1 - np.abs(reflection) ** 2)
    return taps
