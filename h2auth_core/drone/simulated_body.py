"""A drone that exists only as the sound of a simulated scene."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from ..audio.recording import Recording
from ..checks.report import Report
from ..simulator import Take
from ..simulator.live import LiveAir


class SimulatedBody:
    """Hears the drone's track of a take as it plays in real time, and pretends to winch."""

    def __init__(
        self,
        take: Take,
        *,
        started_at: float,
        hand_over_s: float,
        folder: Path | None = None,
        unix_time: Callable[[], float] = time.time,
    ) -> None:
        """Share with the door the Unix time of the first sample, and the air's folder."""
        self.hand_over_s = hand_over_s
        self._air = LiveAir(take, started_at, folder, unix_time)

    async def reach_position(self) -> None:
        """Wait for the scene to begin."""
        await asyncio.sleep(max(-self._air.now_s, 0))

    def record(self, duration_s: float) -> Awaitable[tuple[Recording, Report]]:
        """Return the part of the take that plays from now, once it has played."""
        return self._heard(max(self._air.now_s, 0), duration_s)

    async def release(self) -> None:
        """Take the time of lowering the parcel."""
        await asyncio.sleep(self.hand_over_s / 2)

    async def clear_line(self) -> None:
        """Take the time of raising the line."""
        await asyncio.sleep(self.hand_over_s / 2)

    async def _heard(self, start_s: float, duration_s: float) -> tuple[Recording, Report]:
        recording = await self._air.hear("drone", start_s, duration_s)
        return recording, self._air.take.report(start_s, duration_s)
