"""What a door listens with: a microphone, and perhaps a speaker for the beacon."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Protocol

from ..audio.microphone import Listener, Microphone
from ..audio.recording import Recording
from ..checks.beacon import BeaconHeard, beacon_sound, hear_beacon


@dataclass(frozen=True)
class Heard:
    """One recording at the door, and when the door's own beacon sounded in it."""

    recording: Recording
    beacon: BeaconHeard | None = None


class Ear(Listener, Protocol):
    """A door's microphone, here or in a dock."""

    @property
    def range_m(self) -> float | None:
        """Once it is open: the greatest distance that passes, if there is a beacon."""

    def listen(self, duration_s: float, code: bytes | None) -> Awaitable[Heard]:
        """Record from the moment of this call, and play a code if there is a speaker."""


class Speaker(Protocol):
    """Plays the beacon."""

    async def play(self, sound: Recording) -> None:
        """Start a sound at once, and return when it is over."""


@dataclass(frozen=True)
class Beacon:
    """A speaker beside the microphone, and the greatest distance that passes."""

    speaker: Speaker
    range_m: float


class LocalEar:
    """A microphone that this machine reads itself."""

    def __init__(self, microphone: Microphone, beacon: Beacon | None = None) -> None:
        self.range_m = beacon.range_m if beacon else None
        self.open, self.stop, self.stopped = microphone.open, microphone.stop, microphone.stopped
        self._microphone = microphone
        self._beacon = beacon

    @property
    def codec(self) -> str:
        """FFmpeg's name for the microphone's codec."""
        return self._microphone.codec

    def listen(self, duration_s: float, code: bytes | None) -> Awaitable[Heard]:
        """Record from the moment of this call, and play a code if there is a speaker."""
        return self._heard(self._microphone.record(duration_s), code)

    async def _heard(self, pending: Awaitable[Recording], code: bytes | None) -> Heard:
        if self._beacon is None or code is None:
            return Heard(await pending)
        recording = asyncio.ensure_future(pending)
        try:
            await self._beacon.speaker.play(await asyncio.to_thread(beacon_sound, code))
            heard = await recording
        finally:
            recording.cancel()
        return Heard(heard, await asyncio.to_thread(hear_beacon, heard, code))
