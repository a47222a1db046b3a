from dataclasses import replace

import numpy as np
import pytest

from h2auth_core import Outcome, Reason, RotorSpeeds, judge
from h2auth_core.checks.policy import live_policy


def judged_with(scene, blade_pass_hz, rate_hz=50.0):
    speeds = RotorSpeeds(np.asarray(blade_pass_hz, np.float32), rate_hz)
    report = replace(scene.whole_report, rotor_speeds=speeds)
    policy = live_policy(1, rotor_telemetry=True)
    return judge(scene.drone, scene.verifier, report=report, policy=policy)


def true_speeds(scene):
    return scene.whole_report.rotor_speeds.blade_pass_hz


@pytest.mark.parametrize("seed", range(4))
def test_the_speeds_of_another_flight_are_refused(take, seed):
    whole = take("genuine", seed, duration_s=10, live=True)
    scene = replace(whole, drone=whole.drone.cut(0, 3), verifier=whole.verifier.cut(0, 3))

    verdict = judged_with(scene, whole.report(6, 3).rotor_speeds.blade_pass_hz)

    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.WRONG_MOTION)


def test_ten_readings_a_second_are_enough(take):
    assert judged_with(take(), true_speeds(take())[:, ::5], rate_hz=10).accepted


def test_a_rotor_at_rest_is_ignored(take):
    speeds = true_speeds(take())

    assert judged_with(take(), np.vstack([speeds, 0 * speeds[:1]])).accepted


def test_a_steady_hover_proves_nothing(take):
    speeds = true_speeds(take())

    verdict = judged_with(take(), np.ones_like(speeds) * speeds.mean(axis=1, keepdims=True))

    assert verdict.checks["motion"].passed is None
    assert not verdict.accepted


def test_readings_that_stop_halfway_prove_nothing(take):
    assert judged_with(take(), true_speeds(take())[:, :75]).checks["motion"].passed is None


@pytest.mark.parametrize("rate_hz", [5e-324, 4.0, 50.0, 1e308])
@pytest.mark.parametrize("shape", [(1, 0), (1, 1), (1, 2000), (16, 2000)])
@pytest.mark.parametrize(
    ("low", "high"), [(-3e38, 3e38), (0, 0), (30, 1500), (30, 32), (1400, 1500)]
)
def test_any_finite_report_gets_a_verdict(take, rate_hz, shape, low, high):
    speeds = np.random.default_rng(0).uniform(low, high, shape)

    assert not judged_with(take(duration_s=1.5), speeds, rate_hz).accepted
