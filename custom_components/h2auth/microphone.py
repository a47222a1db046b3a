"""The microphone that a door's settings name."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import aiohttp
from homeassistant.const import CONF_PASSWORD, CONF_URL, CONF_USERNAME, CONF_VERIFY_SSL
from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from .cameras import async_source
from .const import CONF_CAMERA, CONF_DOCK_KEYS, CONF_SAMPLE_RATE, CONF_SOUND_CARD
from .dock import dock_client
from .h2auth_core.audio.microphone import BACK_OFF_S, StreamMicrophone
from .h2auth_core.audio.source import ESPHOME_RATE_HZ, Source
from .h2auth_core.visit.ear import Ear, LocalEar

_ASK_RATE = aiohttp.ClientTimeout(total=5)
# ESPHome serves one listener, and needs a moment to notice that the last one has left.
_ESPHOME_FREES_S = 0.5


def create_ear(
    hass: HomeAssistant,
    settings: Mapping[str, Any],
    *,
    after: Callable[[], Awaitable[None]] | None = None,
) -> Ear:
    """Return an ear that is not yet open.

    A visit gives `after`, which its stream or sound card first waits for. Only a visit's stream is
    connected again when it stalls, since a test is there to find that out.
    """
    if CONF_DOCK_KEYS in settings:
        return dock_client(hass, settings).ear()

    async def locate() -> Source:
        if after:
            await after()
        if CONF_CAMERA in settings:
            return await async_source(hass, settings[CONF_CAMERA])
        if CONF_SOUND_CARD in settings:
            return Source.alsa(settings[CONF_SOUND_CARD])
        return _stream(settings)

    return LocalEar(StreamMicrophone(locate, BACK_OFF_S if after else ()))


async def async_learn_rate(hass: HomeAssistant, settings: Mapping[str, Any]) -> dict[str, int]:
    """Return the setting for an ESPHome stream's rate. A failure is for the microphone to name."""
    if CONF_URL not in settings or not (source := _stream(settings)).is_esphome:
        return {}
    rate = {}
    with suppress(aiohttp.ClientError, TimeoutError, KeyError, ValueError):
        async with async_get_clientsession(hass).get(source.address, timeout=_ASK_RATE) as response:
            rate[CONF_SAMPLE_RATE] = int(response.headers["X-Audio-Sample-Rate"])
        await asyncio.sleep(_ESPHOME_FREES_S)
    return rate


def _stream(settings: Mapping[str, Any]) -> Source:
    return Source.stream(
        settings[CONF_URL],
        username=settings.get(CONF_USERNAME, ""),
        password=settings.get(CONF_PASSWORD, ""),
        rate_hz=settings.get(CONF_SAMPLE_RATE, ESPHOME_RATE_HZ),
        verify_tls=settings.get(CONF_VERIFY_SSL, True),
    )
