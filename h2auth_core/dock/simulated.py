"""A dock's microphone, speaker and lid, where only a simulated scene is at hand."""

import asyncio
import time
from collections.abc import Awaitable
from pathlib import Path

import numpy as np

from ..audio.recording import MIN_RATE_HZ, Recording
from ..simulator import Take
from ..simulator.live import START_FILE, LiveAir
from ..visit.ports import DeliveryStore
from .lid import Lid

_HISS = 0.002


class SimulatedSound:
    """Hears the scene that is in a folder when it opens, and a faint hiss if none is playing."""

    codec = "pcm_s16le"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._air: LiveAir | None = None

    async def open(self) -> None:
        """Read the scene."""
        self._air = await asyncio.to_thread(self._load)

    def record(self, duration_s: float) -> Awaitable[Recording]:
        """Record from the moment of this call."""
        air = self._air
        if air and 0 <= air.now_s <= air.take.verifier.duration_s - duration_s:
            return air.hear("verifier", air.now_s, duration_s)
        hiss = _HISS * np.random.default_rng().standard_normal(round(duration_s * MIN_RATE_HZ))
        return asyncio.sleep(duration_s, Recording(hiss.astype(np.float32), MIN_RATE_HZ))

    async def play(self, sound: Recording) -> None:
        """Put a sound into the scene."""
        if self._air:
            await self._air.play(sound)

    def stop(self) -> None:
        """Let go of the scene."""
        self._air = None

    async def stopped(self) -> None:
        """Return at once."""

    def _load(self) -> LiveAir | None:
        start = self._folder / START_FILE
        if not start.exists():
            return None
        return LiveAir(Take.load(self._folder), float(start.read_text()), self._folder, time.time)


def simulated_lid(travel_s: float, store: DeliveryStore) -> Lid:
    """Return a lid whose contact follows its motor at once."""
    driven = [False]
    return Lid(driven.append, lambda: not driven[-1], travel_s, store)
