"""A doorbell: MediaMTX serves RTSP, and a thread feeds it the simulated air as G.711.

It also serves a snapshot over HTTP, since Home Assistant needs libturbojpeg to take one from RTSP.
"""

import base64
import hashlib
import io
import json
import signal
import threading
import time
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from aiohttp import web
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from h2auth_core.audio.recording import Recording
from h2auth_core.simulator.pictures import view

from . import LOOPBACK
from .processes import Server, free_port, until

USERNAME = "viewer"
PASSWORD = "a@b#c/d?e-x%0Xy-%40"
"""Holds the characters that go wrong when a password is escaped twice, or not at all."""

_RATE_HZ = 8000
_PACKET = 160
_PACKETS_PER_PICTURE = 10
_SIZE = (320, 240)
_HISS = 0.002


class Doorbell(Server):
    """Hisses faintly until it is given a scene. Viewers need the login above."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.url = f"rtsp://{LOOPBACK}:{self.port}/doorbell"
        self._http_port = free_port()
        self.snapshot_url = f"http://{LOOPBACK}:{self._http_port}/snapshot.jpg"
        self._http: web.ServerRunner | None = None
        self._scene = (np.zeros(0, np.float32), 0.0)
        self._stopping = threading.Event()
        self._feeder: threading.Thread | None = None
        self.show(None)

    def show(self, thing: str | None) -> None:
        """See a garden: empty, or with a `drone` or a `loudspeaker`."""
        self._view = view(thing)

    def play(self, sound: Recording, start: float) -> None:
        """Hear a sound whose first sample is in the air at a given Unix time."""
        self._scene = (sound.resampled(_RATE_HZ).samples, start)

    def command(self) -> list[str | Path]:
        """Write the configuration, and return the command."""
        digest = base64.b64encode(hashlib.sha256(PASSWORD.encode()).digest()).decode()
        settings = {
            "rtspAddress": f"{LOOPBACK}:{self.port}",
            "rtspTransports": ["tcp"],
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": USERNAME, "pass": f"sha256:{digest}", "permissions": [{"action": "read"}]},
            ],
            "paths": {"doorbell": {}},
        }
        configuration = self.folder / "mediamtx.yml"
        configuration.write_text(json.dumps(settings))
        return ["mediamtx", configuration]

    async def start(self) -> None:
        """Start the server and the feed."""
        await super().start()
        self._http = web.ServerRunner(web.Server(self._snapshot))
        await self._http.setup()
        await web.TCPSite(self._http, LOOPBACK, self._http_port).start()
        feeding = threading.Event()
        self._stopping.clear()
        self._feeder = threading.Thread(target=self._feed, args=(feeding,), daemon=True)
        self._feeder.start()
        await until(feeding.is_set, "the doorbell's stream")

    async def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        """Stop the feed and the server."""
        self._stopping.set()
        if self._feeder:
            self._feeder.join()
        if self._http:
            await self._http.cleanup()
            self._http = None
        await super().stop(how)

    async def _snapshot(self, _request: web.BaseRequest) -> web.Response:
        self._picture().save(file := io.BytesIO(), "JPEG")
        return web.Response(body=file.getvalue(), content_type="image/jpeg")

    def _picture(self) -> Image.Image:
        picture = self._view.copy()
        ImageDraw.Draw(picture).text((8, picture.height - 18), f"{datetime.now(UTC):%T.%f}")
        return picture

    def _feed(self, feeding: threading.Event) -> None:
        # The muxer must not hold audio back until the next picture.
        options = {"rtsp_transport": "tcp", "max_interleave_delta": "1"}
        with av.open(self.url, "w", format="rtsp", container_options=options) as output:
            video = output.add_stream("libx264", rate=5, options={"tune": "zerolatency", "g": "5"})
            video.width, video.height = _SIZE
            audio = output.add_stream("pcm_mulaw", rate=_RATE_HZ, layout="mono")
            output.start_encoding()
            feeding.set()
            began, count = time.time(), 0
            # Like a real doorbell, it sends each packet once the packet's last sample has sounded.
            while not self._stopping.wait(began + (count + 1) * _PACKET / _RATE_HZ - time.time()):
                samples = self._air(began, count * _PACKET)
                frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "flt", "mono")
                frame.sample_rate, frame.time_base = _RATE_HZ, Fraction(1, _RATE_HZ)
                frame.pts = count * _PACKET
                output.mux(audio.encode(frame))
                if count % _PACKETS_PER_PICTURE == 0:
                    picture = av.VideoFrame.from_ndarray(np.asarray(self._picture().resize(_SIZE)))
                    picture.pts = count // _PACKETS_PER_PICTURE
                    output.mux(video.encode(picture))
                count += 1

    def _air(self, began: float, position: int) -> NDArray[np.float32]:
        scene, start = self._scene
        first = round((began - start) * _RATE_HZ) + position
        if 0 <= first <= len(scene) - _PACKET:
            return scene[first : first + _PACKET]
        return _HISS * np.random.default_rng().standard_normal(_PACKET, np.float32)
