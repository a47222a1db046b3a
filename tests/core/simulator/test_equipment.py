from dataclasses import replace

import numpy as np
import pytest

from h2auth_core.simulator.doorbell import Doorbell
from h2auth_core.simulator.loudspeakers import Loudspeaker
from h2auth_core.simulator.signals import RATE_HZ, white

TIMES_S = np.arange(2 * RATE_HZ) / RATE_HZ
SPEAKER = Loudspeaker(bass_hz=400, resonances=(), drive=0.01, equalised=False, delay_s=0)


def tones(*pitches_hz):
    return sum(np.sin(2 * np.pi * hz * TIMES_S) for hz in pitches_hz)


def difference_db(sound, hz, reference_hz):
    spectrum = np.abs(np.fft.rfft(sound))
    return 20 * np.log10(spectrum[2 * hz] / spectrum[2 * reference_hz])


def test_a_doorbell_cuts_the_bass():
    heard = Doorbell(high_pass_hz=400).hear(np.random.default_rng(0), tones(100, 2000))

    assert difference_db(heard, 100, 2000) == pytest.approx(-24, abs=0.5)


def test_noise_suppression_fades_a_steady_tone_and_keeps_a_brief_one():
    sound = tones(1000) + tones(2000) * (TIMES_S < 0.4)
    plain, suppressed = (
        Doorbell(suppressor=suppressor).hear(np.random.default_rng(0), sound)
        for suppressor in ("none", "subtraction")
    )

    change_db = difference_db(suppressed, 1000, 2000) - difference_db(plain, 1000, 2000)
    assert change_db == pytest.approx(-20, abs=1.5)


@pytest.mark.parametrize("suppressor", ["webrtc", "speex"])
def test_real_suppressors_fade_steady_noise_around_a_brief_sound(suppressor):
    rng = np.random.default_rng(0)
    burst = abs(TIMES_S - 1.6) < 0.1
    sound = white(rng, len(TIMES_S)) + 3 * tones(*range(400, 2000, 200)) * burst

    plain, suppressed = (
        heard[burst].std() / heard[abs(TIMES_S - 1) < 0.3].std()
        for heard in (Doorbell(suppressor=name).hear(rng, sound) for name in ("none", suppressor))
    )

    assert 20 * np.log10(suppressed / plain) > 6


def test_a_clock_error_shifts_the_pitch():
    heard = Doorbell(clock_ppm=-250).hear(np.random.default_rng(0), tones(2000))

    assert np.abs(np.fft.rfft(heard)).argmax() / 2 == 2000.5


def test_lost_packets_arrive_as_zeros_in_place():
    received = Doorbell(lost_share=0.2).send(np.random.default_rng(0), tones(997) + 2)

    assert received.duration_s == 2
    assert np.mean(received.samples == 0) == pytest.approx(0.2, abs=0.1)


def test_equalising_restores_a_loudspeakers_bass():
    plain, equalised = (
        replace(SPEAKER, equalised=on).play(tones(250, 2000)) for on in (False, True)
    )

    assert difference_db(plain, 250, 2000) < -8
    assert difference_db(equalised, 250, 2000) == pytest.approx(0, abs=0.5)


def test_a_driven_loudspeaker_adds_harmonics():
    gentle, driven = (replace(SPEAKER, drive=drive).play(tones(700)) for drive in (0.01, 0.5))

    assert difference_db(gentle, 2100, 700) < -60
    assert difference_db(driven, 2100, 700) > -35
