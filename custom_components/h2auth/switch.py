"""The switch that lets a door take visits."""

from typing import Any, override

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import DoorEntity
from .errors import translated_errors
from .runtime import H2AuthConfigEntry

PARALLEL_UPDATES = 0


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add a door's entities."""
    async_add_entities([AcceptSwitch(entry.runtime_data, SwitchEntityDescription(key="accept"))])


class AcceptSwitch(DoorEntity, SwitchEntity):
    """Off sends every drone away. It is stored with the deliveries, so it outlasts a crash."""

    @property
    @override
    def is_on(self) -> bool:
        """Whether the door takes visits."""
        return self.runtime.door.enabled

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        """Take visits."""
        with translated_errors():
            await self.runtime.door.switch(enabled=True)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        """Refuse visits."""
        with translated_errors():
            await self.runtime.door.switch(enabled=False)
