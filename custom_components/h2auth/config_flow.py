"""Adding a door: choose its microphone, which must then be heard to work."""

from typing import Any, override
from urllib.parse import urlsplit

import probatio
from homeassistant.components import mqtt
from homeassistant.config_entries import ConfigEntry, ConfigFlow, ConfigFlowResult
from homeassistant.const import CONF_NAME, CONF_PASSWORD, CONF_URL, CONF_USERNAME, Platform
from homeassistant.core import callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.selector import (
    EntitySelector,
    EntitySelectorConfig,
    TextSelector,
    TextSelectorConfig,
    TextSelectorType,
)

from .const import CONF_CAMERA, DOMAIN
from .h2auth_core.errors import MicrophoneError
from .microphone import create_microphone
from .options_flow import DoorOptionsFlow

_SCHEMES = {"rtsp", "rtsps", "rtmp", "rtmps", "http", "https"}
_LISTEN_S = 1.0

_NAME = {probatio.Required(CONF_NAME, default="Front door"): TextSelector()}
_FORMS = {
    "camera": probatio.Schema(
        {
            **_NAME,
            probatio.Required(CONF_CAMERA): EntitySelector(
                EntitySelectorConfig(domain=Platform.CAMERA)
            ),
        }
    ),
    "stream": probatio.Schema(
        {
            **_NAME,
            probatio.Required(CONF_URL): TextSelector(
                TextSelectorConfig(type=TextSelectorType.URL)
            ),
            probatio.Optional(CONF_USERNAME): TextSelector(),
            probatio.Optional(CONF_PASSWORD): TextSelector(
                TextSelectorConfig(type=TextSelectorType.PASSWORD)
            ),
        }
    ),
}


class DoorConfigFlow(ConfigFlow, domain=DOMAIN):
    """One entry is one door."""

    VERSION = 1

    @staticmethod
    @callback
    @override
    def async_get_options_flow(config_entry: ConfigEntry) -> DoorOptionsFlow:
        """Return the flow for a door's deliveries and settings."""
        return DoorOptionsFlow()

    @override
    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Ask where the sound comes from."""
        if not await mqtt.async_wait_for_mqtt_client(self.hass):
            return self.async_abort(reason="mqtt_required")
        return self.async_show_menu(step_id="user", menu_options=list(_FORMS))

    async def async_step_camera(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Take a camera entity."""
        if user_input is None:
            return self._form("camera")
        # The registry's id survives a change of the entity id.
        registered = er.async_get(self.hass).async_get(user_input[CONF_CAMERA])
        camera = registered.id if registered else user_input[CONF_CAMERA]
        self._async_abort_entries_match({CONF_CAMERA: camera})
        return await self._async_listen("camera", user_input, {CONF_CAMERA: camera})

    async def async_step_stream(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Take a stream's address and login."""
        if user_input is None:
            return self._form("stream")
        url = _stream_url(user_input[CONF_URL])
        if url is None:
            return self._form("stream", user_input, {CONF_URL: "invalid_url"})
        self._async_abort_entries_match({CONF_URL: url})
        login = {
            key: user_input[key] for key in (CONF_USERNAME, CONF_PASSWORD) if user_input.get(key)
        }
        return await self._async_listen("stream", user_input, {CONF_URL: url, **login})

    async def _async_listen(
        self, step_id: str, user_input: dict[str, Any], settings: dict[str, Any]
    ) -> ConfigFlowResult:
        microphone = create_microphone(self.hass, settings)
        try:
            await microphone.open()
            await microphone.record(_LISTEN_S)
        except MicrophoneError as error:
            return self._form(step_id, user_input, {"base": error.fault.value}, cause=str(error))
        finally:
            microphone.stop()
            await microphone.stopped()
        return self.async_create_entry(title=user_input[CONF_NAME].strip(), data=settings)

    def _form(
        self,
        step_id: str,
        user_input: dict[str, Any] | None = None,
        errors: dict[str, str] | None = None,
        *,
        cause: str = "",
    ) -> ConfigFlowResult:
        return self.async_show_form(
            step_id=step_id,
            data_schema=self.add_suggested_values_to_schema(_FORMS[step_id], user_input),
            errors=errors,
            description_placeholders={
                "cause": cause,
                "example": "rtsp://doorbell.local:554/stream",
            },
        )


def _stream_url(text: str) -> str | None:
    """Return an address as FFmpeg wants it, or None if it is not that of a network stream."""
    try:
        parts = urlsplit(text.strip())
        # Reading the port raises if it is no number, as when a password holds a slash.
        valid = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts.geturl() if valid else None
