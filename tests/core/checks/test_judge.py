from dataclasses import replace

import numpy as np
import pytest

from h2auth_core import CheckResult, H2AuthError, Outcome, Policy, Reason, Recording, judge
from h2auth_core.checks.judge import CHECKS, Check, examine
from h2auth_core.checks.policy import ATTEMPTS, MAX_LATENCY_S, live_policy
from h2auth_core.checks.verdict import Finding


def home_attempt(whole, attempt, latency_s, *, report=True):
    """Judge the cuts that a visit's attempt would make of two tracks on one clock."""
    plan = ATTEMPTS[attempt]
    return judge(
        whole.drone.cut(MAX_LATENCY_S, plan.duration_s),
        whole.verifier.cut(MAX_LATENCY_S - latency_s, plan.duration_s + plan.allowance_s),
        report=whole.report(MAX_LATENCY_S, plan.duration_s) if report else None,
        policy=live_policy(attempt, rotor_telemetry=True),
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_genuine_drone_passes_every_check_that_applies(take, seed):
    scene = take("genuine", seed)

    verdict = judge(scene.drone, scene.verifier, report=scene.whole_report)

    assert (verdict.accepted, verdict.reason) == (True, Reason.VERIFIED)
    assert {name for name, check in verdict.checks.items() if check.passed} == {
        "match",
        "rotors",
        "liveness",
        "level",
        "motion",
    }


@pytest.mark.parametrize("seed", range(6))
def test_a_look_alike_at_the_door_does_not_match(take, seed):
    scene = take("impostor", seed)

    verdict = judge(scene.drone, scene.verifier)

    assert not verdict.accepted
    assert verdict.checks["match"].margin < 0


def test_without_a_report_its_checks_are_not_assessed(take):
    verdict = judge(take().drone, take().verifier)

    assert verdict.accepted
    assert (verdict.checks["level"].passed, verdict.checks["motion"].passed) == (None, None)


def test_either_recording_may_be_the_longer(take):
    whole = take(duration_s=10, live=True)

    short_drone = examine(whole.drone.cut(6, 3), whole.verifier)
    short_verifier = examine(whole.drone, whole.verifier.cut(6, 3), report=whole.whole_report)

    assert short_drone.verdict.accepted
    assert short_drone.search.lag_s == pytest.approx(6, abs=0.05)
    assert short_verifier.verdict.checks["motion"].passed
    assert short_verifier.search.lag_s == pytest.approx(-6, abs=0.05)


@pytest.mark.parametrize("start_s", [0, 9.1, 17])
def test_a_wide_search_follows_the_same_delay_as_a_narrow_one(take, start_s):
    whole = take(duration_s=20, live=True)
    drone = whole.drone.cut(start_s, 3)

    wide, narrow = (
        examine(drone, each) for each in (whole.verifier, whole.verifier.cut(start_s, 3))
    )

    assert wide.pair.lag_s == pytest.approx(start_s + narrow.pair.lag_s, abs=3e-4)
    assert np.ptp(wide.pair.delay_s[10:170] - narrow.pair.delay_s[10:170]) < 1e-4


def test_long_recordings_are_judged_on_their_middle_with_the_matching_readings(take):
    whole = take(duration_s=10, live=True)

    examination = examine(whole.drone, whole.verifier, report=whole.whole_report)

    assert examination.verdict.checks["motion"].passed
    assert len(examination.pair.drone.samples) <= 8 * 8000


def test_a_lag_beyond_the_slack_is_another_moment(take):
    whole = take(duration_s=10, live=True)
    drone, verifier = whole.drone.cut(0, 4), whole.verifier.cut(1, 4)

    assert judge(drone, verifier).reason is Reason.NO_MATCH
    assert judge(drone, verifier, policy=Policy(slack_s=1.5)).accepted


@pytest.mark.parametrize("scale", [1e-30, -1, 1e30])
def test_level_and_polarity_do_not_matter(take, scale):
    scene = take()
    scaled = Recording(scene.verifier.samples * scale, scene.verifier.rate_hz)

    assert judge(scene.drone, scaled).score == pytest.approx(
        judge(scene.drone, scene.verifier).score, rel=0.01
    )


def test_a_prompt_stream_is_accepted_at_the_first_attempt(take):
    assert home_attempt(take(duration_s=10, live=True), 0, latency_s=0.2).accepted


def test_a_late_stream_is_asked_again_and_then_accepted(take):
    whole = take(duration_s=10, live=True)

    assert home_attempt(whole, 0, MAX_LATENCY_S).outcome is Outcome.RETRY
    assert home_attempt(whole, 1, MAX_LATENCY_S).accepted


def test_a_home_that_starts_late_is_asked_again_and_then_accepted(take):
    whole = take(duration_s=10, live=True)

    assert home_attempt(whole, 0, latency_s=-0.9).outcome is Outcome.RETRY
    assert home_attempt(whole, 1, latency_s=-0.9).accepted


def test_a_mismatch_is_final_only_at_the_last_attempt(take):
    whole = take("impostor", duration_s=10, live=True)

    outcomes = [home_attempt(whole, attempt, 0.1).outcome for attempt in range(len(ATTEMPTS))]

    assert outcomes == [Outcome.RETRY, Outcome.RETRY, Outcome.REJECTED]


def test_a_visit_needs_a_report(take):
    verdict = home_attempt(take(duration_s=10, live=True), 1, 0.1, report=False)

    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.NO_REPORT)


@pytest.mark.parametrize(("rotor_telemetry", "accepted"), [(True, False), (False, True)])
def test_rotor_speeds_are_needed_when_the_ticket_promises_them(take, rotor_telemetry, accepted):
    scene = take()
    report = replace(scene.whole_report, rotor_speeds=None)
    policy = live_policy(1, rotor_telemetry=rotor_telemetry)

    assert judge(scene.drone, scene.verifier, report=report, policy=policy).accepted is accepted


@pytest.mark.parametrize("name", ["beacon", "misspelt"])
def test_a_required_check_that_was_not_made_is_never_taken_as_passed(take, name):
    verdict = judge(take().drone, take().verifier, policy=Policy(required=frozenset({name})))

    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.NOT_ASSESSED)


def test_a_policy_that_requires_nothing_still_refuses_a_mismatch(take):
    scene = take("impostor")

    assert not judge(scene.drone, scene.verifier, policy=Policy(required=frozenset())).accepted


@pytest.mark.parametrize("slack_s", [0, 100, np.nan])
def test_a_slack_out_of_range_is_refused(slack_s):
    with pytest.raises(H2AuthError, match="slack"):
        Policy(slack_s=slack_s)


def test_under_a_second_is_too_short_to_tell(take):
    verdict = judge(take().drone.cut(0, 0.9), take().verifier)

    assert (verdict.outcome, verdict.reason) == (Outcome.RETRY, Reason.TOO_SHORT)


def test_a_row_in_the_table_is_all_that_a_new_check_needs(take, monkeypatch):
    refusing = Check(lambda _: Finding(CheckResult(False), Reason.NOT_SEEN), after="match")
    monkeypatch.setitem(CHECKS, "new", refusing)

    genuine, impostor = (
        judge(take(each).drone, take(each).verifier) for each in ("genuine", "impostor")
    )

    assert (genuine.outcome, genuine.reason) == (Outcome.RETRY, Reason.NOT_SEEN)
    assert (impostor.reason, impostor.checks["new"].passed) == (Reason.NO_MATCH, None)
