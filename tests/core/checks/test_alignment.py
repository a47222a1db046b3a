import numpy as np

from h2auth_core.checks.alignment import Aligned
from h2auth_core.checks.search import search
from h2auth_core.checks.sound import HOP, RATE_HZ, Sound
from h2auth_core.simulator.signals import RATE_HZ as SIMULATOR_RATE_HZ
from h2auth_core.simulator.signals import delayed


def test_the_delay_of_a_swaying_source_is_recovered_to_half_a_sample():
    rng = np.random.default_rng(0)
    source, other = rng.normal(size=(2, 3 * RATE_HZ))
    sway_samples = 4 * np.sin(2 * np.pi * 0.4 * np.arange(len(source)) / RATE_HZ)
    heard = delayed(source, (800 + sway_samples) / SIMULATOR_RATE_HZ) + other

    sounds = Sound(source), Sound(heard)
    pair = Aligned.at(*sounds, search(*sounds, slack_s=0.5))

    error = pair.delay_s * RATE_HZ - sway_samples[800::HOP][: len(pair.delay_s)]
    assert np.std(error) < 0.5
