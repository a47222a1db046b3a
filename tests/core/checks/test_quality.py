"""Bad audio is accepted or asked for again. It is never taken for an attack."""

from dataclasses import replace

import numpy as np
import pytest

from h2auth_core import Outcome, Reason, Recording, judge
from h2auth_core.simulator.conditions import Conditions
from h2auth_core.simulator.doorbell import CODECS
from h2auth_core.simulator.downwash import FLOW_KINDS
from h2auth_core.simulator.scenes import perform


def genuine_verdict(seed, doorbell=None, downwash=None):
    rng = np.random.default_rng(seed)
    porch = Conditions.ordinary(rng)
    porch = replace(
        porch,
        doorbell=replace(porch.doorbell, **doorbell or {}),
        downwash=replace(porch.downwash, **downwash or {}),
    )
    scene = perform("genuine", porch, rng, duration_s=3)
    return judge(scene.drone, scene.verifier, report=scene.whole_report)


@pytest.mark.parametrize("codec", CODECS)
def test_every_doorbell_codec_is_accepted(codec):
    assert genuine_verdict(1, doorbell={"codec": codec}).accepted


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "flaw",
    [
        {"suppressor": "subtraction"},
        {"suppressor": "webrtc"},
        {"suppressor": "speex"},
        {"pumping_db": 6},
        {"clipped_share": 0.3},
        {"lost_share": 0.05},
    ],
    ids=str,
)
def test_a_doorbells_processing_is_tolerated(flaw, seed):
    assert genuine_verdict(seed, doorbell=flaw).accepted


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("gust_db", [5, 15, 30])
def test_gusts_are_tolerated_or_named(gust_db, seed):
    verdict = genuine_verdict(seed, downwash={"gust_db": gust_db})

    assert verdict.accepted or (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.WIND)


@pytest.mark.parametrize("kind", FLOW_KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_flow_noise_is_tolerated(kind, seed):
    assert genuine_verdict(seed, downwash={"kind": kind, "flow_db": 10}).accepted


def test_a_storm_is_called_wind_although_it_is_too_loud():
    verdict = genuine_verdict(1, downwash={"gust_db": 40})

    assert verdict.checks["level"].passed is False
    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.WIND)


def test_losing_half_the_packets_is_poor_audio():
    verdict = genuine_verdict(1, doorbell={"lost_share": 0.5})

    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.POOR_AUDIO)


def test_a_microphone_that_only_hisses_is_poor_audio(take):
    hiss = Recording(np.random.default_rng(0).normal(size=24_000), 8000)

    verdict = judge(take().drone, hiss)

    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.POOR_AUDIO)


@pytest.mark.parametrize("value", [0.0, 0.25])
@pytest.mark.parametrize("side", [0, 1])
def test_a_dead_microphone_is_silence(take, side, value):
    sides = [take().drone, take().verifier]
    sides[side] = Recording(np.full(48_000, value), 16_000)

    verdict = judge(*sides)

    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.SILENCE)


def test_two_slow_drifts_without_any_sound_do_not_match():
    times_s = np.arange(24_000) / 8000

    verdict = judge(
        Recording(np.sin(6 * np.pi * times_s), 8000), Recording((times_s + 1) % 3, 8000)
    )

    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.POOR_AUDIO)
