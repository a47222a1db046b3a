"""The microphone that a door's settings name."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

from homeassistant.components import camera
from homeassistant.const import CONF_PASSWORD, CONF_URL, CONF_USERNAME
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er

from .const import CONF_CAMERA
from .h2auth_core.audio.microphone import StreamMicrophone
from .h2auth_core.errors import MicrophoneError, MicrophoneFault


def create_microphone(hass: HomeAssistant, settings: Mapping[str, Any]) -> StreamMicrophone:
    """Return a microphone that is not yet open."""
    return StreamMicrophone(partial(_async_stream_url, hass, settings))


async def _async_stream_url(hass: HomeAssistant, settings: Mapping[str, Any]) -> str:
    if CONF_CAMERA in settings:
        return await _async_camera_url(hass, settings[CONF_CAMERA])
    url: str = settings[CONF_URL]
    if CONF_USERNAME not in settings and CONF_PASSWORD not in settings:
        return url
    login = ":".join(
        quote(settings.get(key, ""), safe="") for key in (CONF_USERNAME, CONF_PASSWORD)
    )
    parts = urlsplit(url)
    return parts._replace(netloc=f"{login}@{parts.netloc.rpartition('@')[2]}").geturl()


async def _async_camera_url(hass: HomeAssistant, entity: str) -> str:
    cause = "the camera offers no stream"
    try:
        entity_id = er.async_validate_entity_id(er.async_get(hass), entity)
        if url := await camera.async_get_stream_source(hass, entity_id):
            return url
    except Exception as error:  # noqa: BLE001
        # Another integration's error may be of any class, and may quote the stream's password.
        cause = f"the camera is off or missing, or failed with {type(error).__name__}"
    raise MicrophoneError(MicrophoneFault.NO_SOURCE, cause)
