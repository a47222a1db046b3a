"""What a door is doing, what came of its last visit, what it expects, and its scores."""

from datetime import datetime
from typing import override

from homeassistant.components.sensor import SensorEntity, SensorEntityDescription
from homeassistant.components.sensor.const import SensorDeviceClass
from homeassistant.const import ATTR_NAME, EntityCategory, UnitOfLength
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.event import async_track_point_in_utc_time
from homeassistant.helpers.restore_state import RestoredExtraData, RestoreEntity
from homeassistant.util import dt as dt_util

from .const import ATTR_DELIVERY_ID, ATTR_END, ATTR_VISIT_ID
from .deliveries import expected
from .entity import DoorEntity
from .h2auth_core.visit.events import Status
from .results import Result
from .runtime import H2AuthConfigEntry

PARALLEL_UPDATES = 0

_STATUS = SensorEntityDescription(
    key="status", device_class=SensorDeviceClass.ENUM, options=[status.value for status in Status]
)
_LAST_RESULT = SensorEntityDescription(
    key="last_result",
    device_class=SensorDeviceClass.ENUM,
    options=[result.value for result in Result],
)
_NEXT_DELIVERY = SensorEntityDescription(
    key="next_delivery", device_class=SensorDeviceClass.TIMESTAMP
)
_DISTANCE = SensorEntityDescription(
    key="beacon_score",
    device_class=SensorDeviceClass.DISTANCE,
    native_unit_of_measurement=UnitOfLength.METERS,
    suggested_display_precision=1,
)
_SCORES = tuple(
    SensorEntityDescription(
        key=f"{check}_score",
        entity_category=EntityCategory.DIAGNOSTIC,
        entity_registry_enabled_default=check == "match",
        suggested_display_precision=1,
    )
    for check in ("match", "rotors", "liveness", "level", "motion")
)


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add a door's entities."""
    runtime = entry.runtime_data
    async_add_entities(
        [
            StatusSensor(runtime, _STATUS),
            LastResultSensor(runtime, _LAST_RESULT),
            NextDeliverySensor(runtime, _NEXT_DELIVERY),
            *(ScoreSensor(runtime, description) for description in _SCORES),
            *([ScoreSensor(runtime, _DISTANCE)] if runtime.dock else []),
        ]
    )


class StatusSensor(DoorEntity, SensorEntity):
    """What the door is doing, and for which visit."""

    @callback
    @override
    def _show(self) -> None:
        door = self.runtime.door
        self._attr_native_value = door.status.value
        self._attr_extra_state_attributes = {}
        if visitor := door.visitor:
            self._attr_extra_state_attributes = {
                ATTR_DELIVERY_ID: visitor.delivery_id,
                ATTR_VISIT_ID: visitor.visit_id,
                ATTR_NAME: visitor.name,
            }


class LastResultSensor(DoorEntity, SensorEntity, RestoreEntity):
    """The last visit's result, with its reason and advice in plain words."""

    @override
    async def async_added_to_hass(self) -> None:
        """Bring back the result from before a restart."""
        stored = await self.async_get_last_extra_data()
        if stored and stored.as_dict().get("result") in Result:
            self.runtime.journal.last_visit = stored.as_dict()
        await super().async_added_to_hass()

    @property
    @override
    def extra_restore_state_data(self) -> RestoredExtraData:
        """What to keep across a restart."""
        return RestoredExtraData(self.runtime.journal.last_visit or {})

    @callback
    @override
    def _show(self) -> None:
        attributes = dict(self.runtime.journal.last_visit or {})
        self._attr_native_value = attributes.pop("result", None)
        self._attr_extra_state_attributes = attributes


class NextDeliverySensor(DoorEntity, SensorEntity):
    """The start of the earliest window in which a drone could still get in."""

    _stop_timer: CALLBACK_TYPE | None = None

    @override
    async def async_will_remove_from_hass(self) -> None:
        """Stop waiting for the window's end."""
        self._refresh_at(None)

    @callback
    @override
    def _show(self) -> None:
        self._attr_native_value, self._attr_extra_state_attributes, end = None, {}, None
        for delivery in expected(self.runtime.door)[:1]:
            end = dt_util.utc_from_timestamp(delivery.ticket.end)
            self._attr_native_value = dt_util.utc_from_timestamp(delivery.ticket.start)
            self._attr_extra_state_attributes = {
                ATTR_DELIVERY_ID: delivery.id,
                ATTR_NAME: delivery.name,
                ATTR_END: end.isoformat(),
            }
        self._refresh_at(end)

    def _refresh_at(self, moment: datetime | None) -> None:
        if self._stop_timer:
            self._stop_timer()
            self._stop_timer = None
        if moment:
            self._stop_timer = async_track_point_in_utc_time(self.hass, self._door_changed, moment)


class ScoreSensor(DoorEntity, SensorEntity):
    """One check's score in the last attempt."""

    @callback
    @override
    def _show(self) -> None:
        if verdict := self.runtime.journal.verdict:
            check = verdict.checks[self.entity_description.key.removesuffix("_score")]
            self._attr_native_value = _rounded(check.score)
            self._attr_extra_state_attributes = {
                "passed": check.passed,
                "margin": _rounded(check.margin),
            }


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 2)
