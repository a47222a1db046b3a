import subprocess
import sys

import numpy as np
import pytest

from h2auth_core import Recording, UnusableAudioError, detect_drone
from h2auth_core.lab.heard.household import (
    chord,
    engine,
    hum,
    insects,
    vacuum_cleaner,
    washing_machine,
)
from h2auth_core.simulator.doorbell import through_codec
from h2auth_core.simulator.signals import RATE_HZ, recorded, white
from h2auth_core.simulator.sources import ANY_SIZE_HZ, LARGE_HZ, Airframe
from h2auth_core.simulator.street import street
from h2auth_core.witnesses.heard.detector import QUIET_SECONDS, SECONDS, Presence


def rotors(seed, seconds=5, size=ANY_SIZE_HZ):
    rng = np.random.default_rng(seed)
    return Airframe.draw(rng, size).fly(rng, seconds * RATE_HZ, 1)[0].far


@pytest.mark.parametrize("seed", range(3))
def test_rotors_are_heard_at_any_level_and_through_g711(seed):
    sound = recorded(rotors(seed))
    faint = Recording(sound.samples * 1e-3, RATE_HZ)

    assert detect_drone(through_codec(sound, "mulaw")) > 0.5
    assert detect_drone(faint) == pytest.approx(detect_drone(sound), abs=1e-3)


def test_large_drones_are_heard():
    heard = [detect_drone(recorded(rotors(seed, size=LARGE_HZ))) > 0.5 for seed in range(10)]

    assert sum(heard) >= 8


@pytest.mark.parametrize(
    "make", [street, hum, engine, chord, white, insects, vacuum_cleaner, washing_machine]
)
def test_other_sound_is_no_drone(make):
    rng = np.random.default_rng(7)
    sound = make(rng, 5 * RATE_HZ) + 0.1 * white(rng, 5 * RATE_HZ)

    assert detect_drone(recorded(sound)) < 0.5


@pytest.mark.parametrize(
    "samples", [np.zeros(8000), np.ones(8000), np.eye(1, 8000, 4000)[0] * 1e30]
)
def test_silence_and_a_click_are_no_drone(samples):
    assert detect_drone(Recording(samples, 8000)) < 0.5


def test_a_drone_that_passes_in_a_long_recording_is_found():
    sound = 0.1 * white(np.random.default_rng(0), 40 * RATE_HZ)
    sound[20 * RATE_HZ : 26 * RATE_HZ] += rotors(0, 6)

    assert detect_drone(recorded(sound)) > 0.5


def test_less_than_a_second_is_refused():
    with pytest.raises(UnusableAudioError, match="shorter than 1 s"):
        detect_drone(Recording(np.ones(7999), 8000))


def states(scores):
    presence = Presence()
    return [presence.add(score) or presence.drone for score in scores]


def test_a_score_that_keeps_a_drone_present_does_not_announce_one():
    assert not any(states([-0.5] * 30))
    assert all(states([3] * SECONDS + [-0.5] * 30)[SECONDS - 1 :])


def test_one_odd_second_is_no_drone_and_a_lull_is_no_departure():
    assert not any(states([8] + [-5] * 6 + [8] + [-5] * 6))
    assert states([1] * SECONDS + [-20] * QUIET_SECONDS)[-2:] == [True, False]


def test_the_judge_imports_no_witness_and_the_ear_no_picture():
    program = """
import sys
from h2auth_core import judge
import h2auth_core.visit.door
print([name for name in sys.modules if "witnesses." in name])
from h2auth_core import detect_drone
print([name for name in sys.modules if ".seen" in name or name in ("scipy", "sklearn")])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n[]\n"
