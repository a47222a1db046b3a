"""The newest picture of the drone's down-looking camera."""

import asyncio
import re
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Protocol

import av
from PIL import Image

from ..audio.source import Source
from ..audio.stream import STALL_S, options_for
from ..errors import H2AuthError, MicrophoneError

_DEVICE = re.compile(r"/dev/(video\d+|v4l/[\w./:-]+)", re.ASCII)
_UNBUFFERED = {"fflags": "nobuffer"}
"""Whatever FFmpeg holds back makes a picture older than it seems."""
_REOPEN_S = 1.0


class Camera(Protocol):
    """Gives pictures as they are taken."""

    @property
    def fault(self) -> str:
        """Why there may be no picture."""

    def newest(self) -> tuple[Image.Image, float] | None:
        """Return a picture that was not returned before, and when it arrived. This may block."""


class StreamCamera:
    """Decodes on a thread of its own, and opens its source again whenever that fails."""

    def __init__(self, name: str) -> None:
        """`name` is a V4L2 device, such as /dev/video0, or a stream's URL."""
        self.fault = "it has sent none yet"
        self._newest: list[tuple[av.VideoFrame, float]] = []
        self._stopping = threading.Event()
        try:
            self._source = Source(name, "v4l2") if _DEVICE.fullmatch(name) else Source.stream(name)
        except MicrophoneError:
            raise H2AuthError("a camera is /dev/videoN, or an RTSP, RTMP or HTTP stream") from None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Read for as long as the block lasts."""
        thread = threading.Thread(target=self._keep_reading, name="camera", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            await asyncio.to_thread(thread.join, STALL_S)

    def newest(self) -> tuple[Image.Image, float] | None:
        """Return the last picture, in grey, with the `time.monotonic` of its arrival."""
        try:
            frame, at = self._newest.pop()
        except IndexError:
            return None
        return Image.fromarray(frame.to_ndarray(format="gray")), at

    def _keep_reading(self) -> None:
        while not self._stopping.is_set():
            try:
                self.fault = self._read()
            except av.FFmpegError as error:
                # Only this part of the error is free of the address and its password.
                self.fault = str(error.strerror)
            self._stopping.wait(_REOPEN_S)

    def _read(self) -> str:
        source = self._source
        options = options_for(source, "video") | _UNBUFFERED
        with av.open(source.address, "r", source.format, options, timeout=STALL_S) as container:
            if not container.streams.video:
                return "the stream has no video"
            track = container.streams.video[0]
            for packet in container.demux(track):
                if self._stopping.is_set():
                    break
                arrived_at = time.monotonic()
                with suppress(av.InvalidDataError):
                    for frame in track.decode(packet):
                        self._newest = [(frame, arrived_at)]
        return "the stream ended"
