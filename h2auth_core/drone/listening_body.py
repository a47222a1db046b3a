"""A drone that has a real microphone and nothing else, which is enough for a rehearsal."""

import asyncio
from collections.abc import Awaitable

from ..audio.microphone import Microphone
from ..audio.recording import Recording
from ..checks.level import weighted_level_db
from ..checks.report import Report


class ListeningBody:
    """Is always in position, and carries no parcel."""

    hand_over_s = 0.0

    def __init__(self, microphone: Microphone, *, hover_level_db: float | None) -> None:
        """Take an open microphone. With no `hover_level_db`, any level counts as the usual one."""
        self.level_db: float | None = None
        """The level of the last recording, from which to calibrate."""
        self._microphone = microphone
        self._hover_level_db = hover_level_db

    async def reach_position(self) -> None:
        """Return at once."""

    def record(self, duration_s: float) -> Awaitable[tuple[Recording, Report]]:
        """Record from now, and report the level."""
        return self._with_report(self._microphone.record(duration_s))

    async def release(self) -> None:
        """Refuse, since a rehearsal never gets this far."""
        raise RuntimeError("there is no parcel to release")

    async def clear_line(self) -> None:
        """Return at once."""

    async def _with_report(self, pending: Awaitable[Recording]) -> tuple[Recording, Report]:
        recording = await pending
        self.level_db = level_db = await asyncio.to_thread(weighted_level_db, recording)
        expected_db = level_db if self._hover_level_db is None else self._hover_level_db
        return recording, Report(level_db, expected_db)
