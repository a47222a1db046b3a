import asyncio
import itertools
import random

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mav

from h2auth_core.checks.quantities.following import MIN_NUDGE
from h2auth_core.drone.nudge import SETPOINT_HZ, hops
from h2auth_core.protocol.machine import State
from tests.support.autopilot import HEIGHT_M, HOLD
from tests.support.sortie import Sortie
from tests.support.virtual_time import virtual_time

either = pytest.mark.parametrize("firmware", ["ardupilot", "px4"])


def path(seed, seconds):
    return np.array(list(itertools.islice(hops(random.Random(seed)), seconds * SETPOINT_HZ))).T


def test_hops_are_small_consistent_and_swing_the_rotors_enough():
    height_m, rate_m_s, acceleration = path(0, 600)
    speed = np.sqrt(1 + acceleration / 9.81)

    assert 0 == height_m.min() < height_m.max() < 0.07
    assert np.gradient(height_m) * SETPOINT_HZ == pytest.approx(rate_m_s, abs=0.02)
    assert np.gradient(rate_m_s) * SETPOINT_HZ == pytest.approx(acceleration, abs=0.15)
    assert 0.02 < np.ptp(speed) / 2 < 0.05
    assert speed.reshape(-1, SETPOINT_HZ).std(axis=1).min() > 3 * MIN_NUDGE


def test_two_drones_do_not_keep_step():
    assert abs(np.corrcoef(path(1, 300)[2], path(2, 300)[2])[0, 1]) < 0.3


@either
@virtual_time
async def test_the_drone_hops_while_it_records_and_is_back_in_its_mission_to_release(firmware):
    async with Sortie(firmware, nudge=True) as sortie:
        visit, peer = await sortie.visit(rotor_telemetry=True), sortie.peer

    assert (visit.result.ending.reason, visit.resumed) == ("delivered", True)
    assert visit.result.verdict.checks["motion"].passed
    (_, first), (back_at, second) = peer.mode_changes
    assert (first, second) == ("guided", "mission")
    assert back_at < peer.setpoints[-1][0] <= peer.gripper_opened_at
    start, end = sortie.world.recordings[0]
    heights_m = [-point.z - HEIGHT_M for at, point in peer.setpoints if start < at < end]
    assert -1e-6 < min(heights_m) < 0.01 < max(heights_m) < 0.07
    assert {(point.x, point.y, point.type_mask) for _, point in peer.setpoints} == {
        (120, -30, 3072)
    }


@pytest.mark.parametrize(("allowed", "needed"), [(False, True), (True, False)])
@virtual_time
async def test_there_is_no_nudge_unless_it_is_both_allowed_and_needed(allowed, needed):
    async with Sortie(nudge=allowed) as sortie:
        assert (await sortie.visit(rotor_telemetry=needed)).result.attempts

    assert (sortie.peer.setpoints, sortie.peer.mode_changes) == ([], [])


@either
@virtual_time
async def test_a_pilot_ends_the_nudge_and_is_not_overruled(firmware):
    async with Sortie(firmware, nudge=True) as sortie:
        sortie.when(State.RECORDING, mode="pilot")
        visit, peer = await sortie.visit(rotor_telemetry=True), sortie.peer

    assert (visit.resumed, peer.mode, peer.seq, peer.has_parcel) == (False, "pilot", HOLD, True)
    assert peer.setpoints[-1][0] < sortie.world.times(State.RECORDING)[0] + 1.1


@virtual_time
async def test_stopping_the_agent_returns_the_drone_to_its_hold():
    async with Sortie("px4", nudge=True) as sortie:
        visit = asyncio.create_task(sortie.visit(rotor_telemetry=True))
        assert await sortie.autopilot.until(lambda: sortie.peer.mode == "guided", 60)
        visit.cancel()
        await asyncio.wait([visit])

    assert (sortie.peer.mode, sortie.peer.seq) == ("mission", HOLD)


@virtual_time
async def test_ardupilot_is_not_nudged_while_a_lost_link_would_carry_it_away(caplog):
    async with Sortie(nudge=True) as sortie:
        sortie.peer.parameters["GUID_TIMEOUT"] = 3.0
        visit = await sortie.visit(rotor_telemetry=True)

    assert (visit.result.released, visit.resumed, sortie.peer.setpoints) == (False, True, [])
    assert "GUID_TIMEOUT" in caplog.text


@virtual_time
async def test_a_drone_that_will_not_return_to_its_mission_keeps_its_parcel():
    async with Sortie(nudge=True) as sortie:
        sortie.when(State.OPENING, results={mav.MAV_CMD_DO_SET_MODE: mav.MAV_RESULT_FAILED})
        visit = await sortie.visit(rotor_telemetry=True)

    assert (visit.result.ending.reason, visit.resumed) == ("drone_fault", False)
    assert sortie.peer.has_parcel
