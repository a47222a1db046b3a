import asyncio

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mav

from h2auth_core.drone.cargo import LENGTH_TOLERANCE_M, STEP_M, Winch
from h2auth_core.drone.errors import FlightError
from h2auth_core.protocol.machine import State
from tests.support.autopilot import HOLD
from tests.support.sortie import Sortie
from tests.support.virtual_time import virtual_time


@pytest.mark.parametrize(
    ("end", "peer"),
    [("hook", {}), ("hook", {"senses_tension": False}), ("gripper", {"hook_opens": False})],
    ids=["hook", "no sensor", "gripper"],
)
@virtual_time
async def test_the_box_closes_only_once_the_line_is_stowed(end, peer):
    async with Sortie(winch=end) as sortie:
        vars(sortie.peer).update(peer)
        peer, at_close = sortie.peer, []
        sortie.world.hooks["close_box"] = lambda: at_close.append(peer.line_m)
        visit = await sortie.visit()

    assert (visit.result.ending.reason, visit.resumed) == ("delivered", True)
    assert peer.sent(mav.MAV_CMD_DO_WINCH)[0][0] > sortie.world.times(State.LEASED)[0]
    assert peer.deepest_m == pytest.approx(5, abs=LENGTH_TOLERANCE_M)
    assert 0 <= at_close[0] <= LENGTH_TOLERANCE_M
    assert (peer.has_parcel, peer.winch_target_m) == (False, None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mode": "pilot"}, "taken over"),
        ({"winch_healthy": False}, "not healthy"),
        ({"loses": lambda message: message.get_type() == "WINCH_STATUS"}, "no WINCH_STATUS"),
        ({"loses": lambda message: message.get_type() == "COMMAND_ACK"}, "did not confirm"),
    ],
    ids=["pilot", "unhealthy", "no status", "no answers"],
)
@virtual_time
async def test_a_mishap_on_the_way_down_stops_the_winch_and_the_mission(change, cause, caplog):
    async with Sortie(winch="hook") as sortie:
        sortie.when(State.LEASED, 4, **change)
        visit, peer = await sortie.visit(), sortie.peer

    assert (visit.result.ending.reason, visit.resumed, peer.seq) == ("drone_fault", False, HOLD)
    assert (peer.has_parcel, peer.winch_target_m) == (True, None)
    assert 1 < peer.line_m < 2.6
    assert cause in caplog.text


@virtual_time
async def test_the_stop_does_not_wait_for_a_home_that_no_longer_answers():
    async with Sortie(winch="hook") as sortie:
        world = sortie.world
        world.hooks[State.LEASED] = lambda: setattr(world.broker, "route", lambda *_: [])
        sortie.when(State.LEASED, 4, mode="pilot")
        await sortie.visit()

    commands = sortie.peer.sent(mav.MAV_CMD_DO_WINCH)
    stopped_at = next(at for at, command in commands if command.param2 == mav.WINCH_RATE_CONTROL)
    assert 4 < stopped_at - world.times(State.LEASED)[0] < 5.5


@virtual_time
async def test_with_the_link_gone_the_winch_stops_by_itself_within_a_step():
    async with Sortie(winch="hook") as sortie:
        peer, at_loss = sortie.peer, []
        sortie.when(State.LEASED, 4, connected=False)
        sortie.world.hooks[State.LEASED] = lambda: asyncio.get_running_loop().call_later(
            4, lambda: at_loss.append(peer.line_m)
        )
        visit = await sortie.visit(settle_s=10)

    assert (visit.result.released, visit.resumed, peer.has_parcel) == (False, False, True)
    assert 1 < at_loss[0] < peer.line_m <= at_loss[0] + STEP_M


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"north_m": 2.0}, "drifted"),
        ({"ground_m": 6}, "tension did not fall"),
        ({"winch_m_s": 0.2}, "too slow"),
    ],
    ids=["drift", "line too short", "slow"],
)
@virtual_time
async def test_a_parcel_that_cannot_be_set_down_is_wound_back_in(change, cause, caplog):
    async with Sortie(winch="hook") as sortie:
        peer, at_close = sortie.peer, []
        sortie.world.hooks["close_box"] = lambda: at_close.append(peer.line_m)
        sortie.when(State.LEASED, 3, **change)
        visit = await sortie.visit(settle_s=0)
        await sortie.autopilot.until(lambda: at_close, 60)

    assert (visit.result.released, visit.resumed, peer.has_parcel) == (False, True, True)
    assert at_close[0] <= LENGTH_TOLERANCE_M < peer.deepest_m
    assert cause in caplog.text


@virtual_time
async def test_a_parcel_that_comes_back_up_is_not_called_delivered(caplog):
    async with Sortie(winch="hook") as sortie:
        sortie.peer.hook_opens = False
        visit = await sortie.visit()

    assert (visit.result.ending.reason, visit.resumed) == ("drone_fault", True)
    assert "came back up" in caplog.text


@virtual_time
async def test_a_snagged_line_is_never_called_clear_and_stops_at_the_leases_end():
    async with Sortie(winch="hook") as sortie:
        sortie.when(State.RELEASED, 2, winch_m_s=0)
        visit, peer = await sortie.visit(), sortie.peer

    assert (visit.result.ending.reason, visit.result.released) == ("lease_expired", True)
    assert (visit.resumed, peer.seq, peer.winch_target_m) == (False, HOLD, None)


@virtual_time
async def test_a_winch_that_refuses_to_start_lets_the_drone_fly_on():
    async with Sortie(winch="hook") as sortie:
        sortie.peer.results[mav.MAV_CMD_DO_WINCH] = mav.MAV_RESULT_FAILED
        visit = await sortie.visit()

    assert (visit.result.ending.reason, visit.resumed) == ("drone_fault", True)


@virtual_time
async def test_a_sick_winch_is_found_before_the_box_opens():
    async with Sortie(winch="hook") as sortie:
        sortie.peer.winch_healthy = False
        visit = await sortie.visit()

    assert (visit.result.ending.reason, visit.resumed) == ("drone_fault", True)
    assert sortie.world.opened == 0


@virtual_time
async def test_stopping_the_agent_stops_the_winch():
    async with Sortie(winch="hook") as sortie:
        visit, peer = asyncio.create_task(sortie.visit()), sortie.peer
        await sortie.autopilot.until(lambda: peer.line_m > 1, 60)
        visit.cancel()
        await asyncio.wait([visit])

    assert visit.cancelled()
    assert (peer.winch_target_m, peer.has_parcel, peer.seq) == (None, True, HOLD)


@virtual_time
async def test_px4_is_refused_a_winch():
    async with Sortie("px4") as sortie:
        with pytest.raises(FlightError, match="use a gripper"):
            Winch(sortie.autopilot, 5)
