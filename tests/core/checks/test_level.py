import numpy as np
import pytest

from h2auth_core import Outcome, Reason, Recording, Report, judge
from h2auth_core.checks.level import weighted_level_db


def passes(take, report):
    return judge(take().drone, take().verifier, report=report).checks["level"].passed


@pytest.mark.parametrize(
    ("level_db", "passed"),
    [(99.3, True), (100.7, True), (102.7, False), (1e308, False), (80, None), (np.nan, None)],
)
def test_ambient_sound_passes_and_an_attack_does_not(take, level_db, passed):
    assert passes(take, Report(level_db, expected_level_db=99.3)) is passed


def test_the_limit_moves_with_the_airframe(take):
    assert passes(take, Report(110, expected_level_db=109))
    assert not passes(take, Report(90, expected_level_db=85))


def test_a_dominant_sound_matches_but_is_too_loud(take):
    scene = take("dominant-sound")

    verdict = judge(scene.drone, scene.verifier, report=scene.whole_report)

    assert verdict.checks["match"].passed
    assert (verdict.outcome, verdict.reason) == (Outcome.REJECTED, Reason.TOO_LOUD)


@pytest.mark.parametrize(
    ("excess_db", "outcome", "reason"),
    [(3.3, Outcome.RETRY, Reason.NOISY), (3.5, Outcome.REJECTED, Reason.TOO_LOUD)],
)
def test_only_what_no_street_reaches_is_called_an_attack(take, excess_db, outcome, reason):
    verdict = judge(take().drone, take().verifier, report=Report(99.3 + excess_db, 99.3))

    assert (verdict.outcome, verdict.reason) == (outcome, reason)


@pytest.mark.parametrize("seed", range(3))
def test_95_db_of_street_noise_adds_what_the_paper_says_and_passes(take, seed):
    scene = take("loud-street", seed)

    verdict = judge(scene.drone, scene.verifier, report=scene.whole_report)

    assert scene.whole_report.level_db == pytest.approx(100.67, abs=0.1)
    assert verdict.checks["level"].passed


@pytest.mark.parametrize(("hz", "weight_db"), [(100, -19.1), (1000, 0.0), (4000, 1.0)])
def test_the_weighting_follows_the_standard(hz, weight_db):
    tone = np.sqrt(2) * np.sin(2 * np.pi * hz * np.arange(16_000) / 16_000)

    assert weighted_level_db(Recording(tone, 16_000)) == pytest.approx(weight_db, abs=0.1)
