from dataclasses import replace

import numpy as np
import pytest

from h2auth_core import Outcome, Reason, judge
from h2auth_core.checks import rotors
from h2auth_core.lab.speech import babble
from h2auth_core.simulator.conditions import Conditions
from h2auth_core.simulator.music import music
from h2auth_core.simulator.scenes import perform
from h2auth_core.simulator.signals import RATE_HZ, rumble, white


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


SHARED = {
    "music": lambda rng: music(rng, 4 * RATE_HZ),
    "speech": lambda rng: babble(rng, 4 * RATE_HZ),
    "hiss": lambda rng: white(rng, 4 * RATE_HZ),
    "rumble": lambda rng: rumble(rng, 4 * RATE_HZ, 300, 1),
}


@pytest.mark.parametrize("sound", SHARED)
def test_a_shared_sound_that_is_no_rotors_matches_but_is_refused(sound):
    checks = []
    for rng in map(np.random.default_rng, range(10)):
        porch = replace(Conditions.ordinary(rng), programme=SHARED[sound](rng))
        scene = perform("no-rotors", porch, rng, duration_s=3)
        checks.append(judge(scene.drone, scene.verifier).checks)

    assert sum(each["match"].passed for each in checks) >= 3
    assert not any(each["rotors"].passed for each in checks)


def test_a_likely_drone_that_does_not_pass_is_not_accused(take, monkeypatch):
    monkeypatch.setattr(rotors, "SHARING_THRESHOLD", 100)

    assert judge(take().drone, take().verifier).reason is Reason.UNCLEAR


@pytest.mark.parametrize(("motion_score", "gain"), [(None, 0), (-20, 0), (2, 0), (10, 7)])
def test_only_a_clear_motion_adds_to_the_score(take, monkeypatch, motion_score, gain):
    def score():
        return judge(take().drone, take().verifier).checks["rotors"].score

    plain = score()
    monkeypatch.setattr(rotors, "motion_score", lambda _: motion_score)

    assert score() == pytest.approx(plain + gain)
