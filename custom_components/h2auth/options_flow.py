"""A door's deliveries and settings. Flow input reaches neither Recorder nor a trace."""

import time
from datetime import timedelta
from typing import Any

import probatio
from homeassistant.config_entries import ConfigEntryState, ConfigFlowResult, OptionsFlow
from homeassistant.const import CONF_NAME
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.selector import (
    BooleanSelector,
    DateTimeSelector,
    QrCodeSelector,
    QrCodeSelectorConfig,
    SelectOptionDict,
    SelectSelector,
    SelectSelectorConfig,
    TextSelector,
    TextSelectorConfig,
)
from homeassistant.util import dt as dt_util

from .const import (
    ATTR_DELIVERY_ID,
    ATTR_END,
    ATTR_ROTOR_TELEMETRY,
    ATTR_START,
    ATTR_TICKET,
    CONF_ASK_FIRST,
)
from .deliveries import async_import_delivery, async_mint_delivery
from .h2auth_core.errors import DeliveryError, H2AuthError
from .h2auth_core.protocol.delivery import DeliveryState
from .h2auth_core.visit.door import Door

_USUAL_WINDOW = timedelta(hours=4)
_TICKET_FIELD = TextSelector(TextSelectorConfig(multiline=True))
_NEW = probatio.Schema(
    {
        probatio.Required(CONF_NAME): TextSelector(),
        probatio.Required(ATTR_START): DateTimeSelector(),
        probatio.Required(ATTR_END): DateTimeSelector(),
        probatio.Optional(ATTR_ROTOR_TELEMETRY, default=False): BooleanSelector(),
    }
)
_PASTE = probatio.Schema(
    {probatio.Required(CONF_NAME): TextSelector(), probatio.Required(ATTR_TICKET): _TICKET_FIELD}
)
_SETTINGS = probatio.Schema({probatio.Optional(CONF_ASK_FIRST, default=False): BooleanSelector()})


class DoorOptionsFlow(OptionsFlow):
    """The menu behind a door's cogwheel."""

    @property
    def _door(self) -> Door:
        if self.config_entry.state is not ConfigEntryState.LOADED:
            raise DeliveryError("the door is not running")
        door: Door = self.config_entry.runtime_data
        return door

    async def async_step_init(self, _input: None = None) -> ConfigFlowResult:
        """Ask what to do."""
        if self.config_entry.state is not ConfigEntryState.LOADED:
            return self.async_abort(reason="not_loaded")
        return self.async_show_menu(
            step_id="init",
            menu_options=["new_delivery", "paste_ticket", "cancel_delivery", "settings"],
        )

    async def async_step_new_delivery(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Make a delivery's keys here, and show the drone's ticket."""
        if user_input is None:
            now = dt_util.now()
            window = {ATTR_START: now, ATTR_END: now + _USUAL_WINDOW}
            suggested = {key: f"{moment:%Y-%m-%d %H:%M}:00" for key, moment in window.items()}
            return self._form("new_delivery", _NEW, suggested)
        try:
            _, ticket = await async_mint_delivery(
                self._door,
                user_input[CONF_NAME],
                cv.datetime(user_input[ATTR_START]),
                cv.datetime(user_input[ATTR_END]),
                rotor_telemetry=user_input[ATTR_ROTOR_TELEMETRY],
            )
        except H2AuthError as error:
            return self._form("new_delivery", _NEW, user_input, error)
        shown = {
            probatio.Optional("qr_code"): QrCodeSelector(
                QrCodeSelectorConfig(data=ticket, scale=4)
            ),
            # Editable, because the frontend lets nobody copy from a read-only field.
            probatio.Optional(ATTR_TICKET): _TICKET_FIELD,
        }
        return self._form("show_ticket", probatio.Schema(shown), {ATTR_TICKET: ticket})

    async def async_step_show_ticket(self, _input: dict[str, Any]) -> ConfigFlowResult:
        """Finish, once the owner has taken the ticket."""
        return self.async_abort(reason="delivery_added")

    async def async_step_paste_ticket(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take the home's ticket from a carrier."""
        if user_input is None:
            return self._form("paste_ticket", _PASTE)
        try:
            await async_import_delivery(
                self.hass, self._door, user_input[CONF_NAME], user_input[ATTR_TICKET]
            )
        except H2AuthError as error:
            return self._form("paste_ticket", _PASTE, user_input, error)
        return self.async_abort(reason="delivery_added")

    async def async_step_cancel_delivery(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Cancel one of the deliveries that could still come."""
        try:
            if user_input is not None:
                await self._door.cancel_delivery(user_input[ATTR_DELIVERY_ID])
                return self.async_abort(reason="delivery_cancelled")
            options = _expected(self._door)
        except H2AuthError as error:
            return self.async_abort(
                reason="refused", description_placeholders={"cause": str(error)}
            )
        if not options:
            return self.async_abort(reason="no_deliveries")
        choice = SelectSelector(SelectSelectorConfig(options=options))
        return self._form(
            "cancel_delivery", probatio.Schema({probatio.Required(ATTR_DELIVERY_ID): choice})
        )

    async def async_step_settings(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Change how the door behaves."""
        if user_input is None:
            return self._form("settings", _SETTINGS, dict(self.config_entry.options))
        return self.async_create_entry(data=user_input)

    def _form(
        self,
        step_id: str,
        schema: probatio.Schema,
        values: dict[str, Any] | None = None,
        error: H2AuthError | None = None,
    ) -> ConfigFlowResult:
        return self.async_show_form(
            step_id=step_id,
            data_schema=self.add_suggested_values_to_schema(schema, values),
            errors={"base": "refused"} if error else None,
            description_placeholders={"cause": str(error or "")},
        )


def _expected(door: Door) -> list[SelectOptionDict]:
    return [
        SelectOptionDict(
            value=delivery.id,
            label=f"{delivery.name} ({_local(delivery.ticket.start)})",
        )
        for delivery in sorted(door.deliveries.values(), key=lambda each: each.ticket.start)
        if delivery.state(time.time()) in {DeliveryState.SCHEDULED, DeliveryState.ARMED}
    ]


def _local(unix_s: int) -> str:
    return f"{dt_util.as_local(dt_util.utc_from_timestamp(unix_s)):%Y-%m-%d %H:%M}"
