"""A drone that exists only as the sound of a simulated scene."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from ..audio.recording import Recording
from ..checks.report import Report
from ..errors import MicrophoneError, MicrophoneFault
from ..simulator import Take


class SimulatedBody:
    """Hears the drone's track of a take as it plays in real time, and pretends to winch."""

    def __init__(
        self,
        take: Take,
        *,
        started_at: float,
        hand_over_s: float,
        unix_time: Callable[[], float] = time.time,
    ) -> None:
        """`started_at` is the Unix time of the take's first sample, which the doorbell shares."""
        self.hand_over_s = hand_over_s
        self._take = take
        self._started_at = started_at
        self._unix_time = unix_time

    async def reach_position(self) -> None:
        """Wait for the scene to begin."""
        await asyncio.sleep(max(self._started_at - self._unix_time(), 0))

    def record(self, duration_s: float) -> Awaitable[tuple[Recording, Report]]:
        """Return the part of the take that plays from now, once it has played."""
        return self._heard(max(self._unix_time() - self._started_at, 0), duration_s)

    async def release(self) -> None:
        """Take the time of lowering the parcel."""
        await asyncio.sleep(self.hand_over_s / 2)

    async def clear_line(self) -> None:
        """Take the time of raising the line."""
        await asyncio.sleep(self.hand_over_s / 2)

    async def _heard(self, start_s: float, duration_s: float) -> tuple[Recording, Report]:
        if start_s + duration_s > self._take.drone.duration_s:
            raise MicrophoneError(MicrophoneFault.STALLED, "the simulated scene is over")
        await asyncio.sleep(self._started_at + start_s + duration_s - self._unix_time())
        return self._take.drone.cut(start_s, duration_s), self._take.report(start_s, duration_s)
