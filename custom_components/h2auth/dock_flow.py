"""The steps of the config flow that discover a dock and pair with it."""

import re
from typing import Any, override

import probatio
from homeassistant.config_entries import SOURCE_IGNORE, ConfigFlow, ConfigFlowResult
from homeassistant.const import CONF_CODE, CONF_NAME
from homeassistant.helpers.selector import TextSelector
from homeassistant.helpers.service_info.mqtt import MqttServiceInfo
from homeassistant.util.json import json_loads_object

from .const import CONF_DOCK_KEYS, NEXT_STEPS
from .h2auth_core.errors import DockError, TicketError, TransportError
from .h2auth_core.visit.dock_client import pair_dock
from .transport import MqttTransport

_PAIR = probatio.Schema(
    {
        probatio.Required(CONF_CODE): TextSelector(),
        probatio.Required(CONF_NAME, default="Dock"): TextSelector(),
    }
)


class DockFlow(ConfigFlow):
    """Anyone can announce a dock, so nothing but its id is read, and only the code is trusted."""

    @override
    async def async_step_mqtt(self, discovery_info: MqttServiceInfo) -> ConfigFlowResult:
        """Offer a dock that waits to be paired, be it new or reset."""
        dock_id = discovery_info.topic.split("/")[2]
        try:
            announced = json_loads_object(discovery_info.payload)
        except ValueError:
            announced = {}
        waiting = announced.get("online") is True and announced.get("paired") is False
        if not waiting or not re.fullmatch("[0-9a-f]{16}", dock_id):
            return self.async_abort(reason="not_waiting")
        known = await self.async_set_unique_id(dock_id)
        if known and known.source == SOURCE_IGNORE:
            return self.async_abort(reason="not_waiting")
        self.context["title_placeholders"] = {CONF_NAME: f"Dock {dock_id[:4]}"}
        return await self.async_step_pair()

    async def async_step_pair(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Take the code that the dock shows."""
        assert self.unique_id
        errors = {}
        if user_input is not None:
            try:
                keys = await pair_dock(
                    MqttTransport(self.hass), self.unique_id, user_input[CONF_CODE]
                )
            except TicketError:
                errors[CONF_CODE] = "invalid_code"
            except DockError, TransportError:
                errors["base"] = "dock_silent"
            else:
                data = {CONF_DOCK_KEYS: keys.to_text()}
                entries = self.hass.config_entries
                if known := entries.async_entry_for_domain_unique_id(self.handler, self.unique_id):
                    return self.async_update_reload_and_abort(
                        known, data=data, reason="paired_again"
                    )
                return self.async_create_entry(
                    title=user_input[CONF_NAME].strip(),
                    data=data,
                    description_placeholders=NEXT_STEPS,
                )
        return self.async_show_form(
            step_id="pair",
            data_schema=self.add_suggested_values_to_schema(_PAIR, user_input),
            errors=errors,
            description_placeholders={"dock_id": self.unique_id},
        )
