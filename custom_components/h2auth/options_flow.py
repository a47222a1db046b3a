"""The menu behind a door's cogwheel, with its tests and settings."""

import asyncio
from typing import Any

import probatio
from homeassistant.config_entries import ConfigEntryState, ConfigFlowResult
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.selector import BooleanSelector

from .const import CONF_ASK_FIRST, CONF_KEEP_RECORDINGS
from .h2auth_core.visit.events import Status
from .recordings import KEPT_PAIRS
from .services import async_test_box
from .witness_flow import WitnessFlow

_SETTINGS = probatio.Schema(
    {
        probatio.Optional(key, default=False): BooleanSelector()
        for key in (CONF_ASK_FIRST, CONF_KEEP_RECORDINGS)
    }
)


class DoorOptionsFlow(WitnessFlow):
    """Offers only what can be done just now."""

    _box_test: asyncio.Task[bool] | None = None

    async def async_step_init(self, _input: None = None) -> ConfigFlowResult:
        """Ask what to do."""
        if self.config_entry.state is not ConfigEntryState.LOADED:
            return self.async_abort(reason="not_loaded")
        offered = {
            "box_is_closed": self.runtime.door.status is Status.NOT_CLOSED,
            "new_delivery": True,
            "paste_ticket": True,
            "repeat_delivery": self.repeatable(),
            "cancel_delivery": self.cancellable(),
            "rehearsal": True,
            "test_box": True,
            "recordings": await self.runtime.recordings.async_count(),
            "witnesses": True,
            "settings": True,
        }
        return self.async_show_menu(
            step_id="init", menu_options=[step for step, shown in offered.items() if shown]
        )

    async def async_step_box_is_closed(self, _input: None = None) -> ConfigFlowResult:
        """Take the owner's word where the automation could give none."""
        door = self.runtime.door
        if door.visitor and door.status is Status.NOT_CLOSED:
            door.confirm_closed(door.visitor.visit_id)
        return self.async_abort(reason="box_is_closed")

    async def async_step_test_box(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Warn that the box will move."""
        if user_input is None:
            return self.async_show_form(step_id="test_box")
        return await self.async_step_testing_box()

    async def async_step_testing_box(self, _input: None = None) -> ConfigFlowResult:
        """Wait while the box opens and closes."""
        if self._box_test is None:
            test = async_test_box(self.hass, self.runtime.door)
            self._box_test = self.hass.async_create_task(test, eager_start=False)
        if self._box_test.done():
            return self.async_show_progress_done(next_step_id="box_tested")
        return self.async_show_progress(
            step_id="testing_box", progress_action="testing_box", progress_task=self._box_test
        )

    async def async_step_box_tested(self, _input: None = None) -> ConfigFlowResult:
        """Tell how the box did."""
        assert self._box_test
        try:
            sensed = self._box_test.result()
        except HomeAssistantError as error:
            return self.async_abort(
                reason="refused", description_placeholders={"cause": str(error)}
            )
        return self.async_abort(reason="box_works" if sensed else "box_unconfirmed")

    async def async_step_recordings(self, _input: None = None) -> ConfigFlowResult:
        """Link to the kept recordings."""
        recordings = self.runtime.recordings
        return self.async_abort(
            reason="recordings",
            description_placeholders={
                "count": str(await recordings.async_count()),
                # The frontend would take a Markdown link for one of its own pages.
                "link_start": f'<a href="{recordings.link()}" target="_blank">',
                "link_end": "</a>",
            },
        )

    async def async_step_settings(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Change how the door behaves."""
        if user_input is None:
            return self.async_show_form(
                step_id="settings",
                data_schema=self.add_suggested_values_to_schema(
                    _SETTINGS, self.config_entry.options
                ),
                description_placeholders={"count": str(KEPT_PAIRS)},
            )
        if not user_input[CONF_KEEP_RECORDINGS]:
            await self.runtime.recordings.async_delete()
        return self.async_create_entry(data=self.config_entry.options | user_input)
