"""A door's four promises, under loss, duplication, reordering, delay, deadlines and crashes."""

from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.trial import FAULTS, Plan, Trial
from tests.support.virtual_time import virtual_time

# Either side of each deadline: the lease's margin, the handshake, a step and the verdicts' life.
SECONDS = st.sampled_from([0.01, 0.3, 1.5, 4.9, 5.1, 14, 16, 24, 26, 29, 31, 70])
MOSTLY_QUICK = st.one_of(st.just(0.05), st.just(0.5), st.floats(0.01, 3), SECONDS)
PLANS = st.builds(
    Plan,
    faults=st.dictionaries(
        st.integers(0, 70), st.tuples(st.sampled_from(FAULTS), SECONDS), max_size=4
    ),
    copies=st.dictionaries(st.integers(0, 40), st.lists(MOSTLY_QUICK, max_size=3), max_size=20),
    verdicts=st.lists(st.sampled_from(["accepted", "accepted", "retry", "rejected"]), max_size=5),
    judge_s=MOSTLY_QUICK,
    disk_s=st.sampled_from([0.01, 0.01, 2, 6]),
    open_s=st.sampled_from([0.5, 0.5, 0.5, 15, 29, None]),
    close_s=st.sampled_from([0.5, 0.5, 45, None]),
    hand_over_s=st.sampled_from([0, 4, 20, 175]),
    winch_s=st.sampled_from([0.1, 4, 30]),
)
CLOCK_S = 1e-3


@virtual_time
async def hold_to_promises(plan, seen):
    trial = Trial(plan)
    steps = await trial.run()
    story = [what for what, _ in trial.history]
    seen.update({*story, *trial.reasons}, steps=steps)

    assert trial.opened <= 1, "a delivery opened the box twice"
    assert story.count("line_in") <= trial.opened, "a parcel fell on a shut box"
    if not trial.opened:
        return
    before, after = story[: story.index("open_box")], story[story.index("open_box") :]
    verdicts = [what for what in before if what.startswith(("home_", "drone_"))]
    assert verdicts[-2:] == ["home_accepted", "drone_accepted"], "it opened without both verdicts"

    if "line_in" in story:
        (ended_at,) = trial.times("line_clear") + trial.times("winch_stopped")
        lease_end = trial.stored_lease_end or 0
        assert ended_at <= lease_end + CLOCK_S, "the winch ran outside a stored lease"
        may_close_at = min([lease_end, *trial.times("line_clear")])
        assert min(trial.times("close_box"), default=lease_end) >= may_close_at - CLOCK_S, (
            "it closed inside a lease, before the line was clear"
        )

    assert "close_box" in after, "the box was never told to close"
    if plan.close_s is None:
        assert (trial.last_status, "box_did_not_close" in trial.reasons) == ("not_closed", True)
    else:
        assert trial.last_status == "idle"


def test_the_promises_hold_under_any_mix_of_faults():
    seen = Counter()

    @settings(
        max_examples=300,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(PLANS)
    def hold(plan):
        hold_to_promises(plan, seen)

    hold()

    # Promises about an open box mean nothing unless many trials get that far.
    assert seen["line_in"] > 30
    assert {"delivered", "lease_expired", "box_did_not_open", "box_did_not_close"} <= seen.keys()


def steps_of_a_clean_visit():
    hold_to_promises(Plan(), seen := Counter())
    assert seen["delivered"]
    return seen["steps"]


@pytest.mark.parametrize("fault", FAULTS)
def test_the_promises_hold_with_a_fault_at_every_step(fault):
    seen = Counter()
    for step in range(steps := steps_of_a_clean_visit()):
        hold_to_promises(Plan(faults={step: (fault, 1 if fault == "home_crashes" else 40)}), seen)

    # Only a confirmation out of turn changes nothing.
    assert (seen["delivered"] == steps) == (fault == "early_confirmation")
