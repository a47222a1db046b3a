"""The actions. They carry ids only, since Recorder and traces keep every parameter."""

from collections.abc import Callable

import probatio
from homeassistant.const import ATTR_DEVICE_ID
from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.service import async_register_admin_service

from .const import ATTR_DELIVERY_ID, ATTR_SENSED, ATTR_VISIT_ID, DOMAIN
from .errors import failed, invalid, translated_errors
from .h2auth_core.protocol.endings import VisitOutcome
from .h2auth_core.visit.door import Door
from .runtime import loaded_doors, runtime_of_device
from .words import say

_ID = probatio.All(cv.string, probatio.Strip)
_VISIT = probatio.Schema({probatio.Required(ATTR_VISIT_ID): _ID})
_CONFIRMATION = _VISIT.extend({probatio.Optional(ATTR_SENSED, default=True): cv.boolean})
_ANSWERS: dict[str, tuple[Callable[..., None], probatio.Schema]] = {
    "approve": (Door.approve, _VISIT),
    "decline": (Door.decline, _VISIT),
    "confirm_open": (Door.confirm_open, _CONFIRMATION),
    "confirm_closed": (Door.confirm_closed, _CONFIRMATION),
    "report_box_fault": (Door.report_box_fault, _VISIT),
}


@callback
def async_register(hass: HomeAssistant) -> None:
    """Register the actions, for administrators and automations."""
    for name, (_, schema) in _ANSWERS.items():
        async_register_admin_service(hass, DOMAIN, name, _async_answer, schema)
    delivery = probatio.Schema({probatio.Required(ATTR_DELIVERY_ID): _ID})
    async_register_admin_service(hass, DOMAIN, "cancel_delivery", _async_cancel, delivery)
    door = probatio.Schema({probatio.Required(ATTR_DEVICE_ID): _ID})
    async_register_admin_service(
        hass, DOMAIN, "test_box", _async_test_box, door, SupportsResponse.OPTIONAL
    )


async def async_test_box(hass: HomeAssistant, door: Door) -> bool:
    """Open and close a door's box, and return whether a sensor saw both."""
    with translated_errors():
        event = await door.test_box()
    assert event.ending
    if event.ending.outcome is not VisitOutcome.REHEARSED:
        raise failed("box_test_failed", advice=say(hass, f"common.reason_{event.ending.reason}"))
    return event.sensed


async def _async_answer(call: ServiceCall) -> None:
    for door in loaded_doors(call.hass):
        if door.visitor and door.visitor.visit_id == call.data[ATTR_VISIT_ID]:
            with translated_errors():
                _ANSWERS[call.service][0](door, **call.data)
            return
    raise invalid("stale_visit")


async def _async_cancel(call: ServiceCall) -> None:
    for door in loaded_doors(call.hass):
        if call.data[ATTR_DELIVERY_ID] in door.deliveries:
            with translated_errors():
                await door.cancel_delivery(call.data[ATTR_DELIVERY_ID])
            return
    raise invalid("unknown_delivery")


async def _async_test_box(call: ServiceCall) -> ServiceResponse:
    door = runtime_of_device(call.hass, call.data[ATTR_DEVICE_ID]).door
    return {ATTR_SENSED: await async_test_box(call.hass, door)}
