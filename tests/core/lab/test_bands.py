import numpy as np
import pytest

from h2auth_core.checks.sound import RATE_HZ, Sound
from h2auth_core.lab.bands import band_correlations, essential_hz

TIMES_S = np.arange(3 * RATE_HZ) / RATE_HZ


def noise(seed):
    return np.random.default_rng(seed).normal(size=len(TIMES_S))


def test_the_essential_frequency_is_the_tone_and_not_the_louder_wind():
    wind = noise(0).cumsum()
    sound = Sound(wind + 3 * np.sin(2 * np.pi * 375 * TIMES_S))

    assert essential_hz(sound) == pytest.approx(375, abs=8)


def test_only_the_band_that_is_shared_correlates():
    hz = np.fft.rfftfreq(len(TIMES_S), 1 / RATE_HZ)
    mixed = np.where(abs(hz - 800) < 40, np.fft.rfft(noise(0)), np.fft.rfft(noise(1)))

    bands = band_correlations(Sound(noise(0)), Sound(np.fft.irfft(mixed)), centre_hz=800)

    assert bands[2] > 0.95
    assert np.delete(bands, 2).max() < 0.2
