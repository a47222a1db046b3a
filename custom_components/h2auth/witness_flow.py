"""The form that has a door listen for drones, and look at those that visit."""

from typing import Any

import probatio
from homeassistant.config_entries import ConfigFlowResult
from homeassistant.const import Platform
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.selector import BooleanSelector, EntitySelector, EntitySelectorConfig

from .cameras import lasting_id
from .const import CONF_LISTEN, CONF_MUST_SEE
from .delivery_flow import DeliveryFlow
from .h2auth_core.errors import H2AuthError

_LISTEN = probatio.Schema({probatio.Optional(CONF_LISTEN, default=False): BooleanSelector()})
_MUST_SEE = probatio.Schema(
    {probatio.Optional(CONF_MUST_SEE): EntitySelector(EntitySelectorConfig(domain=Platform.CAMERA))}
)


class WitnessFlow(DeliveryFlow):
    """A change reloads the door, which then imports what it needs."""

    async def async_step_witnesses(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Switch the two witnesses on or off."""
        registry, options = er.async_get(self.hass), dict(self.config_entry.options)
        known = options.pop(CONF_MUST_SEE, None)
        known = known and er.async_resolve_entity_id(registry, known)
        if user_input is None:
            return self._witness_form(options | ({CONF_MUST_SEE: known} if known else {}))
        options |= user_input
        if camera := user_input.get(CONF_MUST_SEE):
            if camera != known and (fault := await self._async_fault_of(camera)):
                return self._witness_form(user_input, *fault)
            options[CONF_MUST_SEE] = lasting_id(self.hass, camera)
        if self.runtime.door.visitor:
            return self._witness_form(user_input, "door_busy")
        if self.hass.config_entries.async_update_entry(self.config_entry, options=options):
            self.hass.config_entries.async_schedule_reload(self.config_entry.entry_id)
        return self.async_create_entry(data=options)

    async def _async_fault_of(self, camera: str) -> tuple[str, str] | None:
        """Try a camera on its everyday view, since one that always sees a drone guards nothing."""
        sight = await async_import_module(self.hass, f"{__package__}.sight")
        try:
            fooled = await sight.async_sees_drone(self.hass, camera)
        except H2AuthError as error:
            return "no_picture", str(error)
        return ("sees_drone", "") if fooled else None

    def _witness_form(
        self, suggested: dict[str, Any], error: str | None = None, cause: str = ""
    ) -> ConfigFlowResult:
        # A dock's microphone is at the far end of MQTT, which is no place for a steady stream.
        schema = _MUST_SEE if self.runtime.dock else _LISTEN.extend(_MUST_SEE.schema)
        return self.async_show_form(
            step_id="witnesses",
            data_schema=self.add_suggested_values_to_schema(schema, suggested),
            errors={"base": error} if error else None,
            description_placeholders={"cause": cause},
        )
