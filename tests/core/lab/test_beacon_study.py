import numpy as np
import pytest

from h2auth_core.checks.beacon import DEFAULT_RANGE_M
from h2auth_core.lab.beacon import listening
from h2auth_core.lab.beacon.relays import Tactic, predicted
from h2auth_core.lab.beacon.trials import genuine_visit, relay_delay_s, relayed_attempt
from h2auth_core.lab.sampling import as_advised
from h2auth_core.lab.trials import Setup

SETUP = Setup(None, 1, "test", vary=as_advised)


def test_a_genuine_visit_ends_with_its_distance():
    assert genuine_visit(SETUP, 5, 0)[-1].result.score == pytest.approx(5, abs=0.5)


@pytest.mark.parametrize("tactic", [each for each in Tactic if each is not Tactic.FORESEEING])
def test_a_slow_relay_is_measured_as_too_far(tactic):
    result = relayed_attempt(SETUP, tactic, relay_delay_s(DEFAULT_RANGE_M + 1), 0).result
    assert result.passed is False
    assert result.score > DEFAULT_RANGE_M + 0.9


def test_tones_from_the_future_give_no_distance():
    made = relayed_attempt(SETUP, Tactic.FORESEEING, relay_delay_s(DEFAULT_RANGE_M + 1), 0)
    assert made.result.passed is None


def test_a_fast_relay_passes():
    result = relayed_attempt(SETUP, Tactic.FLAT, relay_delay_s(4), 0).result
    assert result.passed
    assert result.score == pytest.approx(4, abs=0.1)


def test_the_attacker_foresees_a_tone_but_not_noise():
    tone = np.sin(0.1 * np.arange(16_000))
    noise = np.random.default_rng(0).standard_normal(16_000)
    tone_fit, noise_fit = (
        np.corrcoef(predicted(sound, 0.01)[5000:15_000], sound[5160:15_160])[0, 1]
        for sound in (tone, noise)
    )
    assert tone_fit > 0.99
    assert abs(noise_fit) < 0.05


def test_a_further_drone_needs_a_louder_speaker():
    near_db, far_db = (listening.least_level_db(1, distance_m, 0, 0) for distance_m in (3, 12))
    assert far_db - near_db >= 12


def test_a_loud_late_copy_fools_only_a_door_that_it_cannot_overload():
    assert listening.is_delayed_at_the_door(1, 20, 60, 0)
    assert not listening.is_delayed_at_the_door(1, 20, 20, 0)
