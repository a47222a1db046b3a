from dataclasses import replace

import numpy as np
import pytest

from h2auth_core import H2AuthError
from h2auth_core.checks.judge import examine
from h2auth_core.simulator import SCENES, Take, render
from h2auth_core.simulator.conditions import Conditions
from h2auth_core.simulator.scenes import perform
from h2auth_core.simulator.trajectory import Trajectory


@pytest.mark.parametrize("scene", SCENES)
def test_a_seed_gives_the_same_sound_each_time(scene):
    first, second, other = (render(scene, seed=seed, duration_s=1) for seed in (1, 1, 2))

    assert first.drone.duration_s == first.verifier.duration_s == 1
    np.testing.assert_array_equal(first.verifier.samples, second.verifier.samples)
    assert not np.allclose(first.verifier.samples, other.verifier.samples)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"scene": "x"}, "choose from genuine"), ({"seed": -1}, "seed"), ({"duration_s": 61}, "60 s")],
)
def test_a_bad_request_is_refused_with_its_cause(options, cause):
    with pytest.raises(H2AuthError, match=cause):
        render(**{"scene": "genuine", "seed": 0} | options)


def test_the_lag_is_the_latency_and_the_time_of_flight():
    rng = np.random.default_rng(0)
    porch = Conditions.ordinary(rng)
    porch = replace(
        porch,
        trajectory=Trajectory.at(porch.yard.microphone_m - [0, 0, 34.3]),
        doorbell=replace(porch.doorbell, latency_s=1.5),
    )

    scene = perform("genuine", porch, rng, duration_s=3, allowance_s=2)

    assert examine(scene.drone, scene.verifier).search.lag_s == pytest.approx(1.6, abs=0.02)


@pytest.mark.parametrize("scene", ["quiet-noise", "quiet-at-drone"])
def test_a_quiet_injection_stays_within_the_level_limit(take, scene):
    report = take(scene).whole_report

    assert 0 < report.level_db - 99.3 < 2.5


def test_the_reported_speeds_are_the_pitch_of_the_sound(take):
    whole = take(duration_s=10, live=True)
    for start_s in (1.0, 4.3, 8.1):
        samples = whole.drone.cut(start_s, 0.1).samples
        speeds_hz = whole.report(start_s, 0.1).rotor_speeds.blade_pass_hz
        spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), whole.drone.rate_hz))
        spectrum[:100] = 0

        assert (
            speeds_hz.min() - 5
            < spectrum[: int(1.4 * speeds_hz.max())].argmax()
            < speeds_hz.max() + 5
        )


def test_a_saved_take_loads_as_it_was(take, tmp_path):
    take().save(tmp_path / "new" / "folder")

    loaded = Take.load(tmp_path / "new" / "folder")

    np.testing.assert_allclose(loaded.drone.samples, take().drone.samples, atol=1e-4)
    before, after = (each.report(1, 1.5) for each in (take(), loaded))
    assert after.level_db == pytest.approx(before.level_db, abs=0.01)
    np.testing.assert_allclose(
        after.rotor_speeds.blade_pass_hz, before.rotor_speeds.blade_pass_hz, atol=0.01
    )
