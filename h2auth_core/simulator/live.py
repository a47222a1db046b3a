"""A take as it plays in real time, shared by processes that know its folder and its start."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..audio.recording import Recording
from ..errors import MicrophoneError, MicrophoneFault
from .beacon import wideband
from .take import Take

START_FILE = "started_at"
"""Holds the Unix time of the take's first sample."""
_PLAYED = "played"


@dataclass(frozen=True)
class LiveAir:
    """What the door's speaker plays goes into the folder, from where both sides hear it."""

    take: Take
    started_at: float
    folder: Path | None
    unix_time: Callable[[], float] = time.time

    @property
    def now_s(self) -> float:
        """How far the take has played."""
        return self.unix_time() - self.started_at

    async def play(self, sound: Recording) -> None:
        """Be the door's speaker."""
        await asyncio.gather(
            asyncio.to_thread(self._leave, sound, self.unix_time()), asyncio.sleep(sound.duration_s)
        )

    async def hear(
        self, side: Literal["drone", "verifier"], start_s: float, duration_s: float
    ) -> Recording:
        """Return a part of one side's sound, once it has played. With a beacon it is wideband."""
        track = self.take.drone if side == "drone" else self.take.verifier
        if start_s + duration_s > track.duration_s:
            raise MicrophoneError(MicrophoneFault.STALLED, "the simulated scene is over")
        await asyncio.sleep(start_s + duration_s - self.now_s)

        def heard() -> Recording:
            if played := self._played(start_s, duration_s):
                return wideband(self.take, side, start_s, duration_s, played)
            return track.cut(start_s, duration_s)

        return await asyncio.to_thread(heard)

    def _leave(self, sound: Recording, unix_s: float) -> None:
        assert self.folder
        (self.folder / _PLAYED).mkdir(exist_ok=True)
        path = self.folder / _PLAYED / f"{unix_s:.6f}.part"
        with path.open("wb") as file:
            sound.encode(file)
        path.rename(path.with_suffix(".wav"))

    def _played(self, start_s: float, duration_s: float) -> list[tuple[float, Recording]]:
        paths = (self.folder / _PLAYED).glob("*.wav") if self.folder else ()
        return [
            (at_s, Recording.from_file(path))
            for path in paths
            if start_s - 1 < (at_s := float(path.stem) - self.started_at) < start_s + duration_s
        ]
