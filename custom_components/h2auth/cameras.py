"""What a door asks of other integrations' cameras: a stream's address, and a picture."""

import asyncio
from collections.abc import Awaitable, Callable

from homeassistant.components.camera import Camera, async_get_stream_source
from homeassistant.components.camera.helper import (
    async_get_stream_image,
    get_camera_from_entity_id,
)
from homeassistant.const import CONF_VERIFY_SSL
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er

from .h2auth_core.audio.source import Source
from .h2auth_core.errors import H2AuthError, MicrophoneError, MicrophoneFault


def lasting_id(hass: HomeAssistant, entity_id: str) -> str:
    """Return what to store of a camera: the registry's id survives a change of the entity id."""
    return entry.id if (entry := er.async_get(hass).async_get(entity_id)) else entity_id


async def async_source(hass: HomeAssistant, entity: str) -> Source:
    """Return a camera's stream, or raise `MicrophoneError`."""

    async def address(camera: Camera) -> tuple[str | None, bool]:
        # As for Home Assistant's own streams: most cameras sign their own certificates.
        verify_tls = bool(camera.stream_options.get(CONF_VERIFY_SSL))
        return await async_get_stream_source(hass, camera.entity_id), verify_tls

    try:
        url, verify_tls = await _async_ask(hass, entity, address)
    except H2AuthError as error:
        raise MicrophoneError(MicrophoneFault.NO_SOURCE, str(error)) from None
    if not url:
        raise MicrophoneError(MicrophoneFault.NO_SOURCE, "the camera offers no stream")
    return Source.stream(url, verify_tls=verify_tls)


async def async_picture(hass: HomeAssistant, entity: str, within_s: float) -> bytes:
    """Return a picture that a camera takes from now on, or raise `H2AuthError`."""
    try:
        async with asyncio.timeout(within_s):
            content = await _async_ask(hass, entity, _async_next_picture)
    except TimeoutError:
        raise H2AuthError(f"the camera gave no picture within {within_s:.0f} s") from None
    if not content:
        raise H2AuthError("the camera gave no picture")
    return content


async def _async_next_picture(camera: Camera) -> bytes | None:
    if camera.use_stream_for_stills:
        # A stream's last keyframe may be hours old, and show an earlier drone.
        return await async_get_stream_image(camera, wait_for_next_keyframe=True)
    return await camera.async_camera_image()


async def _async_ask[T](
    hass: HomeAssistant, entity: str, question: Callable[[Camera], Awaitable[T]]
) -> T:
    try:
        entity_id = er.async_validate_entity_id(er.async_get(hass), entity)
        return await question(get_camera_from_entity_id(hass, entity_id))
    except Exception as error:  # noqa: BLE001
        kind = type(error).__name__
    # Another integration's error may quote the camera's password, so it is not even our context.
    raise H2AuthError(f"the camera is off or missing, or failed with {kind}")
