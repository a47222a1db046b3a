import asyncio

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mav

from tests.support.autopilot import HOLD
from tests.support.sortie import Sortie
from tests.support.virtual_time import now, virtual_time


@pytest.mark.parametrize(
    "away",
    [{"seq": 1}, {"speed_m_s": 1.0}, {"north_m": 50.0}, {"mode": "pilot"}, {"armed": False}],
    ids=["other item", "moving", "paused on the way", "flown by hand", "on the ground"],
)
@virtual_time
async def test_the_home_is_called_only_once_the_drone_stands_at_its_hold(away):
    async with Sortie() as sortie:
        there = {name: getattr(sortie.peer, name) for name in away}
        vars(sortie.peer).update(away)
        await asyncio.sleep(1)
        visit = asyncio.create_task(sortie.visit())
        await asyncio.sleep(8)
        assert not sortie.world.broker.log
        vars(sortie.peer).update(there)
        assert (await visit).result.released


@virtual_time
async def test_recording_waits_until_the_drone_is_within_its_tolerance():
    async with Sortie() as sortie:
        sortie.peer.north_m = 0.8
        asyncio.get_running_loop().call_later(10, setattr, sortie.peer, "north_m", 0.3)
        began = now()
        assert (await sortie.visit()).result.released

    assert sortie.world.recordings[0][0] > began + 9.9


@virtual_time
async def test_a_drone_that_never_gets_into_position_gives_up_and_flies_on():
    async with Sortie() as sortie:
        sortie.peer.north_m = 3.0
        visit = await sortie.agent.visit(await sortie.world.expect(), sortie.dial, wait_s=5)

    assert (visit.result.ending.reason, visit.resumed) == ("timed_out", True)
    assert (sortie.peer.has_parcel, sortie.world.recordings) == (True, [])


@virtual_time
async def test_an_autopilot_that_cannot_hear_us_is_named_once_and_waited_for(caplog):
    async with Sortie() as sortie:
        sortie.peer.loses = lambda message: message.get_type() == "COMMAND_LONG"
        asyncio.get_running_loop().call_later(7, setattr, sortie.peer, "loses", lambda _: False)
        assert (await sortie.visit()).result.released

    assert caplog.text.count("did not confirm SET_MESSAGE_INTERVAL") == 1


@virtual_time
async def test_two_rehearsals_take_two_holds_in_one_flight():
    async with Sortie("px4") as sortie:
        sortie.peer.mission.insert(HOLD, mav.MAV_CMD_NAV_LOITER_UNLIM)
        visits = [await sortie.visit(rehearsal=True, settle_s=0) for _ in range(2)]

    assert [visit.result.ending.reason for visit in visits] == ["rehearsed"] * 2
    assert sortie.peer.seq == HOLD + 2


@virtual_time
async def test_a_mission_that_releases_by_itself_is_left_at_its_hold(caplog):
    async with Sortie() as sortie:
        sortie.peer.mission.insert(HOLD + 1, mav.MAV_CMD_DO_GRIPPER)
        visit = await sortie.visit()

    assert (visit.result.ending.reason, visit.resumed) == ("drone_fault", False)
    assert (sortie.peer.seq, sortie.world.opened) == (HOLD, 0)
    assert "item 3 is DO_GRIPPER" in caplog.text


@pytest.mark.parametrize("firmware", ["ardupilot", "px4"])
@virtual_time
async def test_a_delivery_survives_the_loss_of_each_first_request(firmware):
    async with Sortie(firmware) as sortie:
        seen = set()

        def loses(message):
            first = (frame := str(message.to_dict() | {"confirmation": 0})) not in seen
            seen.add(frame)
            return first and message.get_srcComponent() == mav.MAV_COMP_ID_ONBOARD_COMPUTER

        sortie.peer.loses = loses
        visit = await sortie.visit()

    assert (visit.result.released, visit.resumed, sortie.peer.seq) == (True, True, HOLD + 1)
    assert [copy.confirmation for _, copy in sortie.peer.sent(mav.MAV_CMD_DO_GRIPPER)] == [1]
