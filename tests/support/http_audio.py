"""A microphone behind HTTP, on loopback, with the faults that real ones have."""

import base64
import ssl
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
import numpy as np

from devstack.carrier import write_certificate

RATE_HZ = 8000
TONE_HZ = 440
KINDS = {
    "au": ("/audio", "au", "pcm_s16be", RATE_HZ),
    "doorbird": ("/bha-api/audio-receive.cgi", "mulaw", "pcm_mulaw", 8000),
    "esphome": ("/audio/microphones/garage", "s16le", "pcm_s16le", 48000),
    "aac": ("/api/stream.aac", "adts", "aac", 16000),
    "mp3": ("/api/stream.mp3", "mp3", "libmp3lame", 44100),
    "flv": ("/flv", "flv", "aac", 16000),
    "ts": ("/api/stream.ts", "mpegts", "aac", 48000),
    "wav": ("/audio.wav", "wav", "pcm_alaw", 8000),
}
"""The path, container, codec and rate of each kind of device."""


def tone(first, count, rate_hz, level=0.3):
    return level * np.sin(2 * np.pi * TONE_HZ / rate_hz * np.arange(first, first + count))


def self_signed(server):
    """Return a TLS context for loopback, and leave its certificate in `server.certificate`."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        write_certificate(certificate := Path(folder, "crt"), key := Path(folder, "key"))
        context.load_cert_chain(certificate, key)
        server.certificate = certificate.read_text()
    return context


@contextmanager
def http_audio(
    *, login=None, level=0.3, speed=1.0, ends_after_s=60.0, body=None, kind="au", tls=False
):
    """Serve a tone in real time, or a fixed body. Yields the server, with `url` and `listeners`."""
    path, container, codec, rate_hz = KINDS[kind]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            given = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
            allowed = login is None or given.decode() == login
            busy = kind == "esphome" and server.listeners
            self.send_response(409 if busy else 200 if allowed else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="door"')
            self.send_header("X-Audio-Sample-Rate", str(rate_hz))
            self.end_headers()
            if allowed and not busy:
                server.listeners += 1
                with suppress(OSError, av.FFmpegError):
                    self.wfile.write(body) if body else self._stream()
                server.listeners -= 1

        def _stream(self):
            count, began = rate_hz // 50, time.monotonic()
            with av.open(self.wfile, "w", container, options={"flush_packets": "1"}) as output:
                track = output.add_stream(codec, rate=rate_hz, layout="mono")
                for first in range(0, int(ends_after_s * rate_hz), count):
                    if stopping.wait(began + (first + count) / rate_hz / speed - time.monotonic()):
                        return
                    samples = tone(first, count, rate_hz, level).astype(np.float32)
                    frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "flt", "mono")
                    frame.sample_rate, frame.time_base, frame.pts = (
                        rate_hz,
                        Fraction(1, rate_hz),
                        first,
                    )
                    output.mux(track.encode(frame))

        def log_message(self, *_):
            pass

    stopping = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = False
        if tls:
            server.socket = self_signed(server).wrap_socket(server.socket, server_side=True)
        server.url = f"http{'s' * tls}://127.0.0.1:{server.server_port}{path}"
        server.listeners = 0
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            stopping.set()
            server.shutdown()
            thread.join()
