"""The steps that add, repeat and cancel deliveries. Flow input reaches no Recorder and no trace."""

import time
from collections.abc import Iterable
from typing import Any

import probatio
from homeassistant.config_entries import ConfigEntryState, ConfigFlowResult, OptionsFlow
from homeassistant.const import CONF_NAME
from homeassistant.data_entry_flow import AbortFlow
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

from .const import ATTR_DELIVERY_ID, ATTR_END, ATTR_ROTOR_TELEMETRY, ATTR_START, ATTR_TICKET
from .deliveries import async_import_delivery, async_mint_delivery
from .h2auth_core.errors import H2AuthError
from .h2auth_core.protocol.delivery import Delivery, DeliveryState
from .h2auth_core.protocol.ticket import USUAL_WINDOW
from .runtime import DoorRuntime
from .words import say

_TICKET_FIELD = TextSelector(TextSelectorConfig(multiline=True))
_TELEMETRY = probatio.Schema(
    {probatio.Optional(ATTR_ROTOR_TELEMETRY, default=False): BooleanSelector()}
)
_NEW = probatio.Schema(
    {
        probatio.Required(CONF_NAME): TextSelector(),
        probatio.Required(ATTR_START): DateTimeSelector(),
        probatio.Required(ATTR_END): DateTimeSelector(),
    }
).extend(_TELEMETRY.schema)
_PASTE = probatio.Schema(
    {probatio.Required(CONF_NAME): TextSelector(), probatio.Required(ATTR_TICKET): _TICKET_FIELD}
)
_FAILED = {DeliveryState.USED, DeliveryState.LOCKED_OUT, DeliveryState.EXPIRED}


class DeliveryFlow(OptionsFlow):
    """The part of a door's options flow that deals with deliveries."""

    @property
    def runtime(self) -> DoorRuntime:
        """The door, which may have stopped since the flow began."""
        if self.config_entry.state is not ConfigEntryState.LOADED:
            raise AbortFlow("not_loaded")
        runtime: DoorRuntime = self.config_entry.runtime_data
        return runtime

    def cancellable(self) -> list[Delivery]:
        """Return the deliveries and rehearsals whose drone could still come."""
        now = time.time()
        return [each for each in self.runtime.door.deliveries.values() if each.is_expected(now)]

    def repeatable(self) -> list[Delivery]:
        """Return the deliveries that are over with no parcel."""
        return [
            delivery
            for delivery in self.runtime.door.deliveries.values()
            if delivery.state(time.time()) in _FAILED and not delivery.ticket.rehearsal
        ]

    async def async_step_new_delivery(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Make a delivery's keys here."""
        if user_input is None:
            return self._form("new_delivery", _NEW, _window_from_now())
        try:
            _, ticket = await async_mint_delivery(
                self.runtime,
                user_input[CONF_NAME],
                cv.datetime(user_input[ATTR_START]),
                cv.datetime(user_input[ATTR_END]),
                rotor_telemetry=user_input[ATTR_ROTOR_TELEMETRY],
            )
        except H2AuthError as error:
            return self._form("new_delivery", _NEW, user_input, error)
        return self._ticket_form("show_ticket", ticket)

    async def async_step_show_ticket(self, _input: dict[str, Any]) -> ConfigFlowResult:
        """Finish, once the owner has taken the ticket."""
        return self.async_abort(reason="delivery_added")

    async def async_step_rehearsal(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Make a ticket that tries the sound check, and cannot open the box."""
        if user_input is None:
            return self._form("rehearsal", _TELEMETRY)
        now = dt_util.now()
        try:
            _, ticket = await async_mint_delivery(
                self.runtime,
                say(self.hass, "common.rehearsal_name"),
                now,
                now + USUAL_WINDOW,
                rotor_telemetry=user_input[ATTR_ROTOR_TELEMETRY],
                rehearsal=True,
            )
        except H2AuthError as error:
            return self._form("rehearsal", _TELEMETRY, user_input, error)
        return self._ticket_form("show_rehearsal_ticket", ticket)

    async def async_step_show_rehearsal_ticket(self, _input: dict[str, Any]) -> ConfigFlowResult:
        """Finish, once the owner has taken the ticket."""
        return self.async_abort(reason="rehearsal_added")

    async def async_step_paste_ticket(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take the home's ticket from a carrier."""
        if user_input is None:
            return self._form("paste_ticket", _PASTE)
        try:
            delivery = await async_import_delivery(
                self.hass, self.runtime.door, user_input[CONF_NAME], user_input[ATTR_TICKET]
            )
        except H2AuthError as error:
            return self._form("paste_ticket", _PASTE, user_input, error)
        if delivery.ticket.rehearsal:
            return self.async_abort(reason="rehearsal_pasted")
        if broker := delivery.ticket.broker:
            return self.async_abort(
                reason="carrier_added", description_placeholders={"broker": str(broker)}
            )
        return self.async_abort(reason="delivery_added")

    async def async_step_repeat_delivery(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Start a new delivery from one that failed. Its old keys stay spent."""
        old = self.runtime.door.deliveries.get((user_input or {}).get(ATTR_DELIVERY_ID, ""))
        if old is None:
            return self._choice("repeat_delivery", self.repeatable()[::-1])
        same = {CONF_NAME: old.name, ATTR_ROTOR_TELEMETRY: old.ticket.rotor_telemetry}
        return self._form("new_delivery", _NEW, same | _window_from_now())

    async def async_step_cancel_delivery(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Cancel one of the deliveries that could still come."""
        if user_input is None:
            return self._choice("cancel_delivery", self.cancellable())
        try:
            await self.runtime.door.cancel_delivery(user_input[ATTR_DELIVERY_ID])
        except H2AuthError as error:
            return self.async_abort(
                reason="refused", description_placeholders={"cause": str(error)}
            )
        return self.async_abort(reason="delivery_cancelled")

    def _ticket_form(self, step_id: str, ticket: str) -> ConfigFlowResult:
        shown = {
            probatio.Optional("qr_code"): QrCodeSelector(
                QrCodeSelectorConfig(data=ticket, scale=4)
            ),
            # Editable, because the frontend lets nobody copy from a read-only field.
            probatio.Optional(ATTR_TICKET): _TICKET_FIELD,
        }
        return self._form(step_id, probatio.Schema(shown), {ATTR_TICKET: ticket})

    def _choice(self, step_id: str, deliveries: Iterable[Delivery]) -> ConfigFlowResult:
        options = [SelectOptionDict(value=each.id, label=_label(each)) for each in deliveries]
        choice = SelectSelector(SelectSelectorConfig(options=options))
        return self._form(step_id, probatio.Schema({probatio.Required(ATTR_DELIVERY_ID): choice}))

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


def _window_from_now() -> dict[str, Any]:
    now = dt_util.now()
    window = {ATTR_START: now, ATTR_END: now + USUAL_WINDOW}
    return {key: f"{moment:%Y-%m-%d %H:%M}:00" for key, moment in window.items()}


def _label(delivery: Delivery) -> str:
    start = dt_util.as_local(dt_util.utc_from_timestamp(delivery.ticket.start))
    return f"{delivery.name} ({start:%Y-%m-%d %H:%M})"
