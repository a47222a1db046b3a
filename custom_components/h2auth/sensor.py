"""The status sensor of a door."""

from dataclasses import asdict
from typing import Any, override

from homeassistant.components.sensor import SensorEntity, SensorEntityDescription
from homeassistant.components.sensor.const import SensorDeviceClass
from homeassistant.core import HomeAssistant
from homeassistant.helpers.device_registry import DeviceInfo
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import DOMAIN
from .door import SIGNAL_STATUS, H2AuthConfigEntry
from .h2auth_core.visit.events import Status

PARALLEL_UPDATES = 0

_STATUS = SensorEntityDescription(
    key="status",
    translation_key="status",
    device_class=SensorDeviceClass.ENUM,
    options=[status.value for status in Status],
)


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add a door's sensor."""
    async_add_entities([StatusSensor(entry)])


class StatusSensor(SensorEntity):
    """What the door is doing, and for which visit."""

    _attr_has_entity_name = True
    _attr_should_poll = False
    entity_description = _STATUS

    def __init__(self, entry: H2AuthConfigEntry) -> None:
        self._door = entry.runtime_data
        self._signal = SIGNAL_STATUS.format(entry.entry_id)
        self._attr_unique_id = f"{entry.entry_id}_{_STATUS.key}"
        self._attr_device_info = DeviceInfo(identifiers={(DOMAIN, entry.entry_id)})

    @override
    async def async_added_to_hass(self) -> None:
        """Follow the door."""
        self.async_on_remove(
            async_dispatcher_connect(self.hass, self._signal, self.async_write_ha_state)
        )

    @property
    @override
    def native_value(self) -> str:
        """The door's status."""
        return self._door.status.value

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any] | None:
        """The visit that holds the door."""
        return asdict(visitor) if (visitor := self._door.visitor) else None
