"""The command and the example as processes, in real time, with Mosquitto and a streamed scene."""

import asyncio
import json
import signal
import sys
import threading
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import numpy as np
import pytest

from devstack.broker import Broker
from devstack.processes import until
from h2auth_core.audio.recording import Recording
from h2auth_core.checks.level import weighted_level_db
from h2auth_core.drone.calibration import Calibration
from h2auth_core.protocol.credentials import Identity
from h2auth_core.visit.paho_transport import PahoTransport
from h2auth_core.witnesses.airframe import Number
from tests.support import http_audio
from tests.support.autopilot import HOLD, Peer
from tests.support.ground import PeerCamera, streaming
from tests.support.sortie import rpm_in
from tests.support.virtual_time import now
from tests.support.world import World, take_of

COMMAND = Path(sys.executable).with_name("h2auth"), "drone"
EXAMPLE = sys.executable, Path(__file__).parents[3] / "examples/deliver.py"
PATIENCE_S = 60
DAY = timedelta(days=1)


@pytest.fixture
async def air(tmp_path, monkeypatch):
    """One scene and one broker for several drones, each with a door and an autopilot of its own."""
    take = take_of("genuine")
    sound = take.drone.resampled(http_audio.RATE_HZ)
    speed_hz = float(take.whole_report.rotor_speeds.blade_pass_hz.mean())
    Calibration(weighted_level_db(sound), speed_hz).save(tmp_path / "hover.json")
    # On a busy machine the flights may outlast the scene, so it repeats.
    at_door = Recording(np.tile(take.verifier.samples, 3), take.verifier.rate_hz)
    scene_start, listener = now() - 3, threading.local()

    def scene(first, count, rate_hz, _level):
        if not first:
            listener.first = round((time.monotonic() - scene_start) * rate_hz) - count
        return sound.samples.take(
            range(listener.first + first, listener.first + first + count), mode="wrap"
        )

    @asynccontextmanager
    async def drone(firmware):
        async with PahoTransport.connect(broker.url) as transport, Peer(firmware) as peer:
            world = World()
            world.broker, world.scene_start, world.open_s = transport, scene_start, 0
            world.take = replace(take, verifier=at_door)
            peer.rpm = lambda: rpm_in(take, (now() - scene_start) % sound.duration_s)
            await world.start()
            ticket = await world.expect(now() - 60, now() + 3600)
            path = tmp_path / ticket.delivery_id
            path.write_text(ticket.to_text())
            options = {
                "--calibration": tmp_path / "hover.json",
                "--microphone": microphone.url,
                "--mavlink": peer.address,
                "--broker": broker.url,
            }
            try:
                yield SimpleNamespace(world=world, peer=peer, ticket=path, options=options)
            finally:
                await world.door.stop()

    monkeypatch.setattr(http_audio, "tone", scene)
    with http_audio.http_audio() as microphone:
        async with Broker(tmp_path / "broker") as broker:
            yield drone


async def run(*words, stdin=b"", meanwhile=None):
    process = await asyncio.create_subprocess_exec(*words, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    try:
        async with asyncio.timeout(PATIENCE_S):
            if meanwhile:
                await meanwhile(process)
            output, told = await process.communicate(stdin)
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    return process.returncode, output.decode(), told.decode()


def flags(options):
    return [word for option in options.items() for word in option]


async def the_example_delivers(air):
    async with air("px4") as drone:
        status, output, told = await run(*EXAMPLE, drone.ticket, *drone.options.values())

    assert (status, output) == (0, "delivered; mission resumed: True\n"), told
    assert (drone.peer.has_parcel, drone.world.reasons) == (False, ["delivered"])


async def the_command_checks_each_ticket_in_order(air):
    async with air("px4") as drone:
        late = await drone.world.expect(now() - 60, now() + 3600)
        await drone.world.door.cancel_delivery(late.delivery_id)
        words = *COMMAND, "-", *flags(drone.options), "--gripper", "--check"
        tickets = f"{drone.ticket.read_text()}\n{late.to_text()}"
        status, output, told = await run(*words, stdin=tickets.encode())

    first, second = map(json.loads, output.splitlines())
    assert (status, first["ready"], second["ready"]) == (1, True, False), told
    assert (second["delivery_id"], drone.world.events) == (late.delivery_id, [])
    assert "Home: NOT READY: it would refuse the visit (cancelled)" in told


async def the_command_delivers(air):
    async with air("ardupilot") as drone:
        options = *flags(drone.options), "--gripper", "--release-delay", "0.1"
        status, output, told = await run(*COMMAND, drone.ticket, *options)

    result = json.loads(output)
    assert (status, result["reason"], result["resumed"]) == (0, "delivered", True), told
    assert (result["released"], result["distance_m"]) == (True, None)
    assert abs(result["scores"]["level"]) < 2
    assert "the box is open; releasing the parcel" in told
    assert (drone.peer.has_parcel, drone.peer.seq) == (False, HOLD + 1)


async def a_service_manager_stops_the_winch(air):
    async with air("ardupilot") as drone:

        async def terminate(process):
            await until(lambda: drone.peer.line_m > 0.2 or process.returncode, "line", PATIENCE_S)
            process.send_signal(signal.SIGTERM)

        words = *COMMAND, drone.ticket, *flags(drone.options), "--winch", "5"
        status, output, told = await run(*words, meanwhile=terminate)

    assert (status, output) == (130, ""), told
    assert (drone.peer.winch_target_m, drone.peer.has_parcel, drone.peer.seq) == (None, True, HOLD)


async def the_command_calibrates(air):
    async with air("px4") as drone:
        truth = Calibration.load(drone.options.pop("--calibration"))
        path = drone.ticket.with_suffix(".json")
        status, _, told = await run(
            *COMMAND, "--calibrate", path, "--blades", "3", *flags(drone.options)
        )

    assert status == 0, told
    assert Calibration.load(path).level_db == pytest.approx(truth.level_db, abs=0.5)
    assert Calibration.load(path).blade_pass_hz == pytest.approx(
        truth.blade_pass_hz * 1.5, rel=0.02
    )


async def the_command_checks_both_witnesses(air):
    async with air("px4") as drone, streaming(PeerCamera(drone.peer)) as camera:
        drone.peer.armed = False
        ca = Identity.issue("Carrier", start := datetime.now(UTC), start + DAY, is_ca=True)
        number = Number.of(np.array([*drone.peer.gyro_bias, *drone.peer.accel_bias]))
        issued = Identity.issue("one", start, start + DAY, issuer=ca, airframe=str(number))
        (pem := drone.ticket.with_suffix(".pem")).write_bytes(issued.to_pem())
        carrier = ca.vouch([], start + DAY)
        ticket = await drone.world.expect(now() - 60, now() + 3600, carrier=carrier)
        options = "--certificate", pem, "--camera", camera, "--camera-view", "70", "--check"
        words = *COMMAND, "-", *flags(drone.options), "--gripper", *options
        status, output, told = await run(*words, stdin=ticket.to_text().encode())

    assert (status, json.loads(output)["camera"]["detail"]) == (0, "pictures of 320 by 240 pixels")
    assert "Airframe: this is the enrolled airframe" in told


async def test_the_programs_work_side_by_side(air):
    """Each mostly waits, so together they take as long as one."""
    async with asyncio.TaskGroup() as flights:
        for flight in (
            the_example_delivers,
            the_command_checks_each_ticket_in_order,
            the_command_delivers,
            a_service_manager_stops_the_winch,
            the_command_calibrates,
            the_command_checks_both_witnesses,
        ):
            flights.create_task(flight(air))
