"""RTSP cameras on loopback: MediaMTX for real codecs, and a small server for firmware faults."""

import asyncio
import json
import re
import struct
import time
from contextlib import asynccontextmanager, suppress
from fractions import Fraction
from itertools import count

import av
import numpy as np

from devstack import LOOPBACK
from devstack.processes import Server
from tests.support.http_audio import self_signed

RATE_HZ = 8000
PACKET = 160
MICROPHONE = (
    f"m=audio 0 RTP/AVP 96\r\na=rtpmap:96 L16/{RATE_HZ}/1\r\na=recvonly\r\na=control:microphone\r\n"
)
TALK_BACK = "m=audio 0 RTP/AVP 0\r\na=rtpmap:0 PCMU/8000\r\na=sendonly\r\na=control:talk-back\r\n"
VIDEO = "m=video 0 RTP/AVP 97\r\na=rtpmap:97 H264/90000\r\na=control:video\r\n"


class Air:
    """A sound that goes round and round from the moment that this is made."""

    def __init__(self, sound):
        self.sound = sound
        self.began = time.monotonic()

    async def packets(self, rate_hz=RATE_HZ, *, late_s=0.0, backlog_s=0.0):
        """Yield (timestamp, samples) of 20 ms, each once its last sample has sounded."""
        samples, size = self.sound.resampled(rate_hz).samples, rate_hz // 50
        origin = round((time.monotonic() - self.began - late_s - backlog_s) * rate_hz)
        for stamp in count(0, size):
            end = origin + stamp + size
            if (early_s := self.began + end / rate_hz + late_s - time.monotonic()) > 0:
                await asyncio.sleep(early_s)
            yield stamp, samples.take(range(end - size, end), mode="wrap")


class Camera:
    """Serves 16-bit audio. A test overrides what each connection offers and sends."""

    def __init__(self, air):
        self.air = air
        self.connected_at = []
        self.listeners = 0
        self.asked_for = []
        self.set_up = []
        """The name of each track that a client opened."""

    async def tracks(self, connection):
        return VIDEO + MICROPHONE

    def packets(self, connection):
        return self.air.packets()

    @asynccontextmanager
    async def serving(self, *, tls=False):
        context = self_signed(self) if tls else None
        async with await asyncio.start_server(self._serve, LOOPBACK, 0, ssl=context) as server:
            self.url = f"rtsp{'s' * tls}://{LOOPBACK}:{server.sockets[0].getsockname()[1]}/door"
            yield self
            server.abort_clients()

    async def _serve(self, reader, writer):
        connection, sender = len(self.connected_at), None
        self.connected_at.append(time.monotonic())
        self.listeners += 1
        with suppress(OSError, asyncio.IncompleteReadError):
            while True:
                if (first := await reader.readexactly(1)) == b"$":  # A receiver's report.
                    await reader.readexactly(int.from_bytes((await reader.readexactly(3))[1:]))
                    continue
                request = (first + await reader.readuntil(b"\r\n\r\n")).decode()
                writer.write(await self._answer(request, connection))
                if request.startswith("PLAY"):
                    sender = asyncio.create_task(self._send(writer, connection))
        self.listeners -= 1
        writer.close()
        if sender:
            sender.cancel()

    async def _answer(self, request, connection):
        method, address, _ = request.split(maxsplit=2)
        lines, body = ["RTSP/1.0 200 OK", re.search(r"CSeq: \d+", request)[0], "Session: 1"], ""
        if method == "DESCRIBE":
            self.asked_for.append(address.rpartition("/")[2])
            body = f"v=0\r\ns=Door\r\nt=0 0\r\n{await self.tracks(connection)}"
            lines += ["Content-Type: application/sdp", f"Content-Length: {len(body)}"]
        elif method == "SETUP":
            self.set_up.append(address.rpartition("/")[2])
            lines.append(re.search(r"Transport: [^\r]+", request)[0])
        return "\r\n".join([*lines, "", body]).encode()

    async def _send(self, writer, connection):
        sequence = count()
        async for stamp, samples in self.packets(connection):
            header = struct.pack(">BBHII", 0x80, 96, next(sequence) % 2**16, 10**6 + stamp, 1)
            packet = header + (32767 * samples.clip(-1, 1)).astype(">i2").tobytes()
            writer.write(b"$\0" + len(packet).to_bytes(2) + packet)


class MediaMtx(Server):
    """Relays whatever is published to it."""

    def command(self):
        settings = {
            "rtspAddress": f"{LOOPBACK}:{self.port}",
            "rtspTransports": ["tcp"],
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
            "paths": {"all_others": {}},
        }
        (configuration := self.folder / "mediamtx.yml").write_text(json.dumps(settings))
        return ["mediamtx", configuration]

    @asynccontextmanager
    async def publishing(self, air, codec, rate_hz, layout):
        """Encode the air to a path of its own, and yield that path's address."""
        url = f"rtsp://{LOOPBACK}:{self.port}/{codec}-{id(air)}"

        async def feed():
            async for stamp, samples in air.packets(rate_hz):
                frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "flt", "mono")
                frame.sample_rate, frame.time_base, frame.pts = rate_hz, Fraction(1, rate_hz), stamp
                output.mux(track.encode(frame))

        with av.open(url, "w", "rtsp", container_options={"rtsp_transport": "tcp"}) as output:
            track = output.add_stream(codec, rate=rate_hz, layout=layout)
            output.start_encoding()
            feeding = asyncio.create_task(feed())
            try:
                yield url
            finally:
                feeding.cancel()
