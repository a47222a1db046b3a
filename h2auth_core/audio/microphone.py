"""Live microphones, which are open only for a visit or a test."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Protocol, TypeVar

from ..errors import MicrophoneError, MicrophoneFault
from .recording import Recording
from .source import Source
from .tap import Tap

_LOGGER = logging.getLogger(__name__)

LIVE_WITHIN_S = 15.0
BACK_OFF_S = (0.5, 1.0, 2.0, 4.0)
"""The pause before each try to get a lost stream back."""
_BACK_WITHIN_S = 20.0
"""Counted from the end of a recording. A visit waits 25 s, and is to learn the true reason."""


class Listener(Protocol):
    """Opens once, for a visit or a test. Its failures are `MicrophoneError`."""

    @property
    def codec(self) -> str:
        """FFmpeg's name for the codec, once the microphone is open."""

    async def open(self) -> None:
        """Return once live samples flow."""

    def stop(self) -> None:
        """Stop listening. Safe to call in any state."""

    async def stopped(self) -> None:
        """Return once a stopped microphone has let go of its source."""


class Microphone(Listener, Protocol):
    """A source of live sound."""

    def record(self, duration_s: float) -> Awaitable[Recording]:
        """Record from the moment of this call, whenever the result is awaited."""


_ListenerT = TypeVar("_ListenerT", bound=Listener)


@asynccontextmanager
async def opened(listener: _ListenerT) -> AsyncIterator[_ListenerT]:
    """Keep a microphone open, and let go of its source on the way out."""
    try:
        await listener.open()
        yield listener
    finally:
        listener.stop()
        await listener.stopped()


class StreamMicrophone:
    """A network stream or a sound card. Opens once.

    With a back-off, a stream that stalls or ends is connected again. A recording that it cut short
    has zeros for the rest, which a judge answers with a retry. That recording is handed over only
    once live samples flow again, so the next one is whole.
    """

    def __init__(
        self, locate: Callable[[], Awaitable[Source]], back_off_s: Sequence[float] = ()
    ) -> None:
        """`locate` gives the source, whose address some cameras change for each connection."""
        self._locate = locate
        self._back_off_s = back_off_s
        self._tap = self._newest = Tap()
        self._replaced = asyncio.Event()
        self._keeper: asyncio.Task[None] | None = None

    @classmethod
    def at(cls, source: Source, back_off_s: Sequence[float] = ()) -> "StreamMicrophone":
        """Return the microphone of a source that stays where it is."""
        return cls(lambda: asyncio.sleep(0, source), back_off_s)

    @property
    def codec(self) -> str:
        """FFmpeg's name for the codec, once the microphone is open."""
        return self._tap.codec

    async def open(self) -> None:
        """Connect, and return once live samples flow."""
        await self._tap.open(self._locate, LIVE_WITHIN_S)
        self._keeper = asyncio.create_task(self._keep_connected())

    def record(self, duration_s: float) -> Awaitable[Recording]:
        """Record from the moment of this call."""
        give_up_at = asyncio.get_running_loop().time() + duration_s + _BACK_WITHIN_S
        return self._recording(self._tap, self._tap.record(duration_s), give_up_at)

    def stop(self) -> None:
        """Disconnect at the next packet or timeout."""
        if self._keeper:
            self._keeper.cancel()
        self._newest.stop()

    async def stopped(self) -> None:
        """Return once no task or thread is left."""
        if self._keeper:
            await asyncio.wait([self._keeper])
        await self._newest.stopped()

    async def _recording(
        self, tap: Tap, pending: Awaitable[Recording], give_up_at: float
    ) -> Recording:
        try:
            return await pending
        except MicrophoneError:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(give_up_at):
                    while self._tap is tap and self._keeper and not self._keeper.done():
                        self._replaced.clear()
                        await self._replaced.wait()
            if self._tap is tap:
                raise
        return tap.remains()

    async def _keep_connected(self) -> None:
        try:
            while True:
                await self._tap.stopped()
                lost = self._tap.failure
                if lost.fault is not MicrophoneFault.STALLED or not await self._reconnect():
                    return
                _LOGGER.info("The microphone is back after a fault: %s", lost)
                self._replaced.set()
        finally:
            self._replaced.set()

    async def _reconnect(self) -> bool:
        for pause_s in self._back_off_s:
            await asyncio.sleep(pause_s)
            self._newest = tap = Tap()
            try:
                await tap.open(self._locate, LIVE_WITHIN_S)
            except MicrophoneError as error:
                # Some sources serve one listener, so each try lets go before the next.
                tap.stop()
                await tap.stopped()
                # Cameras lock an account after a few wrong passwords.
                if error.fault is MicrophoneFault.INVALID_AUTH:
                    break
            else:
                self._tap = tap
                return True
        return False
