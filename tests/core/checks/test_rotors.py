from dataclasses import replace

import numpy as np
import pytest

from h2auth_core import CheckResult, Outcome, Reason, judge
from h2auth_core.checks.judge import examine
from h2auth_core.checks.rotors import check_rotors, rotor_features
from h2auth_core.models.network import SHIPPED
from h2auth_core.simulator.conditions import Conditions
from h2auth_core.simulator.scenes import perform


def matching_verdicts(scene):
    verdicts = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        porch = replace(Conditions.ordinary(rng), injection_db=-6)
        attack = perform(scene, porch, rng, duration_s=3)
        verdicts.append(judge(attack.drone, attack.verifier))
    return [verdict for verdict in verdicts if verdict.checks["match"].passed]


@pytest.mark.parametrize(
    ("scene", "reason"),
    [
        ("quiet-noise", Reason.FOREIGN_SOUND),
        ("quiet-at-drone", Reason.FOREIGN_SOUND),
        ("quiet-at-door", Reason.SECOND_DRONE),
    ],
)
def test_an_injected_sound_matches_but_is_refused(scene, reason):
    matched = matching_verdicts(scene)

    assert len(matched) >= 7
    assert {verdict.outcome for verdict in matched} == {Outcome.RETRY}
    assert sum(verdict.reason is reason for verdict in matched) >= 0.7 * len(matched)


def test_a_second_drone_at_the_door_is_usually_named():
    answers = [(verdict.outcome, verdict.reason) for verdict in matching_verdicts("second-drone")]

    assert answers.count((Outcome.RETRY, Reason.SECOND_DRONE)) >= 7


@pytest.mark.parametrize(("motion_score", "gain"), [(None, 0), (-20, 0), (2, 0), (10, 7)])
def test_only_a_clear_motion_adds_to_the_score(take, motion_score, gain):
    examination = examine(take().drone, take().verifier)
    features = rotor_features(examination.pair, examination.search)

    result, _ = check_rotors(features, SHIPPED, CheckResult(None, motion_score))

    assert result.score == pytest.approx(examination.verdict.checks["rotors"].score + gain)
