from dataclasses import replace

import numpy as np
import pytest

from h2auth_core import Outcome, Policy, Reason, judge
from h2auth_core.checks import liveness
from h2auth_core.simulator.conditions import Conditions
from h2auth_core.simulator.doorbell import Doorbell
from h2auth_core.simulator.scenes import perform
from h2auth_core.simulator.trajectory import FLIGHTS, Trajectory


def on_a_porch(scene, seed, vary):
    rng = np.random.default_rng(seed)
    return perform(scene, vary(Conditions.ordinary(rng)), rng, duration_s=3)


def standing(porch):
    return replace(porch, relay=replace(porch.relay, sway_m_s=0))


def verdict_on(scene, **options):
    return judge(scene.drone, scene.verifier, report=scene.whole_report, **options)


@pytest.mark.parametrize("scene", ["relay", "relay-clip-on"])
def test_a_loudspeaker_on_the_porch_matches_but_is_refused_and_usually_named(scene):
    verdicts = [verdict_on(on_a_porch(scene, seed, standing)) for seed in range(8)]

    assert all(each.checks["match"].passed and not each.accepted for each in verdicts)
    named = [(each.outcome, each.reason) for each in verdicts]
    assert named.count((Outcome.REJECTED, Reason.LOUDSPEAKER)) >= 7


def test_a_relay_is_refused_without_a_report_too(take):
    assert judge(take("relay").drone, take("relay").verifier).checks["liveness"].passed is False


def test_a_radio_does_not_hide_a_relay():
    scene = on_a_porch("relay", 0, lambda porch: replace(standing(porch), radio_on=True))

    assert verdict_on(scene).checks["liveness"].passed is False


def test_before_the_last_attempt_a_loudspeaker_is_a_retry(take):
    verdict = verdict_on(take("relay"), policy=Policy(final=False))

    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.LOUDSPEAKER)


def test_doubt_asks_for_a_longer_attempt_and_accuses_nobody(take, monkeypatch):
    score = verdict_on(take()).checks["liveness"].score
    monkeypatch.setattr(liveness, "EARLY_THRESHOLD", score + 1)

    assert verdict_on(take(), policy=Policy(final=False)).reason is Reason.UNCLEAR
    assert verdict_on(take()).accepted


@pytest.mark.parametrize("seed", range(4))
def test_music_on_the_porch_refuses_nobody(take, seed):
    assert verdict_on(take("porch-music", seed)).accepted


@pytest.mark.parametrize("seed", range(3))
def test_a_doorbell_without_bass_is_no_loudspeaker(seed):
    thin = Doorbell(high_pass_hz=500, high_pass_order=4, codec="mulaw")

    scene = on_a_porch("genuine", seed, lambda porch: replace(porch, doorbell=thin))

    assert verdict_on(scene).checks["liveness"].passed


@pytest.mark.parametrize("seed", range(3))
def test_a_drone_on_a_stand_passes_unless_it_claims_to_fly(seed):
    scene = on_a_porch(
        "genuine", seed, lambda at: replace(at, trajectory=Trajectory.at((0, 0, -5)))
    )

    plain = judge(scene.drone, scene.verifier).checks["liveness"]

    assert plain.passed
    assert verdict_on(scene).checks["liveness"].score < plain.score


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("flight", ["approach", "crossing"])
def test_a_drone_on_its_way_passes(flight, seed):
    def flying(porch):
        trajectory = FLIGHTS[flight](np.random.default_rng(seed), porch.trajectory.hold_m)
        return replace(porch, trajectory=trajectory)

    assert verdict_on(on_a_porch("genuine", seed, flying)).accepted
