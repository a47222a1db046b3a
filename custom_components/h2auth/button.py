"""The button that tests microphone, messaging and any camera, with no drone and no box."""

from typing import override

from homeassistant.components.button import ButtonEntity, ButtonEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import DoorEntity
from .errors import failed, invalid
from .runtime import H2AuthConfigEntry
from .words import hearing_placeholders, say

PARALLEL_UPDATES = 0

_TEST = ButtonEntityDescription(key="self_test", entity_category=EntityCategory.DIAGNOSTIC)


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add a door's entities."""
    async_add_entities([SelfTestButton(entry.runtime_data, _TEST)])


class SelfTestButton(DoorEntity, ButtonEntity):
    """Reports in a notification, and fails if any part does."""

    @override
    async def async_press(self) -> None:
        """Run the test."""
        if self.runtime.door.visitor:
            raise invalid("door_busy")
        hass, health = self.hass, self.runtime.health
        await health.async_test()
        microphone = health.microphone_advice or say(hass, "common.check_not_assessed")
        if health.hearing:
            microphone = say(
                hass, "common.microphone_works", **hearing_placeholders(health.hearing)
            )
        messaging = say(hass, "common.messaging_fails")
        if health.round_trip_s is not None:
            messaging = say(
                hass, "common.messaging_works", time=f"{1000 * health.round_trip_s:.0f}"
            )
        report = say(hass, "common.self_test_report", microphone=microphone, messaging=messaging)
        if eye := self.runtime.eye:
            key = "common.camera_fails" if eye.fault else "common.camera_works"
            report += "\n" + say(hass, key, cause=eye.fault)
        self.runtime.journal.notify("self_test", report)
        if not (health.microphone_works and health.messaging_works) or (eye and eye.fault):
            raise failed("self_test_failed")
