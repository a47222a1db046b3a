import numpy as np
import pytest

from h2auth_core import Recording
from h2auth_core.checks.beacon import beacon_sound, hear_beacon
from h2auth_core.errors import H2AuthError
from h2auth_core.simulator import Take, render
from h2auth_core.simulator.beacon import Listener, Playback, wideband
from h2auth_core.simulator.beacon_air import Route, Weather
from h2auth_core.simulator.trajectory import Trajectory
from h2auth_core.simulator.yard import Yard

CODE = b"d" * 16
PLAYED = [(0.4, beacon_sound(CODE))]
SILENCE = Recording(np.zeros(32_000), 16_000)


@pytest.fixture(scope="module")
def take():
    return render("genuine", seed=0, live=True)


def band_db(recording, listener):
    """Return the level from 16 to 20 kHz in dB SPL."""
    count = len(recording.samples)
    hz = np.fft.rfftfreq(count, 1 / recording.rate_hz)
    power = 2 * np.abs(np.fft.rfft(recording.samples) / count) ** 2
    full_scale_db = listener.track_db + listener.headroom_db
    return 10 * np.log10(power[(hz >= 16_000) & (hz <= 20_000)].sum()) + full_scale_db


def test_the_beacon_takes_the_time_of_the_true_distance(take):
    up, own = (hear_beacon(wideband(take, s, 0, 1.5, PLAYED), CODE) for s in ("drone", "verifier"))
    assert 343 * (up.arrival_s - own.arrival_s) == pytest.approx(take.distance_m, abs=0.25)


@pytest.mark.parametrize("scene", ["impostor", "relay"])
def test_a_drone_that_is_elsewhere_hears_no_beacon(scene):
    elsewhere = render(scene, seed=0, duration_s=1.5, live=True)
    assert hear_beacon(wideband(elsewhere, "verifier", 0, 1.5, PLAYED), CODE)
    assert hear_beacon(wideband(elsewhere, "drone", 0, 1.5, PLAYED), CODE) is None


@pytest.mark.parametrize("side", ["drone", "verifier"])
def test_windows_join_without_a_seam(take, side):
    parts = [wideband(take, side, 0.125 * index, 0.125, PLAYED).samples for index in range(16)]
    whole = wideband(take, side, 0, 2, PLAYED).samples
    np.testing.assert_allclose(np.concatenate(parts), whole, atol=1e-4)


def test_a_saved_take_keeps_its_distance(take, tmp_path):
    take.save(tmp_path)
    assert Take.load(tmp_path).distance_m == take.distance_m


@pytest.mark.parametrize(("side", "start_s"), [("door", 0), ("drone", -1), ("drone", 99)])
def test_a_window_that_does_not_exist_is_an_error(take, side, start_s):
    with pytest.raises(H2AuthError, match=r"side|take lasts"):
        wideband(take, side, start_s, 1, [])


def test_the_rotors_have_the_stated_level_in_the_band():
    listener = Listener(track_db=100, band_share_db=-30)
    assert band_db(listener.hear(SILENCE, 0, 2, [])[0], listener) == pytest.approx(70, abs=0.2)


def test_the_beacon_spreads_and_is_absorbed():
    listener = Listener(band_share_db=-100)
    sent = Playback(0, PLAYED[0][1], Route(Yard(np.zeros(3)), Trajectory.at((0, 0, -10))), 90)
    absorbed_db = 10 * Weather().absorption_db_m(np.array(18_000.0))
    level_db = band_db(listener.hear(SILENCE, 0.03, 0.8, [sent])[0], listener)
    assert level_db == pytest.approx(90 - 20 - absorbed_db, abs=0.5)


def test_absorption_agrees_with_the_standard():
    loss_db_km = 1000 * Weather(20, 0.7).absorption_db_m(np.array([1000, 3981, 7943.0]))
    assert loss_db_km == pytest.approx([5.0, 22.9, 76.6], rel=0.01)
