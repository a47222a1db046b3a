"""What all entities of a door share."""

from typing import override

from homeassistant.const import Platform
from homeassistant.core import callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.device_registry import DeviceInfo
from homeassistant.helpers.entity import Entity, EntityDescription

from .const import DOMAIN
from .runtime import DoorRuntime


class DoorEntity(Entity):
    """Shows a door's state, and follows its changes."""

    _attr_has_entity_name = True
    _attr_should_poll = False

    def __init__(self, runtime: DoorRuntime, description: EntityDescription) -> None:
        self.runtime = runtime
        self.entity_description = description
        self._attr_translation_key = description.key
        self._attr_unique_id = _unique_id(runtime, description)
        self._attr_device_info = DeviceInfo(identifiers={(DOMAIN, runtime.entry.entry_id)})

    @override
    async def async_added_to_hass(self) -> None:
        """Follow the door."""
        await super().async_added_to_hass()
        self.async_on_remove(self.runtime.async_add_listener(self._door_changed))
        self._show()

    @callback
    def _show(self) -> None:
        """Copy the door's state into attributes, where properties do not read it directly."""

    @callback
    def _door_changed(self, _now: object = None) -> None:
        self._show()
        self.async_write_ha_state()


@callback
def async_forget(runtime: DoorRuntime, platform: Platform, description: EntityDescription) -> None:
    """Remove the entity of something that the owner has switched off."""
    registry = er.async_get(runtime.hass)
    if entity_id := registry.async_get_entity_id(
        platform, DOMAIN, _unique_id(runtime, description)
    ):
        registry.async_remove(entity_id)


def _unique_id(runtime: DoorRuntime, description: EntityDescription) -> str:
    return f"{runtime.entry.entry_id}_{description.key}"
