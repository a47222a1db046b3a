import numpy as np
import pytest

from h2auth_core.lab.figures import equal_error_rate, interval


@pytest.mark.parametrize(("apart", "expected"), [(0, 0.5), (2, 0.1587), (20, 0)])
def test_the_equal_error_rate_of_two_normal_distributions(apart, expected):
    genuine = np.arange(40_000) % 2
    scores = np.random.default_rng(0).normal(apart * genuine)

    assert equal_error_rate(scores, genuine) == pytest.approx(expected, abs=0.005)


def test_no_errors_still_leave_room_for_some():
    assert interval([False] * 1000, ["one"] * 1000) == pytest.approx((0, 0.00368), abs=1e-5)


def test_errors_that_come_from_one_source_widen_the_interval():
    errors = [index < 100 for index in range(1000)]

    _, spread_high = interval(errors, [str(index % 10) for index in range(1000)])
    _, clustered_high = interval(errors, [str(index // 100) for index in range(1000)])

    assert spread_high < 0.13
    assert clustered_high >= 0.29
