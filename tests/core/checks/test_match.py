import numpy as np
import pytest

from h2auth_core import Recording, judge
from h2auth_core.checks.search import search
from h2auth_core.checks.sound import HOP, RATE_HZ, Sound

TIMES_S = np.arange(3 * RATE_HZ) / RATE_HZ


def noise(seed, count=3 * RATE_HZ):
    return np.random.default_rng(seed).normal(size=count)


def measures(heard):
    """Return the tracked correlation and the coherence of a sound with `noise(0)`."""
    found = search(Sound(noise(0)), Sound(heard), slack_s=0.5)
    return found.curves[:2, found.best]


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


@pytest.mark.parametrize("speed_m_s", [0.5, 2, -2])
def test_tracking_follows_a_flight_that_defeats_coherence(speed_m_s):
    flown = speed_m_s / 343 * RATE_HZ * np.sin(0.6 * TIMES_S) / 0.6
    fine = np.fft.irfft(np.fft.rfft(noise(0)), 8 * len(TIMES_S)) * 8
    heard = fine.take(np.rint(8 * (np.arange(len(TIMES_S)) - flown)).astype(int), mode="wrap")

    tracked, coherence = measures(heard + 3 * noise(1))

    assert tracked > max(20, 3 * coherence)


def test_coherence_finds_a_sound_whose_phase_a_room_has_scrambled():
    spectrum = np.fft.rfft(noise(0))
    angle = np.interp(
        np.arange(len(spectrum)), np.arange(0, 12_001, 100), 2 * noise(2, 121).cumsum()
    )

    tracked, coherence = measures(np.fft.irfft(spectrum * np.exp(1j * angle)) + 4 * noise(1))

    assert coherence > 2 * tracked


@pytest.mark.parametrize("pitches_hz", [[50], [200], [333.3], [181, 184.5, 190, 192]])
def test_perfectly_steady_tones_prove_nothing(pitches_hz):
    verdict = judge(steady_rotors(1, pitches_hz), steady_rotors(2, pitches_hz))

    assert verdict.checks["match"].passed is False
