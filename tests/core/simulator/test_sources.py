import numpy as np
import pytest

from h2auth_core import Recording, judge
from h2auth_core.simulator.recorded_drone import RecordedDrone
from h2auth_core.simulator.signals import RATE_HZ
from h2auth_core.simulator.sources import Airframe


def test_the_two_microphones_do_not_hear_one_signal():
    rng = np.random.default_rng(0)

    (flight,) = Airframe.draw(rng).fly(rng, 3 * RATE_HZ, 1)

    correlation = np.fft.irfft(np.fft.rfft(flight.near) * np.fft.rfft(flight.far).conj())
    assert np.abs(correlation).max() < 0.8 * np.linalg.norm(flight.near) * np.linalg.norm(
        flight.far
    )


@pytest.mark.parametrize("clip_s", [5, 7, 30])
@pytest.mark.parametrize("seed", range(4))
def test_two_flights_from_one_clip_are_different_moments(clip_s, seed):
    rng = np.random.default_rng(seed)
    drone = RecordedDrone(rng.normal(size=clip_s * RATE_HZ))

    keyed, other = drone.fly(rng, 4 * RATE_HZ, 2)

    near, own_far, other_far = (
        Recording(each, RATE_HZ) for each in (keyed.near, keyed.far, other.far)
    )
    assert judge(near, own_far).score > 100
    assert judge(near, other_far).checks["match"].passed is False
