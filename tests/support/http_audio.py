"""A microphone behind HTTP, on loopback, with the faults that real ones have."""

import base64
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

RATE_HZ = 8000
TONE_HZ = 440
_PACKET = 160
# Sun audio: 16-bit mono of unknown length.
_HEADER = b".snd" + b"".join(n.to_bytes(4) for n in (24, 2**32 - 1, 3, RATE_HZ, 1))


@contextmanager
def http_audio(*, login=None, level=0.3, speed=1.0, ends_after_s=60.0, body=None):
    """Serve a tone in real time, or a fixed body. Yields the server, with `url` and `listeners`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            given = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
            allowed = login is None or given.decode() == login
            self.send_response(200 if allowed else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="door"')
            self.end_headers()
            if allowed:
                server.listeners += 1
                with suppress(ConnectionError):
                    self.wfile.write(body) if body else self._stream()
                server.listeners -= 1

        def _stream(self):
            self.wfile.write(_HEADER)
            began = time.monotonic()
            for first in range(0, int(ends_after_s * RATE_HZ), _PACKET):
                due = began + (first + _PACKET) / RATE_HZ / speed
                if stopping.wait(due - time.monotonic()):
                    return
                tone = np.sin(2 * np.pi * TONE_HZ / RATE_HZ * np.arange(first, first + _PACKET))
                self.wfile.write((32767 * level * tone).astype(">i2").tobytes())

        def log_message(self, *_):
            pass

    stopping = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = False
        server.url = f"http://127.0.0.1:{server.server_port}/audio"
        server.listeners = 0
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            stopping.set()
            server.shutdown()
            thread.join()
