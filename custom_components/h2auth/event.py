"""Visits as events, for history and dashboards. The triggers are what moves the box."""

from typing import Any, override

from homeassistant.components.event import EventEntity, EventEntityDescription
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import DoorEntity
from .h2auth_core.visit.events import Trigger
from .results import Result
from .runtime import H2AuthConfigEntry

PARALLEL_UPDATES = 0

_VISIT = EventEntityDescription(
    key="visit",
    event_types=[
        Trigger.APPROACHING.value,
        *(result.value for result in Result if result is not Result.REHEARSAL_PASSED),
    ],
)


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add a door's entities."""
    async_add_entities([VisitEvent(entry.runtime_data, _VISIT)])


class VisitEvent(DoorEntity, EventEntity):
    """One event when a delivery's drone approaches, and one with its result."""

    @override
    async def async_added_to_hass(self) -> None:
        """Follow the journal."""
        await super().async_added_to_hass()
        self.runtime.journal.on_event = self._on_event

    @override
    async def async_will_remove_from_hass(self) -> None:
        """Stop following it."""
        self.runtime.journal.on_event = None

    @callback
    def _on_event(self, event_type: str, data: dict[str, Any]) -> None:
        self._trigger_event(event_type, data)
        self.async_write_ha_state()
