"""`h2auth drone` with a camera, a microphone and a MAVLink peer, at the stack's door."""

import asyncio
import json
import sys
import threading
import time
from pathlib import Path
from subprocess import PIPE

import numpy as np

from h2auth_core.checks.level import weighted_level_db
from h2auth_core.drone.calibration import Calibration
from tests.support import http_audio
from tests.support.ground import PeerCamera, streaming
from tests.support.world import take_of


async def fly_with_camera(stack, monkeypatch, folder, peer, *options, lured_m):
    """Take off once the agent waits, and stop at the hold after 3 s in the air."""
    take, listener = take_of("genuine"), threading.local()
    sound = take.drone.resampled(http_audio.RATE_HZ)
    Calibration(weighted_level_db(sound)).save(folder / "hover.json")

    def scene(first, count, rate_hz, _level):
        if not first:
            listener.first = round((time.time() - start) * rate_hz) - count
        return sound.samples.take(listener.first + first + np.arange(count), mode="wrap")

    monkeypatch.setattr(http_audio, "tone", scene)
    peer.armed, peer.speed_m_s = False, 1.0
    with http_audio.http_audio() as microphone:
        async with peer, streaming(PeerCamera(peer)) as camera:
            drone = await asyncio.create_subprocess_exec(
                *(Path(sys.executable).with_name("h2auth"), "drone", folder / "drone.txt"),
                *("--broker", stack.broker.url, "--mavlink", peer.address, "--gripper"),
                *("--microphone", microphone.url, "--calibration", folder / "hover.json"),
                *("--camera", camera, "--camera-view", "70", "--release-delay", "0", *options),
                stdout=PIPE,
                stderr=PIPE,
            )
            try:
                async with asyncio.timeout(90):
                    before = await drone.stderr.readuntil(b"waiting for the drone")
                    stack.doorbell.play(take.verifier, start := time.time())
                    peer.armed = True
                    await asyncio.sleep(3)
                    peer.lured_m, peer.speed_m_s = lured_m, 0.0
                    output, after = await drone.communicate()
            finally:
                if drone.returncode is None:
                    drone.kill()
                    await drone.wait()
    return json.loads(output), (before + after).decode()
