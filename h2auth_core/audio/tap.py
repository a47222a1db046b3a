"""One connection to a live source, decoded in a thread of its own."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

import numpy as np
from numpy.typing import NDArray

from ..errors import MicrophoneError, MicrophoneFault, UnusableAudioError
from .recording import Recording
from .source import Source
from .stream import STALL_S, Chunk, read_stream
from .timeline import Timeline

_WRONG_SPEED = 0.15
# Far below the least step of 16-bit audio. Muted A-law is constant but not zero.
_DEAD_SPAN = 1e-6


class Tap:
    """Connects once. Its failures are `MicrophoneError`."""

    def __init__(self) -> None:
        self.codec = ""
        """Known once live samples flow."""
        self._loop = asyncio.get_running_loop()
        self._thread: threading.Thread | None = None
        self._stop = threading.Event()
        self._progress = asyncio.Event()
        self._finished = asyncio.Event()
        self._lock = threading.Lock()
        self._timeline: Timeline | None = None
        self._captured: Recording | None = None
        self._failure: MicrophoneError | None = None

    async def open(self, locate: Callable[[], Awaitable[Source]], within_s: float) -> None:
        """Connect, and return once live samples flow."""
        try:
            async with asyncio.timeout(within_s):
                source = await locate()
                self._thread = threading.Thread(
                    target=self._listen, args=(source,), name="H2Auth microphone", daemon=True
                )
                self._thread.start()
                await self._until(lambda: bool(self.codec))
        except TimeoutError:
            raise self._why_not_live(within_s) from None

    def record(self, duration_s: float) -> Awaitable[Recording]:
        """Record from the moment of this call."""
        with self._lock:
            assert self._timeline, "the microphone is not open"
            self._captured = None
            self._timeline.start_capture(duration_s, time.monotonic())
        return self._recording(self._loop.time() + duration_s + STALL_S)

    def remains(self) -> Recording:
        """Return what came of a recording that failed, with zeros for the rest."""
        with self._lock:
            assert self._timeline
            # The last packet may have come just as the time was up.
            return self._captured or Recording(
                self._timeline.abandon_capture(), self._timeline.rate_hz
            )

    def stop(self) -> None:
        """Have the thread disconnect at its next packet or timeout."""
        self._stop.set()

    async def stopped(self) -> None:
        """Return once the thread is gone."""
        if self._thread:
            await self._finished.wait()
            self._thread.join()

    @property
    def failure(self) -> MicrophoneError:
        """Why the thread is gone."""
        return self._failure or MicrophoneError(MicrophoneFault.STALLED, "the stream stalls")

    async def _recording(self, deadline: float) -> Recording:
        try:
            async with asyncio.timeout_at(deadline):
                await self._until(lambda: self._captured is not None)
        except TimeoutError:
            self.stop()
            raise self.failure from None
        assert self._captured
        return self._captured

    async def _until(self, done: Callable[[], bool]) -> None:
        while not done():
            if self._finished.is_set():
                raise self.failure
            await self._progress.wait()
            self._progress.clear()

    def _why_not_live(self, within_s: float) -> MicrophoneError:
        with self._lock:
            if self._timeline is None:
                message = f"the stream gave no audio within {within_s:.0f} s"
                return MicrophoneError(MicrophoneFault.CANNOT_CONNECT, message)
            speed = self._timeline.speed
        if speed is None or abs(speed - 1) < _WRONG_SPEED:
            return MicrophoneError(MicrophoneFault.STALLED, "the stream stalls")
        return MicrophoneError(
            MicrophoneFault.WRONG_RATE,
            f"the stream runs at {speed:.1f} times its stated {self._timeline.rate_hz} Hz",
        )

    def _listen(self, source: Source) -> None:
        try:
            with closing(read_stream(source)) as chunks:
                for chunk in chunks:
                    if self._stop.is_set():
                        break
                    self._take(chunk)
        except MicrophoneError as error:
            self._failure = error
        finally:
            self._signal(self._finished)
            self._signal(self._progress)

    def _take(self, chunk: Chunk) -> None:
        with self._lock:
            timeline = self._timeline = self._timeline or Timeline(chunk.rate_hz)
            timeline.add(chunk.samples, chunk.timestamp_s, time.monotonic())
            if timeline.live and not self.codec:
                self.codec = chunk.codec
                self._signal(self._progress)
            if (capture := timeline.take_capture()) is not None:
                self._captured = _usable(capture, timeline.rate_hz)
                self._signal(self._progress)

    def _signal(self, event: asyncio.Event) -> None:
        # A stalled read can outlast the event loop, when the whole program is stopping.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(event.set)


def _usable(samples: NDArray[np.float32], rate_hz: int) -> Recording:
    try:
        recording = Recording(samples, rate_hz)
    except UnusableAudioError as error:
        raise MicrophoneError(MicrophoneFault.NO_AUDIO, str(error)) from None
    if np.ptp(samples) < _DEAD_SPAN:
        raise MicrophoneError(MicrophoneFault.SILENT, "the stream's audio is pure silence")
    return recording
