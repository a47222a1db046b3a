"""The sound of a code: short pulses on an 18 kHz carrier, each with a phase that the code picks.

Nothing in it repeats, so what a listener has heard so far does not tell what comes next.
"""

from hashlib import shake_256

import numpy as np

from ...audio.recording import MAX_RATE_HZ, Recording
from ...audio.spectra import Complexes, Floats
from ...errors import H2AuthError

CODE_BYTES = 16
MIN_RATE_HZ = 44_100
"""The lowest common rate that holds 20 kHz."""
CARRIER_HZ = 18_000
CHIP_RATE_HZ = 2_400
"""With `pulse`, this fills 16 to 20 kHz."""
CHIPS = 1_920
DURATION_S = CHIPS / CHIP_RATE_HZ
"""0.8 s, which fits the first attempt's 1.5 s after both sides' delays."""
PULSE_CHIPS = 3
"""A pulse reaches this far to each side: 1.25 ms, the most that a listener learns in advance."""

_LABEL = b"H2Auth beacon 1"
_FADE_S = 0.02
_GAIN = 0.6
"""Overlapping pulses add up to at most 1.47, so this never clips."""


def chips(code: bytes) -> Complexes:
    """Return the phase of each pulse, as one of the four diagonal points on the unit circle."""
    if not isinstance(code, bytes) or len(code) != CODE_BYTES:
        raise H2AuthError(f"a beacon's code is {CODE_BYTES} bytes")
    stream = np.frombuffer(shake_256(_LABEL + code).digest(CHIPS // 4), np.uint8)
    signs: Floats = 1 - 2 * np.unpackbits(stream).astype(np.float32)
    return np.asarray((signs * 0.5**0.5).view(np.complex64))


def pulse(offset_chips: Floats) -> Floats:
    """Return a pulse's height at some distances from its centre: a sinc under a Hann window."""
    window = np.cos(np.pi / 2 * np.clip(offset_chips / PULSE_CHIPS, -1, 1)) ** 2
    height: Floats = np.sinc(offset_chips) * window
    return height


def beacon_sound(code: bytes, rate_hz: int = 48_000) -> Recording:
    """Return what the verifier plays for a code."""
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise H2AuthError(f"a beacon needs {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz, not {rate_hz}")
    padded = np.pad(chips(code), PULSE_CHIPS)
    time_s = np.arange(round(DURATION_S * rate_hz)) / rate_hz
    chip, part = np.divmod(time_s * CHIP_RATE_HZ, 1)
    index, part = chip.astype(np.intp) + PULSE_CHIPS, part.astype(np.float32)
    envelope = sum(
        padded[index + step] * pulse(part - step)
        for step in range(1 - PULSE_CHIPS, 1 + PULSE_CHIPS)
    )
    fade = np.sin(np.pi / 2 * np.minimum(np.minimum(time_s, DURATION_S - time_s) / _FADE_S, 1)) ** 2
    carrier = np.exp(2j * np.pi * CARRIER_HZ * time_s)
    return Recording(_GAIN * fade * (envelope * carrier).real, rate_hz)
