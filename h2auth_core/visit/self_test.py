"""Tries the microphone and the broker with no drone."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass

from ..audio.microphone import opened
from ..checks.level import weighted_level_db
from ..errors import TransportError
from .ear import Ear
from .ports import Transport

LISTEN_S = 1.0
TRUSTED_FOR_S = 300.0
"""How long a test answers drones' questions, so that asking cannot keep a microphone awake."""
_ECHO_TRIES = 10
_ECHO_S = 0.5


@dataclass(frozen=True)
class Hearing:
    """What a usable microphone delivered."""

    codec: str
    rate_hz: int
    level_db: float
    """A-weighted, relative to full scale."""


async def try_microphone(ear: Ear) -> Hearing:
    """Listen for a moment, keep no sound, and raise `MicrophoneError` if a visit would."""
    async with opened(ear):
        recording = (await ear.listen(LISTEN_S, None)).recording
    level_db = await asyncio.to_thread(weighted_level_db, recording)
    return Hearing(ear.codec, recording.rate_hz, level_db)


async def try_messaging(transport: Transport) -> float:
    """Return the seconds that a message takes to the broker and back, under our own topics."""
    topic, echo = f"h2auth/self-test/{secrets.token_hex(8)}", asyncio.Event()
    now = asyncio.get_running_loop().time
    unsubscribe = await transport.subscribe(topic, lambda _: echo.set())
    try:
        # The first message may overtake the subscription.
        for _ in range(_ECHO_TRIES):
            sent_at = now()
            transport.publish(topic, b"?")
            with suppress(TimeoutError):
                await asyncio.wait_for(echo.wait(), _ECHO_S)
                return now() - sent_at
    finally:
        unsubscribe()
    raise TransportError("a test message did not come back from the broker")
