import numpy as np
import pytest

from h2auth_core.simulator.signals import RATE_HZ, white
from h2auth_core.simulator.trajectory import FLIGHTS, STEP, Trajectory, draw_hold
from h2auth_core.simulator.yard import YARD_KINDS, Surface, Yard

MAX_SPEED_M_S = 2.0
MICROPHONE_M = np.array([0, 0, -1.5])


def arrivals_m(yard, sounds, place_m, count, span_m=0):
    """Return the lengths of the strongest ways that the first of some sounds takes."""
    heard = yard.carry(np.random.default_rng(1), sounds, Trajectory.at(place_m), span_m)
    sent = np.atleast_2d(sounds)[0]
    response = np.abs(np.fft.irfft(np.fft.rfft(heard) * np.fft.rfft(sent).conj()))[:2000]
    peaks = response * (response > np.roll(response, 1)) * (response >= np.roll(response, -1))
    return np.sort(np.argsort(peaks)[-count:]) * 343 / RATE_HZ


def test_the_ground_and_a_wall_are_mirrors():
    wall = Surface(np.array([1.0, 0, 0]), 2.0, 0.9)
    yard = Yard(MICROPHONE_M, (Surface.ground(0.9), wall))

    found_m = arrivals_m(yard, white(np.random.default_rng(0), RATE_HZ), (0, 0, -6.5), 4)

    assert found_m == pytest.approx([5, np.hypot(4, 5), 8, np.hypot(4, 8)], abs=0.03)


def test_each_rotor_has_a_way_of_its_own():
    sound = white(np.random.default_rng(0), RATE_HZ)

    first_m, second_m = (
        arrivals_m(Yard(MICROPHONE_M), np.outer(gains, sound), (10, 0, -1.5), 1, span_m=2)
        for gains in ((1, 1e-4), (1e-4, 1))
    )

    assert (first_m + second_m) / 2 == pytest.approx(10, abs=0.06)
    assert abs(first_m - second_m) > 0.5


def test_a_descent_raises_the_pitch():
    tone = np.sin(2 * np.pi * 3430 * np.arange(RATE_HZ) / RATE_HZ)
    down_m = np.outer(2 * np.arange(200) * STEP / RATE_HZ - 10, [0, 0, 1])

    heard = Yard(MICROPHONE_M).carry(np.random.default_rng(0), tone, Trajectory(down_m))

    assert np.abs(np.fft.rfft(heard)).argmax() == pytest.approx(3450, abs=1)


@pytest.mark.parametrize("flight", ["approach", "crossing"])
def test_flights_come_close_to_the_top_speed_and_their_plans_keep_under_it(flight):
    rng = np.random.default_rng(0)
    paths_m = [FLIGHTS[flight](rng, draw_hold(rng)).points_m for _ in range(50)]

    top_m_s = np.linalg.norm(np.diff(paths_m, axis=1), axis=2).max() * RATE_HZ / STEP

    assert 0.85 * MAX_SPEED_M_S < top_m_s < MAX_SPEED_M_S


@pytest.mark.parametrize("kind", YARD_KINDS)
def test_no_echo_comes_before_the_direct_sound(kind):
    rng = np.random.default_rng(0)
    for _ in range(30):
        yard, hold_m = Yard.draw(rng, kind), np.array([0, 0, -5.0])

        direct_m, *echoes_m = (ray.length_m(hold_m) for ray in (*yard.images(), *yard.scatterers))

        assert direct_m <= min(echoes_m)
