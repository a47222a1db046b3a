import socket

import pytest

from devstack.processes import until
from h2auth_core.drone import camera as module
from h2auth_core.drone.camera import StreamCamera
from h2auth_core.errors import H2AuthError
from tests.support.autopilot import Peer
from tests.support.ground import PeerCamera, streaming


async def test_a_stream_that_ends_is_opened_again(monkeypatch):
    monkeypatch.setattr(module, "_REOPEN_S", 0.05)
    source = PeerCamera(Peer())
    async with streaming(source) as url, (camera := StreamCamera(url)).running():
        await until(camera.newest, "a picture")
        source.plugged_in = False
        await until(lambda: "none yet" not in camera.fault, "the stream's end")
        camera.newest()
        assert camera.newest() is None
        source.plugged_in = True
        await until(camera.newest, "a picture again")
        source.plugged_in = False


async def test_a_fault_is_named_without_the_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        camera = StreamCamera(f"rtsp://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/down")
        async with camera.running():
            await until(lambda: camera.fault == "Connection refused", "the refusal")


async def test_a_device_that_is_not_there_is_named():
    async with (camera := StreamCamera("/dev/v4l/by-id/no-such-camera")).running():
        await until(lambda: camera.fault == "No such file or directory", "the fault")


@pytest.mark.parametrize("name", ["", "flight.mp4", "file:///flight.mp4", "/dev/ttyAMA0"])
def test_only_a_device_or_a_stream_is_a_camera(name):
    with pytest.raises(H2AuthError, match="a camera is"):
        StreamCamera(name)
