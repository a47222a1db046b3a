import math

import pytest

from h2auth_core.checks.policy import ATTEMPTS
from h2auth_core.checks.report import Report
from h2auth_core.checks.verdict import Reason
from h2auth_core.errors import PeerError
from h2auth_core.protocol import messages as m
from h2auth_core.protocol.endings import VisitReason
from h2auth_core.protocol.machine import Machine, State, home_duration_s
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.sound import commitment, pcm_bytes
from h2auth_core.protocol.turns import LocalProtocolError
from h2auth_core.protocol.vocabulary import Abort
from tests.support.world import tickets

SALT = bytes(32)
HOME_PCM = bytes(pcm_bytes(home_duration_s(ATTEMPTS[0])))
VISIT = [
    (Role.DRONE, m.Approaching(60)),
    (Role.HOME, m.Ready()),
    (Role.DRONE, m.Record()),
    (Role.HOME, m.Commit(commitment(SALT, 0, HOME_PCM))),
    (Role.DRONE, m.Offer(bytes(pcm_bytes(ATTEMPTS[0].duration_s)), Report(99, 99))),
    (Role.HOME, m.Reveal(HOME_PCM, SALT)),
    (Role.DRONE, m.Accept()),
    (Role.HOME, m.BoxOpen()),
    (Role.DRONE, m.LeaseRequest(10)),
    (Role.HOME, m.Lease()),
    (Role.DRONE, m.Released()),
    (Role.DRONE, m.LineClear()),
]
EVERY_STEP = pytest.mark.parametrize("steps", range(len(VISIT)))


def after(steps, role=Role.HOME):
    """Return a machine that has taken some steps, one a second."""
    machine = Machine(tickets()[role], 0)
    for now, (sender, message) in enumerate(VISIT[:steps]):
        machine.advance(sender, message, now)
    return machine


@EVERY_STEP
def test_only_the_next_message_from_its_own_sender_is_allowed(steps):
    allowed = [VISIT[steps], *([VISIT[-1]] if steps == len(VISIT) - 2 else [])]
    for sender in Role:
        for _, message in VISIT:
            if (sender, message) not in allowed:
                with pytest.raises(LocalProtocolError if sender is Role.HOME else PeerError):
                    after(steps).advance(sender, message, steps)


@EVERY_STEP
def test_every_state_has_a_deadline_that_even_the_right_message_cannot_pass(steps):
    sender, message = VISIT[steps]
    machine = after(steps, sender.peer)

    assert steps < machine.deadline < math.inf
    assert machine.overdue(machine.deadline)
    with pytest.raises(PeerError, match="deadline"):
        machine.advance(sender, message, machine.deadline)


@EVERY_STEP
@pytest.mark.parametrize("sender", Role)
def test_either_side_can_abort_at_any_step(steps, sender):
    machine = after(steps)
    machine.advance(sender, Abort(VisitReason.OTHER), steps)

    assert (machine.state, machine.ending.outcome, machine.ending.by) == (
        *(State.ENDED, "aborted", sender),
    )


def test_a_lease_runs_from_the_request_and_outlives_an_abort():
    machine = after(10)
    machine.advance(Role.DRONE, Abort(VisitReason.OTHER), 10)

    assert machine.lease_end == 8 + 10


def test_a_clear_line_without_a_release_is_no_delivery():
    machine = after(10)
    machine.advance(Role.DRONE, m.LineClear(), 10)

    assert (machine.ending.reason, machine.lease_end) == ("not_released", -math.inf)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (4, m.Offer(bytes(pcm_bytes(ATTEMPTS[0].duration_s) + 2), Report(99, 99))),
        (5, m.Reveal(HOME_PCM + bytes(2), SALT)),
    ],
)
def test_a_peer_cannot_widen_the_lag_search_with_a_longer_recording(steps, message):
    sender = VISIT[steps][0]
    with pytest.raises(PeerError, match="length"):
        after(steps, sender.peer).advance(sender, message, steps)


def test_a_commitment_holds_for_one_attempt_only():
    machine = after(5, Role.DRONE)
    pcm = bytes(pcm_bytes(home_duration_s(ATTEMPTS[1])))
    for sender, message in [
        (Role.HOME, m.Retry(Reason.UNCLEAR)),
        *VISIT[1:3],
        (Role.HOME, m.Commit(commitment(SALT, 0, pcm))),
        (Role.DRONE, m.Offer(bytes(pcm_bytes(ATTEMPTS[1].duration_s)), Report(99, 99))),
    ]:
        machine.advance(sender, message, 5)

    with pytest.raises(PeerError, match="committed"):
        machine.advance(Role.HOME, m.Reveal(pcm, SALT), 5)
