from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from h2auth_core.checks.alignment import Aligned
from h2auth_core.checks.beacon import (
    DEFAULT_RANGE_M,
    BeaconHeard,
    beacon_sound,
    hear_beacon,
    within_range,
)
from h2auth_core.checks.judge import judge
from h2auth_core.checks.policy import Policy, live_policy
from h2auth_core.checks.report import Report
from h2auth_core.checks.sound import RATE_HZ, Sound
from h2auth_core.checks.verdict import Outcome, Reason
from h2auth_core.errors import H2AuthError
from h2auth_core.simulator import render
from h2auth_core.simulator.beacon import wideband

CODE = b"c" * 16


@cache
def attempt(seed=0, verifier_start_s=0.3):
    take = render("genuine", seed=seed, live=True)
    played = [(0.5, beacon_sound(CODE))]
    drone = wideband(take, "drone", 0.2, 1.5, played)
    return take, drone, wideband(take, "verifier", verifier_start_s, 1.8, played)


def verdict(recorded, *, range_m=DEFAULT_RANGE_M, number=0, at_drone=None, at_door=None):
    """Judge an attempt, after changing what either side heard with a function."""
    take, drone, verifier = recorded
    up, own = (
        change(hear_beacon(sound, CODE)) if change else hear_beacon(sound, CODE)
        for sound, change in ((drone, at_drone), (verifier, at_door))
    )
    return judge(
        drone.resampled(RATE_HZ),
        verifier.resampled(RATE_HZ),
        report=replace(take.report(0.2, 1.5), beacon=up),
        policy=live_policy(number, rotor_telemetry=False, beacon_range_m=range_m),
        verifier_beacon=own,
    )


def later(by_s):
    return lambda heard: replace(heard, arrival_s=heard.arrival_s + by_s)


@pytest.mark.parametrize(("seed", "verifier_start_s"), [(0, 0.3), (0, 0.0371), (2, 0.45)])
def test_the_distance_is_right_whenever_each_side_started(seed, verifier_start_s):
    recorded = attempt(seed, verifier_start_s)
    found = verdict(recorded, number=2)
    result = found.checks["beacon"]
    assert found.accepted
    assert result.score == pytest.approx(recorded[0].distance_m, abs=0.25)
    assert result.margin == pytest.approx(DEFAULT_RANGE_M - result.score)


@pytest.mark.parametrize(("number", "outcome"), [(0, Outcome.RETRY), (2, Outcome.REJECTED)])
def test_a_drone_beyond_the_range_is_refused(number, outcome):
    found = verdict(attempt(), range_m=3, number=number)
    assert (found.outcome, found.reason) == (outcome, Reason.TOO_FAR)


def test_a_beacon_that_a_relay_delays_is_too_far():
    assert verdict(attempt(), at_drone=later(0.04)).reason is Reason.TOO_FAR


def test_an_impossible_distance_never_passes():
    found = verdict(attempt(), at_door=later(0.1))
    assert found.reason is Reason.SECOND_BEACON
    assert found.checks["beacon"].margin < 0


@pytest.mark.parametrize("side", ["at_drone", "at_door"])
def test_an_unheard_beacon_means_retry_even_at_the_last_attempt(side):
    found = verdict(attempt(), number=2, **{side: lambda _: None})
    assert (found.outcome, found.reason) == (Outcome.RETRY, Reason.BEACON_UNHEARD)


@pytest.mark.parametrize("side", ["at_drone", "at_door"])
def test_a_second_source_is_refused(side):
    found = verdict(attempt(), **{side: lambda heard: replace(heard, second_source=True)})
    assert found.reason is Reason.SECOND_BEACON


@pytest.mark.parametrize("side", ["at_drone", "at_door"])
@pytest.mark.parametrize("arrival_s", [float("nan"), float("-inf"), 10**400, "soon"])
def test_a_nonsensical_arrival_counts_as_unheard(side, arrival_s):
    found = verdict(attempt(), **{side: lambda _: BeaconHeard(arrival_s)})
    assert found.reason is Reason.BEACON_UNHEARD


def test_without_a_range_the_beacon_is_not_assessed():
    found = verdict(attempt(), range_m=None, at_drone=later(1))
    assert found.accepted
    assert found.checks["beacon"].passed is None


@pytest.mark.parametrize("range_m", [0, -1, 51, float("nan")])
def test_a_senseless_range_is_named(range_m):
    with pytest.raises(H2AuthError, match="range"):
        Policy(beacon_range_m=range_m)


def test_a_saved_report_keeps_the_beacon(tmp_path):
    report = Report(99, 99, beacon=BeaconHeard(0.3, True, 12.5))
    report.save(tmp_path / "report.json")
    assert Report.load(tmp_path / "report.json") == report


def with_early_tones(hiss_share):
    """Check a door that gets the drone's hiss 20 ms late, but its loud tones at once."""
    rng = np.random.default_rng(0)
    time_s = np.arange(2 * RATE_HZ) / RATE_HZ
    tones = sum(np.sin(2 * np.pi * hz * time_s) for hz in rng.uniform(100, 3900, 40))
    hiss, own = rng.standard_normal((2, len(time_s)))
    door = tones + hiss_share * np.roll(hiss, 160) + own
    drone, verifier = (Sound(each.astype(np.float32)) for each in (tones + hiss, door))
    still_s = np.zeros(len(drone.spectra))
    pair = Aligned(drone, verifier, 0, 0, still_s, verifier.whitened * drone.whitened.conj())
    return within_range(pair, BeaconHeard(0), BeaconHeard(0), 2)


def test_tones_that_are_played_ahead_do_not_shorten_the_distance():
    result, reason = with_early_tones(0.5)
    assert result.score == pytest.approx(0.02 * 343 / 2, abs=0.1)
    assert (result.passed, reason) == (False, Reason.TOO_FAR)


def test_tones_alone_give_no_distance():
    result, reason = with_early_tones(0)
    assert (result.passed, reason) == (None, Reason.UNCLEAR)
