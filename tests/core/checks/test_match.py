import numpy as np
import pytest

from h2auth_core import Recording, judge
from h2auth_core.checks.bands import band_correlations, essential_hz
from h2auth_core.checks.match import search
from h2auth_core.checks.similarity import coherence, tracked
from h2auth_core.checks.sound import HOP, RATE_HZ, Sound

TIMES_S = np.arange(3 * RATE_HZ) / RATE_HZ


def noise(seed, count=3 * RATE_HZ):
    return np.random.default_rng(seed).normal(size=count)


def padded(samples):
    return Sound(np.pad(samples, 32 * HOP, "reflect"))


def steady_rotors(seed, pitches_hz):
    rng = np.random.default_rng(seed)
    tones = sum(
        np.sin(2 * np.pi * (harmonic * hz * TIMES_S + rng.random() + harmonic * seed / 7))
        / harmonic
        for hz in pitches_hz
        for harmonic in range(1, int(3800 / hz))
    )
    return Recording(tones + 0.02 * noise(seed), RATE_HZ)


@pytest.mark.parametrize("lag_s", [-0.45, 0.0, 0.301])
def test_the_lag_of_a_sound_under_louder_noise_is_found(lag_s):
    heard = np.roll(noise(0), round(lag_s * RATE_HZ)) + 3 * noise(1)

    found = search(Sound(noise(0)), Sound(heard), slack_s=0.5)

    assert found.lag_s == pytest.approx(lag_s, abs=HOP / RATE_HZ)


def test_tracking_follows_a_sway_that_defeats_coherence():
    sway = 12 * np.sin(2 * np.pi * 0.12 * TIMES_S)
    index = np.arange(len(TIMES_S))
    short, long = Sound(noise(0)), padded(np.interp(index - sway, index, noise(0)) + 4 * noise(1))

    assert tracked(short, long)[32] > 10 > coherence(short, long, parts=1)[32]


def test_coherence_finds_a_sound_whose_phase_a_room_has_scrambled():
    spectrum = np.fft.rfft(noise(0))
    angle = np.interp(
        np.arange(len(spectrum)), np.arange(0, 12_001, 100), 2 * noise(2, 121).cumsum()
    )
    short, long = (
        Sound(noise(0)),
        padded(np.fft.irfft(spectrum * np.exp(1j * angle)) + 4 * noise(1)),
    )

    assert coherence(short, long, parts=1)[32] > 2 * tracked(short, long)[32]


@pytest.mark.parametrize("pitches_hz", [[50], [200], [333.3], [181, 184.5, 190, 192]])
def test_perfectly_steady_tones_prove_nothing(pitches_hz):
    verdict = judge(steady_rotors(1, pitches_hz), steady_rotors(2, pitches_hz))

    assert verdict.checks["match"].passed is False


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
