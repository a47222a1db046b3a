"""A Raspberry Pi's pins and sound card."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from typing import BinaryIO, cast

import av

from ..audio.microphone import opened
from ..audio.recording import Recording
from ..audio.source import Source
from ..checks.beacon import CODE_BYTES, MIN_RATE_HZ
from ..checks.policy import ATTEMPTS
from ..errors import DockError, MicrophoneError, MicrophoneFault
from ..visit.ear import Ear
from ..visit.ports import DeliveryStore
from .lid import Lid


def gpio_lid(
    pin: int, sensor_pin: int | None, travel_s: float, store: DeliveryStore, parts: ExitStack
) -> Lid:
    """Return a lid that a high pin holds open, and whose contact pulls its pin low when shut."""
    try:
        import gpiozero
    except ImportError:
        raise DockError("the lid's pins need the extra `dock`: pip install '.[dock]'") from None
    try:
        # The lid keeps its position until `resume` has read where that is.
        output = parts.enter_context(gpiozero.DigitalOutputDevice(pin, initial_value=None))
        contact = None
        if sensor_pin is not None:
            contact = parts.enter_context(gpiozero.Button(sensor_pin, bounce_time=0.05))
    except (gpiozero.GPIOZeroError, OSError) as error:
        raise DockError(f"cannot use the lid's pins: {error}") from None
    lid = Lid(
        lambda to_open: output.on() if to_open else output.off(),
        (lambda: bool(contact.is_pressed)) if contact else None,
        travel_s,
        store,
    )
    if contact:
        loop = asyncio.get_running_loop()
        contact.when_pressed = contact.when_released = lambda: loop.call_soon_threadsafe(
            lid.changed
        )
    return lid


class AlsaSpeaker:
    """A sound card's output."""

    def __init__(self, device: str) -> None:
        self._device = Source.alsa(device).address

    async def play(self, sound: Recording) -> None:
        """Start a sound at once, and return when it is over."""
        try:
            # For ALSA, FFmpeg takes the device's name where it would take a file.
            await asyncio.to_thread(sound.encode, cast(BinaryIO, self._device), container="alsa")
        except av.FFmpegError as error:
            message = f"the speaker cannot play ({error.strerror})"
            raise MicrophoneError(MicrophoneFault.NO_AUDIO, message) from None


async def try_ear(new_ear: Callable[[], Ear]) -> None:
    """Raise unless the microphone works and, where there is a beacon, hears it."""
    async with opened(new_ear()) as ear:
        heard = await ear.listen(ATTEMPTS[0].duration_s, secrets.token_bytes(CODE_BYTES))
    if ear.range_m and heard.recording.rate_hz < MIN_RATE_HZ:
        raise DockError(f"the beacon needs a microphone of {MIN_RATE_HZ} Hz or more")
    if ear.range_m and heard.beacon is None:
        raise DockError("the microphone does not hear the beacon: check the speaker and its volume")
