"""Noise suppression in doorbells. WebRTC and Speex are the real ones, from the lab extra."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..audio.spectra import TINY, Floats, istft, stft
from .signals import RATE_HZ, at_level, gain

_INPUT_DB = -28.0
"""A drone at the door, relative to the converter's full scale."""
_SETTLING_S = 2.0
"""A doorbell has heard the drone come, so its estimate of the noise has settled on the rotors."""
_STEP = RATE_HZ // 100
_WEBRTC_DB_A_LEVEL = 6
_WEBRTC_TARGET_DBFS = 3


def _none(sound: Floats, _depth_db: float) -> Floats:
    return sound


def _subtraction(sound: Floats, depth_db: float) -> Floats:
    """Subtract each frequency's usual power."""
    spectra = stft(sound, 512)
    power = np.abs(spectra) ** 2
    kept = 1 - 2 * np.median(power, axis=0) / (power + TINY)
    return istft(spectra * np.maximum(kept, gain(-depth_db)), len(sound))


def _webrtc(sound: Floats, depth_db: float) -> Floats:
    """Run WebRTC's noise suppression and its gain control."""
    from webrtc_noise_gain import AudioProcessor

    level = int(np.clip(round(depth_db / _WEBRTC_DB_A_LEVEL), 1, 4))
    return _processed(AudioProcessor(_WEBRTC_TARGET_DBFS, level), sound)


def _speex(sound: Floats, depth_db: float) -> Floats:
    """Run Speex's noise suppression, without its gain control."""
    from pyspeex_noise import AudioProcessor

    return _processed(AudioProcessor(0, -round(depth_db)), sound)


def _processed(processor: Any, sound: Floats) -> Floats:
    lead = min(round(_SETTLING_S * RATE_HZ), len(sound))
    heard = np.pad(at_level(sound, _INPUT_DB), (lead, -(lead + len(sound)) % _STEP), "reflect")
    steps = (heard.clip(-1, 1) * 32_767).astype(np.int16).reshape(-1, _STEP)
    output = b"".join(processor.Process10ms(step.tobytes()).audio for step in steps)
    return at_level(np.frombuffer(output, np.int16)[lead : lead + len(sound)].astype(np.float32))


SUPPRESSORS: dict[str, Callable[[Floats, float], Floats]] = {
    "none": _none,
    "subtraction": _subtraction,
    "webrtc": _webrtc,
    "speex": _speex,
}
"""Each takes a sound, and the most that it may fade the noise by."""
