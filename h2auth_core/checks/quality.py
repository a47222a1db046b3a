"""Faults of the recordings themselves, which say nothing about who is at the door."""

from collections.abc import Sequence

import numpy as np

from ..audio.spectra import OVERLAP, decibels, hann, median, running_median, stft
from .sound import FRAME, RATE_HZ, Sound
from .verdict import Reason

_MAX_GAP_SHARE = 0.3
"""With more of a recording missing, too few wrong lags are left to score against."""
_SILENT_GAP_SHARE = 0.9

_GAP_SAMPLES = 40
_GAP_DB = -60.0
"""A stretch of 5 ms that lies this far below the loud parts is a gap: no live sound is so still."""
_HOLLOW_DB = -85.0
"""A noise floor this far below the peak is a test signal's or a dead microphone's."""
_CLIPPED_SHARE = 0.2
_LOST_SHARE = 0.1
"""With more of the samples clipped or missing, a mismatch proves nothing."""
_FINE_FRAME = 2048
_WIND_HZ = (100, 400)
_WIND_BINS = 41
"""160 Hz, which is wider than the hump that several wavering rotors make."""
_WIND_SHARE = 0.75
"""Rotors put their power into tones, so this much between the low ones is wind. Rumble below the
band is left out, since it does the checks no harm."""
_FLOOR_BINS = 15
_TONE_FRAMES = 16
_TONE_DB = 6.0
_LEAST_TONE_SHARE = 0.004
"""One bin of the band: noise alone all but never stands out by `_TONE_DB`."""


def missing_sound(sounds: Sequence[Sound]) -> Reason | None:
    """Return why the sounds cannot be judged at all, if so."""
    share = max(map(_gap_share, sounds))
    if share > _SILENT_GAP_SHARE:
        return Reason.SILENCE
    return Reason.POOR_AUDIO if share > _MAX_GAP_SHARE or any(map(_is_hollow, sounds)) else None


def impairment(sounds: Sequence[Sound]) -> Reason | None:
    """Return a fault that would make even a genuine pair fail, if there is one."""
    if any(map(is_windy, sounds)):
        return Reason.WIND
    return Reason.POOR_AUDIO if any(map(_is_poor, sounds)) else None


def _gap_share(sound: Sound) -> float:
    """Return the share of a sound that is digital silence."""
    count = len(sound.samples) // _GAP_SAMPLES
    spread = sound.samples[: count * _GAP_SAMPLES].reshape(count, -1).std(axis=1)
    return float(np.mean(spread <= np.quantile(spread, 0.95) * 10 ** (_GAP_DB / 20) + 1e-6))


def is_windy(sound: Sound) -> bool:
    """Tell whether low rumble makes up most of a sound."""
    power = np.mean(np.abs(stft(sound.samples, _FINE_FRAME)) ** 2, axis=0)
    rumble = np.minimum(power, 2 * running_median(power, _WIND_BINS))
    low, high = (edge_hz * _FINE_FRAME // RATE_HZ for edge_hz in _WIND_HZ)
    return bool(rumble[low:high].sum() > _WIND_SHARE * power[low:].sum())


def _is_hollow(sound: Sound) -> bool:
    """Tell whether most frequencies are empty, so that whitening would find only artefacts."""
    floor = float(median(np.abs(sound.spectra[:: 2 * OVERLAP]).ravel(), axis=0)[0])
    return decibels(floor**2 / float(np.sum(hann(FRAME) ** 2))) < _HOLLOW_DB


def _is_poor(sound: Sound) -> bool:
    """Tell whether a sound is badly clipped, full of gaps, or holds no tones to speak of."""
    magnitude = np.abs(sound.samples)
    # Resampling and codecs ripple a clipped wave's flat tops, so count whatever is near them.
    return bool(
        np.mean(magnitude > 0.8 * np.quantile(magnitude, 0.995)) > _CLIPPED_SHARE
        or _gap_share(sound) > _LOST_SHARE
        or _tone_share(sound) < _LEAST_TONE_SHARE
    )


def _tone_share(sound: Sound) -> float:
    """Return the share of the frequencies at which a tone stands out, over a quarter second."""
    power = np.abs(sound.spectra) ** 2
    blocks = np.add.reduceat(power, np.arange(0, len(power) - _TONE_FRAMES // 2, _TONE_FRAMES))
    return float(np.mean(blocks > running_median(blocks, _FLOOR_BINS) * 10 ** (_TONE_DB / 10)))
