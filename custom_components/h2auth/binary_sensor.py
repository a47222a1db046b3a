"""The health of a door's microphone and messaging, and whether it hears a drone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, override

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.const import EntityCategory, Platform
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import ATTR_MESSAGE
from .entity import DoorEntity, async_forget
from .health import Health
from .runtime import H2AuthConfigEntry

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class _Description(BinarySensorEntityDescription):
    works: Callable[[Health], bool | None]
    attributes: Callable[[Health], dict[str, Any] | None] = lambda _: None
    device_class: BinarySensorDeviceClass = BinarySensorDeviceClass.PROBLEM
    entity_category: EntityCategory = EntityCategory.DIAGNOSTIC


_SENSORS = (
    _Description(
        key="microphone",
        works=lambda health: health.microphone_works,
        attributes=lambda health: {ATTR_MESSAGE: health.microphone_advice},
    ),
    _Description(key="messaging", works=lambda health: health.messaging_works),
)
_DRONE_HEARD = BinarySensorEntityDescription(
    key="drone_heard", device_class=BinarySensorDeviceClass.SOUND
)


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add a door's entities."""
    async_add_entities(HealthSensor(entry.runtime_data, description) for description in _SENSORS)
    if entry.runtime_data.lookout:
        async_add_entities([DroneHeardSensor(entry.runtime_data, _DRONE_HEARD)])
    else:
        async_forget(entry.runtime_data, Platform.BINARY_SENSOR, _DRONE_HEARD)


class HealthSensor(DoorEntity, BinarySensorEntity):
    """On means a problem, as of the last test or visit."""

    entity_description: _Description

    @property
    @override
    def is_on(self) -> bool | None:
        """Whether this part is known to fail."""
        works = self.entity_description.works(self.runtime.health)
        return None if works is None else not works

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any] | None:
        """What to do about it."""
        return self.entity_description.attributes(self.runtime.health)


class DroneHeardSensor(DoorEntity, BinarySensorEntity):
    """On while a drone is heard. It keeps its state while a visit has the microphone."""

    @callback
    @override
    def _show(self) -> None:
        assert self.runtime.lookout
        self._attr_is_on = self.runtime.lookout.drone
        self._attr_available = self._attr_is_on is not None
