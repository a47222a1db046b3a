import cmath
import math
from hashlib import shake_256

import numpy as np
import pytest

from h2auth_core.checks.beacon import CODE_BYTES, beacon_sound
from h2auth_core.errors import H2AuthError

CODE = bytes(range(CODE_BYTES))


def documented_sample(code, time_s):
    """Follow the rule of docs/beacon.md, without numpy."""
    stream = shake_256(b"H2Auth beacon 1" + code).digest(480)
    signs = [1 - 2 * int(bit) for byte in stream for bit in f"{byte:08b}"]
    total = 0
    for chip in range(1920):
        if abs(offset := 2400 * time_s - chip) < 3:
            sinc = math.sin(math.pi * offset) / (math.pi * offset) if offset else 1
            phase = complex(signs[2 * chip], signs[2 * chip + 1]) / math.sqrt(2)
            total += phase * sinc * math.cos(math.pi * offset / 6) ** 2
    fade = math.sin(math.pi / 2 * min(time_s / 0.02, (0.8 - time_s) / 0.02, 1)) ** 2
    return 0.6 * fade * (total * cmath.exp(2j * math.pi * 18000 * time_s)).real


@pytest.mark.parametrize("rate_hz", [44_100, 48_000])
def test_the_sound_follows_the_documented_rule(rate_hz):
    samples = beacon_sound(CODE, rate_hz).samples
    assert len(samples) == 0.8 * rate_hz
    for index in range(3, len(samples), 797):
        assert samples[index] == pytest.approx(documented_sample(CODE, index / rate_hz), abs=1e-5)


def test_the_sound_neither_clips_nor_leaks_into_the_audible_band():
    samples = np.pad(beacon_sound(CODE).samples, 4800)
    power = np.abs(np.fft.rfft(samples)) ** 2
    hz = np.fft.rfftfreq(len(samples), 1 / 48_000)
    assert np.abs(samples).max() < 0.9
    assert power[(hz < 16_000) | (hz > 20_000)].sum() < 1e-4 * power.sum()
    assert power[hz < 14_000].sum() < 1e-7 * power.sum()


@pytest.mark.parametrize(
    ("code", "rate_hz", "message"),
    [(b"short", 48_000, "16 bytes"), ("x" * 16, 48_000, "16 bytes"), (CODE, 16_000, "44100")],
)
def test_a_bad_code_or_rate_is_named(code, rate_hz, message):
    with pytest.raises(H2AuthError, match=message):
        beacon_sound(code, rate_hz)
