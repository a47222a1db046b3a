import asyncio
from dataclasses import replace

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mav

from h2auth_core.drone.cargo import DEFAULT_DELAY_S, Winch
from h2auth_core.errors import H2AuthError, MicrophoneError, MicrophoneFault, TransportError
from h2auth_core.protocol.machine import State
from h2auth_core.visit.events import Trigger
from tests.support.autopilot import HOLD
from tests.support.sortie import Sortie
from tests.support.virtual_time import now, virtual_time

either = pytest.mark.parametrize("firmware", ["ardupilot", "px4"])


def ended(visit):
    return visit.result.ending.reason, visit.result.released, visit.resumed


@either
@virtual_time
async def test_the_gripper_opens_under_the_lease_and_the_mission_goes_on(firmware):
    async with Sortie(firmware) as sortie:
        visit, peer, times = await sortie.visit(), sortie.peer, sortie.world.times

    assert ended(visit) == ("delivered", True, True)
    assert times("open_box")[0] < times(State.LEASED)[0] < peer.gripper_opened_at
    assert times("close_box")[0] >= peer.gripper_opened_at + DEFAULT_DELAY_S
    assert (peer.seq, peer.mode_changes, peer.setpoints) == (HOLD + 1, [], [])


@virtual_time
async def test_a_drone_that_the_door_does_not_hear_flies_on_with_its_parcel():
    async with Sortie(scene="impostor") as sortie:
        visit = await sortie.visit()

    assert ended(visit) == ("no_match", False, True)
    assert (sortie.peer.has_parcel, sortie.world.opened) == (True, 0)


@virtual_time
async def test_a_box_that_stays_shut_gets_no_parcel():
    async with Sortie() as sortie:
        sortie.world.box_s[Trigger.OPEN_BOX] = None
        visit = await sortie.visit()

    assert (ended(visit)[1:], sortie.peer.has_parcel) == ((False, True), True)


@virtual_time
async def test_a_rehearsal_releases_nothing():
    async with Sortie() as sortie:
        visit = await sortie.visit(rehearsal=True)

    assert (ended(visit), sortie.peer.has_parcel) == (("rehearsed", False, True), True)


@virtual_time
async def test_a_sound_above_the_calibration_opens_nothing():
    async with Sortie() as sortie:
        calibration = sortie.agent.calibration
        sortie.agent.calibration = replace(calibration, level_db=calibration.level_db - 6)
        visit = await sortie.visit()

    assert (ended(visit), sortie.world.opened) == (("too_loud", False, True), 0)


@virtual_time
async def test_a_drone_that_is_louder_for_its_load_is_not_taken_for_an_attack():
    async with Sortie() as sortie:
        light = sortie.agent.calibration
        sortie.agent.calibration = replace(
            light, level_db=light.level_db - 5, blade_pass_hz=light.blade_pass_hz / 1.26
        )
        assert (await sortie.visit()).result.released


@pytest.mark.parametrize(
    ("missing", "cause"),
    [("calibration", "needs a calibration"), ("flight", "cannot release a parcel")],
)
@virtual_time
async def test_a_delivery_is_refused_before_any_call_for_want_of_a(missing, cause):
    async with Sortie() as sortie:
        setattr(sortie.agent, missing, None)
        with pytest.raises(H2AuthError, match=cause):
            await sortie.visit()

    assert (sortie.world.broker.log, sortie.peer.commands) == ([], [])


@virtual_time
async def test_a_line_too_long_for_any_lease_is_refused():
    async with Sortie() as sortie:
        sortie.agent.flight.cargo = Winch(sortie.autopilot, 40)
        with pytest.raises(H2AuthError, match="a lease allows 175"):
            await sortie.visit()


@pytest.mark.parametrize(
    ("state", "change", "resumed", "cause"),
    [
        (State.RECORDING, {"mode": "pilot"}, False, "taken over"),
        (State.RECORDING, {"height_m": 7.0}, True, "drifted"),
        (State.OPENING, {"seq": HOLD + 1}, False, "taken over"),
        (State.OPENING, {"armed": False}, False, "taken over"),
        (State.OPENING, {"north_m": 1.5}, True, "drifted"),
        (State.LEASED, {"mode": "pilot"}, False, "taken over"),
        (State.LEASED, {"connected": False}, False, "link to the flight controller"),
    ],
)
@virtual_time
async def test_a_mishap_before_the_release_holds_the_parcel(state, change, resumed, cause, caplog):
    async with Sortie() as sortie:
        sortie.when(state, **change)
        visit = await sortie.visit()

    assert ended(visit) == ("drone_fault", False, resumed)
    assert (sortie.peer.has_parcel, sortie.peer.mode_changes) == (True, [])
    assert cause in caplog.records[0].message
    assert sortie.world.opened == (state is not State.RECORDING)


@virtual_time
async def test_a_takeover_counts_even_if_the_pilot_hands_back():
    async with Sortie() as sortie:
        sortie.world.box_s[Trigger.OPEN_BOX] = 5
        sortie.when(State.OPENING, mode="pilot")
        sortie.when(State.OPENING, 2, mode="mission")
        assert ended(await sortie.visit()) == ("drone_fault", False, False)


@virtual_time
async def test_a_link_that_was_lost_holds_the_parcel_but_the_mission_goes_on():
    async with Sortie() as sortie:
        sortie.world.box_s[Trigger.OPEN_BOX] = 8
        sortie.when(State.OPENING, connected=False)
        sortie.when(State.OPENING, 5, connected=True)
        assert ended(await sortie.visit()) == ("drone_fault", False, True)


@either
@virtual_time
async def test_a_refused_gripper_is_named_and_not_asked_again(firmware, caplog):
    async with Sortie(firmware) as sortie:
        sortie.peer.results[mav.MAV_CMD_DO_GRIPPER] = mav.MAV_RESULT_FAILED
        assert ended(await sortie.visit()) == ("drone_fault", False, True)

    assert len(sortie.peer.sent(mav.MAV_CMD_DO_GRIPPER)) == 1
    assert "refused DO_GRIPPER: FAILED" in caplog.text


@virtual_time
async def test_a_gripper_that_never_answers_may_be_open(caplog):
    async with Sortie() as sortie:
        sortie.peer.loses = lambda message: (
            message.get_type() == "COMMAND_ACK" and message.command == mav.MAV_CMD_DO_GRIPPER
        )
        assert ended(await sortie.visit()) == ("drone_fault", False, True)

    assert "the gripper may be open" in caplog.text


@virtual_time
async def test_a_dead_microphone_is_a_result_and_the_drone_flies_on():
    async with Sortie() as sortie:
        sortie.microphone_error = MicrophoneError(MicrophoneFault.SILENT, "silence")
        assert ended(await sortie.visit()) == ("microphone_fault", False, True)


@pytest.mark.parametrize(("failures", "reason"), [(2, "delivered"), (3, "no_answer")])
@virtual_time
async def test_the_broker_is_tried_three_times_and_the_drone_flies_on(failures, reason):
    async with Sortie() as sortie:
        working, tries = sortie.dial, []

        def dial():
            tries.append(now())
            if len(tries) <= failures:
                raise TransportError("no signal")
            return working()

        sortie.dial = dial
        visit = await sortie.visit()

    assert (visit.result.ending.reason, visit.resumed) == (reason, True)


@virtual_time
async def test_the_next_parcel_waits_for_a_landing_so_that_a_kept_one_goes_to_nobody_else():
    async with Sortie(scene="impostor") as sortie:
        peer = sortie.peer
        peer.mission.insert(HOLD, mav.MAV_CMD_NAV_LOITER_UNLIM)
        assert not (await sortie.visit()).result.released
        second = asyncio.create_task(sortie.visit())
        await asyncio.sleep(15)
        assert (peer.seq, peer.has_parcel, len(sortie.world.reasons)) == (HOLD + 1, True, 1)

        peer.armed = peer.connected = False
        await asyncio.sleep(5)
        peer.restart()
        peer.connected = True
        await asyncio.sleep(2)
        peer.armed, peer.seq = True, HOLD
        sortie.world.play("genuine")
        assert ended(await second) == ("delivered", True, True)
