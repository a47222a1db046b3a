"""A door's deliveries as a calendar."""

import time
from datetime import datetime
from typing import override

from homeassistant.components.calendar import (
    CalendarEntity,
    CalendarEntityDescription,
    CalendarEvent,
)
from homeassistant.components.calendar.const import CalendarEntityFeature
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util import dt as dt_util

from .deliveries import expected
from .entity import DoorEntity
from .errors import translated_errors
from .h2auth_core.protocol.delivery import Delivery
from .runtime import H2AuthConfigEntry
from .words import say

PARALLEL_UPDATES = 0


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add a door's entities."""
    description = CalendarEntityDescription(key="deliveries")
    async_add_entities([DeliveryCalendar(entry.runtime_data, description)])


class DeliveryCalendar(DoorEntity, CalendarEntity):
    """On while a drone could get in. Deleting an event cancels its delivery."""

    _attr_supported_features = CalendarEntityFeature.DELETE_EVENT

    @property
    @override
    def event(self) -> CalendarEvent | None:
        """The present or next delivery."""
        return next(map(self._event, expected(self.runtime.door)), None)

    @override
    async def async_get_events(
        self, hass: HomeAssistant, start_date: datetime, end_date: datetime
    ) -> list[CalendarEvent]:
        """Return the deliveries whose windows touch a span, except the cancelled ones."""
        return [
            self._event(delivery)
            for delivery in sorted(self.runtime.door.deliveries.values(), key=_start)
            if (delivery.used or not delivery.cancelled)
            and delivery.ticket.start < end_date.timestamp()
            and delivery.ticket.end > start_date.timestamp()
        ]

    @override
    async def async_delete_event(
        self, uid: str, recurrence_id: str | None = None, recurrence_range: str | None = None
    ) -> None:
        """Cancel a delivery."""
        with translated_errors():
            await self.runtime.door.cancel_delivery(uid)

    def _event(self, delivery: Delivery) -> CalendarEvent:
        start, end = (
            dt_util.as_local(dt_util.utc_from_timestamp(unix_s))
            for unix_s in (delivery.ticket.start, delivery.ticket.end)
        )
        state = say(self.hass, f"common.delivery_{delivery.state(time.time())}")
        return CalendarEvent(start, end, delivery.name, description=state, uid=delivery.id)


def _start(delivery: Delivery) -> int:
    return delivery.ticket.start
