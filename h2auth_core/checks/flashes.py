"""Find brief sounds that two recordings share although they are otherwise unrelated.

A bang, a click or the edge of a dropout can outweigh seconds of faint likeness. It says nothing
about the rotors, so the judge mutes it and searches again.
"""

import numpy as np

from ..audio.spectra import OVERLAP, TINY, power
from .alignment import Aligned
from .sound import FRAME, HOP, Sound

_STANDS_OUT = 1.7
"""A frame is a flash if it correlates this many times better than the pair's usual frame."""
_CRACKLE = 2.0
"""How much more the power swings over 2 ms than over 32 ms. Gusts, which are slow, reach 1.6."""
_CLICK, _GUST = 16, 256


def without_flashes(drone: Sound, pair: Aligned) -> Sound | None:
    """Return the drone's sound with an aligned pair's flashes muted, or None if there are none."""
    peaks = np.abs(np.fft.ifft(pair.cross, FRAME)).max(axis=1)
    likeness = peaks / (np.sqrt(power(pair.cross).sum(axis=1)) + TINY)
    flashes = likeness > _STANDS_OUT * np.median(likeness)
    if not flashes.any():
        return None
    muted = np.convolve(flashes, np.ones(2 * OVERLAP - 1), "same") > 0
    centres = pair.start + HOP * np.arange(len(muted))
    gain = np.interp(np.arange(len(drone.samples)), centres, ~muted, left=1, right=1)
    return Sound((drone.samples * gain).astype(np.float32))


def is_crackle(sound: Sound) -> bool:
    """Tell whether a sound consists of clicks, so dense that no frame stands out as a flash."""
    powers = np.square(sound.whitened_samples[: len(sound.samples) // _GUST * _GUST])
    quick, slow = (
        np.square(powers.reshape(-1, each).mean(axis=1)).mean() for each in (_CLICK, _GUST)
    )
    return bool(quick > _CRACKLE * slow)
