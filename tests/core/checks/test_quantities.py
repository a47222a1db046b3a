"""The quantities measure what their names say, on signals whose truth is known."""

import numpy as np
import pytest

from h2auth_core.checks.judge import gather
from h2auth_core.simulator.loudspeakers import Loudspeaker
from h2auth_core.simulator.signals import RATE_HZ, at_level, delayed, recorded, white
from h2auth_core.simulator.sources import Airframe

COUNT = 3 * RATE_HZ
TIMES_S = np.arange(COUNT) / RATE_HZ


def hiss(seed):
    return white(np.random.default_rng(seed), COUNT)


def rotors(seed):
    rng = np.random.default_rng(seed)
    return Airframe.draw(rng, (200, 300)).fly(rng, COUNT, 1)[0].far


def measured(drone, door):
    return gather(recorded(drone), recorded(door + 0.2 * hiss(9))).quantities


@pytest.mark.parametrize("speed_m_s", [0.3, 1, -2])
def test_speed_is_that_along_the_line_of_sight(speed_m_s):
    found = measured(hiss(0), delayed(hiss(0), 0.05 + speed_m_s / 343 * TIMES_S))

    assert np.exp(found["speed"]) == pytest.approx(abs(speed_m_s), rel=0.03)


def test_a_sway_of_a_centimetre_bends_the_delay_and_a_clock_error_does_not():
    sway_m = 0.01 * np.sin(np.pi * TIMES_S)
    swaying, drifting = (
        measured(hiss(0), delayed(hiss(0), delay_s)) for delay_s in (sway_m / 343, 2e-4 * TIMES_S)
    )

    assert np.exp(swaying["bend"]) == pytest.approx(np.std(sway_m), rel=0.25)
    assert np.exp(drifting["bend"]) < 0.003
    assert abs(drifting["gain_from_following"]) < 0.2


def test_only_an_echo_that_keeps_its_delay_is_fixed():
    fixed, sliding = (
        measured(hiss(0), hiss(0) + 0.5 * delayed(hiss(0), 0.01 + slide * TIMES_S))
        for slide in (0, 5e-4)
    )

    # Whitening keeps only the phase, which holds half of an echo's amplitude.
    assert np.sinh(fixed["fixed_late_echoes"]) / 10 == pytest.approx(0.25**2, rel=0.25)
    assert np.sinh(sliding["fixed_late_echoes"]) / 10 < 0.01


def test_a_small_loudspeaker_lacks_bass():
    small = Loudspeaker(bass_hz=600, resonances=(), drive=0.01, equalised=False, delay_s=0)

    gain = measured(hiss(0), 10 * small.play(hiss(0)))["bass_gain"]

    assert 10 * np.log10(np.exp(gain)) == pytest.approx(-20, abs=2.5)


def test_shared_noise_has_no_lasting_tones():
    noise, drone = (
        measured(each, each)["lasting_tones_over_chance"] for each in (hiss(0), rotors(0))
    )

    assert abs(noise) < 5
    assert drone > 25


def test_a_look_alike_leaves_the_doors_tones_unshared():
    alone, under = (measured(rotors(0), at_level(rotors(0)) + gain * rotors(1)) for gain in (0, 3))

    assert alone["coherence_of_door_tones"] > 2 * under["coherence_of_door_tones"]
    assert under["tones_only_at_door"] > alone["tones_only_at_door"] + 2
