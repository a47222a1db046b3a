"""The two witnesses in the agent, between the real door and a MAVLink peer."""

import asyncio
import subprocess
import sys

import pytest
from PIL import Image

from h2auth_core.drone.inertial import identify, read_bias
from h2auth_core.drone.lookout import Lookout
from h2auth_core.drone.poses import Poses
from h2auth_core.drone.preflight import check_drone
from h2auth_core.lab.aerial.scenery import LENS
from h2auth_core.protocol.machine import State
from h2auth_core.witnesses.airframe import Number
from tests.support.ground import PeerCamera
from tests.support.sortie import Sortie
from tests.support.virtual_time import now, virtual_time

either = pytest.mark.parametrize("firmware", ["ardupilot", "px4"])


async def look_down(sortie, picture=None, for_s=8):
    camera = PeerCamera(sortie.peer, picture)
    sortie.agent.lookout = Lookout(sortie.autopilot, camera, LENS, delay_s=0)
    await sortie.enter_async_context(sortie.agent.lookout.watching())
    await asyncio.sleep(for_s)
    return camera


def ended(sortie, visit):
    reported = sortie.world.attempts[-1].report.ground_track
    return visit.result.ending.reason, reported, sortie.world.opened, sortie.peer.has_parcel


@virtual_time
async def test_an_honest_drone_reports_that_its_camera_agrees():
    async with Sortie("px4") as sortie:
        await look_down(sortie)
        assert ended(sortie, await sortie.visit()) == ("delivered", "agrees", 1, False)


@virtual_time
async def test_a_drone_that_was_lured_aside_keeps_its_parcel_though_the_door_hears_it():
    async with Sortie() as sortie:
        await look_down(sortie, for_s=3)
        sortie.peer.lured_m = 1.25
        visit = await sortie.visit()

    assert ended(sortie, visit) == ("gps_spoofed", "disagrees", 0, True)
    assert sortie.world.attempts[-1].verdict.accepted
    assert (sortie.world.reasons, visit.resumed) == (["gps_spoofed"], True)
    assert visit.ground_track.offset.east_m == pytest.approx(-1.25, abs=0.1)


@virtual_time
async def test_a_lure_while_the_box_opens_still_holds_the_parcel():
    async with Sortie() as sortie:
        await look_down(sortie)
        sortie.world.box_s = dict.fromkeys(sortie.world.box_s, 3)
        sortie.when(State.OPENING, lured_m=1.25)
        assert ended(sortie, await sortie.visit()) == ("gps_spoofed", "agrees", 1, True)


@virtual_time
async def test_an_agreeing_camera_opens_nothing_by_itself():
    async with Sortie(scene="impostor") as sortie:
        await look_down(sortie)
        assert ended(sortie, await sortie.visit()) == ("no_match", "agrees", 0, True)


@virtual_time
async def test_over_snow_the_sound_alone_decides():
    async with Sortie() as sortie:
        await look_down(sortie, Image.new("L", (64, 64), 220))
        assert ended(sortie, await sortie.visit()) == ("delivered", "cannot_tell", 1, False)


@virtual_time
async def test_a_camera_that_dies_is_named_and_hinders_nothing(caplog):
    async with Sortie() as sortie:
        camera = await look_down(sortie, for_s=2)
        ticket = await sortie.world.expect()
        assert (await check_drone(sortie.agent, ticket))["camera"].ok
        camera.plugged_in = False
        await asyncio.sleep(11)
        assert "unplugged" in (await check_drone(sortie.agent, ticket))["camera"].detail
        sortie.world.play("genuine")
        assert ended(sortie, await sortie.visit(ticket)) == ("delivered", "cannot_tell", 1, False)

    assert caplog.text.count("the camera gives no picture: it is unplugged") == 1


@virtual_time
async def test_a_new_flight_starts_with_a_clean_slate_even_after_a_restart():
    async with Sortie() as sortie:
        peer = sortie.peer
        await look_down(sortie, for_s=2)
        peer.north_m, peer.lured_m = 0.0, 1.5
        await asyncio.sleep(1)
        assert sortie.agent.lookout.finding(0).testimony == "disagrees"
        peer.armed = False
        await asyncio.sleep(2)
        peer.connected = False
        await asyncio.sleep(4)
        peer.restart()
        peer.armed = peer.connected = True
        await asyncio.sleep(11)
        assert sortie.agent.lookout.finding(0).testimony == "agrees"


@pytest.mark.parametrize("gimbal", [False, True])
@virtual_time
async def test_a_pose_lies_between_messages_and_above_the_rangefinders_ground(gimbal):
    async with Sortie() as sortie:
        peer, poses = sortie.peer, Poses(sortie.autopilot, gimbal=gimbal)
        peer.ground_level_m, peer.pitch, peer.roll, peer.accuracy_m = -12, 0.3, -0.1, 2.5
        await poses.start()
        began = now()
        while (flown_s := now() - began) < 2:
            peer.north_m, peer.yaw = 4 * flown_s, 2 + flown_s
            await asyncio.sleep(0.005)
        pose = poses.at(began + 1.14)

        assert (poses.at(began - 5), poses.at(now() + 1)) == (None, None)
    assert (pose.north_m, pose.east_m, pose.height_m) == pytest.approx((4.56, 0, 17), abs=0.1)
    assert (pose.heading_rad, pose.accuracy_m) == pytest.approx((3.14, 2.5), abs=0.02)
    assert (pose.pitch_rad, pose.roll_rad) == pytest.approx((0, 0) if gimbal else (0.3, -0.1))


@either
@virtual_time
async def test_an_airframe_is_known_again_after_drifting_from_its_calibration(firmware):
    async with Sortie(firmware) as sortie:
        peer = sortie.peer
        peer.armed, peer.gyro_bias = False, (0.028, -0.016, 0.004)
        await asyncio.sleep(1.1)
        bias = await read_bias(sortie.autopilot)
        assert bias == pytest.approx((*peer.gyro_bias, *peer.accel_bias), abs=0.011)
        assert bias[:3] == pytest.approx(peer.gyro_bias, abs=0.0011)
        peer.calibrate()
        assert (await identify(sortie.autopilot, Number.of(bias))).testimony == "agrees"


@virtual_time
async def test_a_key_on_another_airframe_warns_the_home_and_fails_the_check_but_delivers():
    async with Sortie() as sortie:
        peer = sortie.peer
        peer.armed = False
        await asyncio.sleep(1.1)
        enrolled = Number.of(await read_bias(sortie.autopilot))
        peer.gyro_bias = -0.005, 0.008, 0.0
        sortie.agent.airframe = await identify(sortie.autopilot, enrolled)
        peer.armed = True
        ticket = await sortie.world.expect()
        assert not (await check_drone(sortie.agent, ticket))["airframe"].ok
        visit = await sortie.visit(ticket)

    assert (visit.airframe, sortie.world.attempts[-1].report.airframe) == ("disagrees",) * 2
    assert visit.result.released


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda peer: setattr(peer, "armed", True), "armed"),
        (lambda peer: peer.parameters.update(AHRS_ORIENTATION=101), "custom angle"),
        (lambda peer: peer.parameters.pop("INS_ACCOFFS_Y"), "INS_ACCOFFS_Y"),
        (
            lambda peer: setattr(peer, "loses", lambda it: it.get_type() == "SCALED_IMU"),
            "no SCALED",
        ),
    ],
)
@virtual_time
async def test_an_airframe_that_cannot_be_read_is_not_accused(spoil, cause):
    async with Sortie() as sortie:
        sortie.peer.armed = False
        spoil(sortie.peer)
        await asyncio.sleep(1.1)
        found = await identify(sortie.autopilot, Number(bytes(12)))

    assert found.testimony == "cannot_tell"
    assert cause in found.detail


def test_witnesses_that_are_switched_off_are_not_imported():
    program = """
import asyncio, sys
from argparse import ArgumentParser
from h2auth_core.cli import ca, drone
from tests.support.autopilot import Peer

async def equip():
    async with Peer() as peer:
        drone.add_arguments(parser := ArgumentParser())
        words = "--microphone", "default", "--gripper", "--mavlink", peer.address
        async with drone.equipped(parser.parse_args(words), None) as agent:
            await agent.flight.check()

asyncio.run(equip())
print(*sys.modules)
"""
    ran = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )

    assert "h2auth_core.drone.flight" in ran.stdout
    for name in (
        "ground_track",
        "airframe",
        "lookout",
        "drone.camera",
        "inertial",
        "PIL",
        "pyulog",
    ):
        assert name not in ran.stdout
