"""Adding a door, and changing its microphone or login. The microphone must be heard to work."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any, override

import probatio
from homeassistant.components import mqtt
from homeassistant.config_entries import SOURCE_USER, ConfigEntry, ConfigFlowResult
from homeassistant.const import (
    CONF_NAME,
    CONF_PASSWORD,
    CONF_URL,
    CONF_USERNAME,
    CONF_VERIFY_SSL,
    Platform,
)
from homeassistant.core import callback
from homeassistant.helpers.selector import (
    BooleanSelector,
    EntitySelector,
    EntitySelectorConfig,
    TextSelector,
    TextSelectorConfig,
    TextSelectorType,
)

from .cameras import lasting_id
from .const import CONF_CAMERA, CONF_DOCK_KEYS, CONF_SOUND_CARD, DOMAIN, NEXT_STEPS
from .dock_flow import DockFlow
from .h2auth_core.errors import MicrophoneError
from .h2auth_core.visit.self_test import try_microphone
from .microphone import async_learn_rate, create_ear
from .options_flow import DoorOptionsFlow
from .words import fault_key, hearing_placeholders

_LOGIN = probatio.Schema(
    {
        probatio.Optional(CONF_USERNAME): TextSelector(),
        probatio.Optional(CONF_PASSWORD): TextSelector(
            TextSelectorConfig(type=TextSelectorType.PASSWORD)
        ),
    }
)
_FORMS = {
    "camera": probatio.Schema(
        {
            probatio.Required(CONF_CAMERA): EntitySelector(
                EntitySelectorConfig(domain=Platform.CAMERA)
            )
        }
    ),
    "stream": probatio.Schema(
        {probatio.Required(CONF_URL): TextSelector(TextSelectorConfig(type=TextSelectorType.URL))}
    )
    .extend(_LOGIN.schema)
    .extend({probatio.Optional(CONF_VERIFY_SSL, default=True): BooleanSelector()}),
    "sound_card": probatio.Schema(
        {probatio.Required(CONF_SOUND_CARD, default="default"): TextSelector()}
    ),
    "reauth_confirm": _LOGIN,
}
_ADDRESSES = (CONF_CAMERA, CONF_URL, CONF_SOUND_CARD)
_NAME = probatio.Schema({probatio.Required(CONF_NAME, default="Front door"): TextSelector()})
_EXAMPLES = {
    "rtsp": "rtsp://doorbell.local:554/stream",
    "go2rtc": "rtsp://go2rtc.local:8554/front_door",
    "doorbird": "http://doorbird.local/bha-api/audio-receive.cgi",
    "esphome": "http://garage.local/audio/microphones/garage",
}


class DoorConfigFlow(DockFlow, domain=DOMAIN):
    """One entry is one door."""

    VERSION = 1
    _settings: dict[str, Any]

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
        return self.async_show_menu(step_id="user", menu_options=["camera", "stream", "sound_card"])

    async def async_step_reconfigure(self, _input: None = None) -> ConfigFlowResult:
        """Choose another microphone, and keep the deliveries."""
        if CONF_DOCK_KEYS in self._get_reconfigure_entry().data:
            return self.async_abort(reason="is_dock")
        return await self.async_step_user()

    async def async_step_reauth(self, _entry_data: Mapping[str, Any]) -> ConfigFlowResult:
        """Ask for the stream's new login."""
        return self._form("reauth_confirm")

    async def async_step_reauth_confirm(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take the new login."""
        if user_input is None:
            return self._form("reauth_confirm")
        known = self._get_reauth_entry().data
        settings = {key: known[key] for key in known.keys() - _LOGIN.schema.keys()} | user_input
        return await self._async_listen("reauth_confirm", user_input, settings)

    async def async_step_camera(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Take a camera entity."""
        if user_input is None:
            return self._form("camera")
        settings = {CONF_CAMERA: lasting_id(self.hass, user_input[CONF_CAMERA])}
        return await self._async_listen("camera", user_input, settings)

    async def async_step_stream(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Take a stream's address and login."""
        if user_input is None:
            return self._form("stream")
        settings = user_input | {CONF_URL: user_input[CONF_URL].strip()}
        return await self._async_listen("stream", user_input, settings)

    async def async_step_sound_card(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take an ALSA device of this machine."""
        if user_input is None:
            return self._form("sound_card")
        settings = {CONF_SOUND_CARD: user_input[CONF_SOUND_CARD].strip()}
        return await self._async_listen("sound_card", user_input, settings)

    async def async_step_usable(self, user_input: dict[str, Any]) -> ConfigFlowResult:
        """Name the door whose microphone has passed."""
        title = user_input[CONF_NAME].strip()
        return self.async_create_entry(
            title=title, data=self._settings, description_placeholders=NEXT_STEPS
        )

    @property
    def _entry(self) -> ConfigEntry | None:
        """The door that is being changed."""
        return self.hass.config_entries.async_get_entry(self.context.get("entry_id", ""))

    async def _async_listen(
        self, step_id: str, user_input: dict[str, Any], settings: dict[str, Any]
    ) -> ConfigFlowResult:
        address = {key: value for key, value in settings.items() if key in _ADDRESSES}
        for other in self._async_current_entries():
            if other is not self._entry and address.items() <= other.data.items():
                return self.async_abort(reason="already_configured")
        runtime = getattr(self._entry, "runtime_data", None)
        try:
            async with runtime.microphone_free() if runtime else nullcontext():
                settings = settings | await async_learn_rate(self.hass, settings)
                heard = hearing_placeholders(await try_microphone(create_ear(self.hass, settings)))
        except MicrophoneError as error:
            return self._form(
                step_id, user_input, fault_key(self.hass, settings, error), str(error)
            )
        if self.source != SOURCE_USER and self._entry:
            result = self.async_update_reload_and_abort(self._entry, data=settings)
            result["description_placeholders"] = heard
            return result
        self._settings = settings
        return self.async_show_form(
            step_id="usable", data_schema=_NAME, description_placeholders=heard
        )

    def _form(
        self,
        step_id: str,
        user_input: dict[str, Any] | None = None,
        error: str | None = None,
        cause: str = "",
    ) -> ConfigFlowResult:
        known = self._entry.data if self._entry else {}
        # The camera is stored by an id that the picker does not know, and a password is not shown.
        suggested = {key: known[key] for key in known.keys() - {CONF_CAMERA, CONF_PASSWORD}}
        return self.async_show_form(
            step_id=step_id,
            data_schema=self.add_suggested_values_to_schema(
                _FORMS[step_id], user_input or suggested
            ),
            errors={"base": error} if error else None,
            description_placeholders={"cause": cause, **_EXAMPLES},
        )
