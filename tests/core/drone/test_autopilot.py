import asyncio
import os
import random
import socket
import tty
from contextlib import closing

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mav

from h2auth_core.drone.autopilot import Autopilot, Mode
from h2auth_core.drone.errors import FlightError, UnansweredError
from tests.support.autopilot import SYSTEM, Peer, esc_status
from tests.support.sortie import hear_sockets
from tests.support.virtual_time import virtual_time

OPEN = mav.MAV_CMD_DO_GRIPPER, 1, mav.GRIPPER_ACTION_RELEASE


def frame(system, component, name, *fields):
    codec = mav.MAVLink(None, system, component)
    return getattr(codec, f"{name}_encode")(*fields).pack(codec)


def acks(message):
    return message.get_type() == "COMMAND_ACK"


async def opens_the_gripper(peer, address, afterwards=None):
    running = asyncio.create_task(peer.run())
    try:
        async with Autopilot.connect(address) as autopilot:
            await autopilot.command(*OPEN, within_s=30)
            running.cancel()
            if afterwards:
                await afterwards(autopilot)
    finally:
        running.cancel()
    return not peer.has_parcel


async def test_a_serial_port_works():
    peer, (ours, theirs) = Peer(), os.openpty()
    tty.setraw(theirs)
    peer.write = lambda data: os.write(ours, data)
    asyncio.get_running_loop().add_reader(ours, lambda: peer.feed(os.read(ours, 4096)))
    try:
        assert await opens_the_gripper(peer, f"{os.ttyname(theirs)},57600")
    finally:
        asyncio.get_running_loop().remove_reader(ours)
        os.close(ours)
        os.close(theirs)


async def test_tcp_works_and_its_end_is_named():
    peer, writers = Peer(), []
    peer.write = lambda data: writers and writers[0].write(data)

    async def serve(reader, writer):
        writers.append(writer)
        while data := await reader.read(4096):
            peer.feed(data)

    async def hang_up(autopilot):
        writers[0].close()
        with pytest.raises(FlightError, match="the line to the flight controller broke"):
            await autopilot.until(lambda: False, 30)

    with closing(await asyncio.start_server(serve, "127.0.0.1", 0)) as server:
        address = f"tcp:127.0.0.1:{server.sockets[0].getsockname()[1]}"
        assert await opens_the_gripper(peer, address, hang_up)


@virtual_time
async def test_listening_on_udp_answers_whoever_sends():
    hear_sockets()
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        place = probe.getsockname()
    async with Peer() as peer:
        peer._client = place
        async with Autopilot.connect(f"udpin:127.0.0.1:{place[1]}") as autopilot:
            await autopilot.command(*OPEN)

    assert not peer.has_parcel


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"connected": False}, "no heartbeat"), ({"kind": mav.MAV_TYPE_FIXED_WING}, "FIXED_WING")],
)
@virtual_time
async def test_what_is_no_multicopter_is_refused(change, cause):
    hear_sockets()
    async with Peer() as peer:
        vars(peer).update(change)
        with pytest.raises(FlightError, match=cause):
            await Autopilot.connect(peer.address).__aenter__()


@virtual_time
async def test_other_senders_answers_to_others_and_noise_are_ignored():
    hear_sockets()
    async with Peer() as peer, Autopilot.connect(peer.address) as autopilot:
        peer.loses = acks
        command = asyncio.create_task(autopilot.command(*OPEN))
        await asyncio.sleep(0.1)
        damaged = bytearray(esc_status([1, 2, 3, 4]))
        damaged[20] ^= 1
        for data in (
            frame(SYSTEM, 1, "command_ack", OPEN[0], 0, 0, 0, 255, 190),
            frame(SYSTEM + 1, 1, "command_ack", OPEN[0], 0),
            frame(SYSTEM + 1, 1, "heartbeat", 2, 3, 0, 5, 4),
            frame(255, 190, "heartbeat", 6, 8, 0, 0, 4),
            esc_status([1, 2, 3, 4], component=2),
            damaged,
            random.Random(0).randbytes(1000),
        ):
            peer.write(data)
        await asyncio.sleep(0.1)
        assert (autopilot.mode, autopilot.latest("ESC_STATUS")) == (Mode.MISSION, None)
        with pytest.raises(UnansweredError):
            await command

    assert [copy.confirmation for _, copy in peer.commands] == [0, 1, 2, 3]


@pytest.mark.parametrize(("lost", "copies"), [(None, 1), (mav.MAV_RESULT_IN_PROGRESS, 4)])
@virtual_time
async def test_a_slow_px4_gripper_is_awaited_whether_or_not_its_progress_arrives(lost, copies):
    hear_sockets()
    async with Peer("px4") as peer, Autopilot.connect(peer.address) as autopilot:
        peer.gripper_s, peer.loses = 1.8, lambda message: acks(message) and message.result == lost
        await autopilot.command(*OPEN, within_s=6)
        assert autopilot.now() >= peer.gripper_opened_at + 1.8

    assert len(peer.commands) == copies
