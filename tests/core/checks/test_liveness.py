from dataclasses import replace

import numpy as np
import pytest

from h2auth_core import Outcome, Policy, Reason, judge
from h2auth_core.checks import liveness
from h2auth_core.checks.judge import examine
from h2auth_core.checks.liveness.path import SoundPath
from h2auth_core.checks.sound import BAND_HZ
from h2auth_core.simulator.conditions import Conditions
from h2auth_core.simulator.devices import Doorbell, recorded
from h2auth_core.simulator.loudspeakers import Loudspeaker
from h2auth_core.simulator.scenes import perform
from h2auth_core.simulator.signals import RATE_HZ, delayed, white


def on_a_porch(scene, seed, vary):
    rng = np.random.default_rng(seed)
    return perform(scene, vary(Conditions.ordinary(rng)), rng, duration_s=3)


def standing(porch):
    return replace(porch, relay=replace(porch.relay, sway_m_s=0))


def verdict_on(scene, **options):
    return judge(scene.drone, scene.verifier, report=scene.whole_report, **options)


def paired(through):
    """Line up a hiss with what some path makes of it."""
    rng = np.random.default_rng(0)
    hiss = white(rng, 3 * RATE_HZ)
    return examine(recorded(hiss), recorded(through(hiss) + 0.2 * white(rng, len(hiss)))).pair


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("scene", ["relay", "relay-clip-on"])
def test_a_loudspeaker_on_the_porch_matches_but_is_rejected(scene, seed):
    verdict = verdict_on(on_a_porch(scene, seed, standing))

    assert verdict.checks["match"].passed
    assert (verdict.outcome, verdict.reason) == (Outcome.REJECTED, Reason.LOUDSPEAKER)


def test_a_relay_is_rejected_without_a_report_too(take):
    assert judge(take("relay").drone, take("relay").verifier).reason is Reason.LOUDSPEAKER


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
    scene = on_a_porch("genuine", seed, lambda at: replace(at, air=replace(at.air, sway_m_s=0)))

    plain = judge(scene.drone, scene.verifier).checks["liveness"]

    assert plain.passed
    assert verdict_on(scene).checks["liveness"].score < plain.score


def test_the_path_shows_a_sway_of_a_centimetre():
    sway_s = 0.01 / 343 * np.sin(2 * np.pi * np.arange(3 * RATE_HZ) / RATE_HZ)

    path = SoundPath.of(paired(lambda hiss: delayed(hiss, sway_s)))

    assert np.std(path.delay_s) == pytest.approx(np.std(sway_s), rel=0.15)


def test_the_path_shows_a_loudspeakers_missing_bass():
    small = Loudspeaker(bass_hz=600, resonances=(), drive=0.01, equalised=False, delay_s=0)

    gain = np.abs(SoundPath.of(paired(small.play)).response)

    low, high = (gain[np.abs(BAND_HZ - hz) < 40].mean() for hz in (300, 2000))
    assert 20 * np.log10(low / high) == pytest.approx(-12.3, abs=1)
