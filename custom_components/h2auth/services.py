"""The actions. They carry ids only, since Recorder and traces keep every parameter."""

from collections.abc import Callable

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.service import async_register_admin_service

from .const import ATTR_DELIVERY_ID, ATTR_VISIT_ID, DOMAIN
from .door import loaded_doors
from .h2auth_core.errors import StaleVisitError, StorageError
from .h2auth_core.visit.door import Door

_ANSWERS: dict[str, Callable[[Door, str], None]] = {
    "approve": Door.approve,
    "decline": Door.decline,
    "confirm_open": Door.confirm_open,
    "confirm_closed": Door.confirm_closed,
    "report_box_fault": Door.report_box_fault,
}


@callback
def async_register(hass: HomeAssistant) -> None:
    """Register the actions, for administrators and automations."""
    visit = probatio.Schema({probatio.Required(ATTR_VISIT_ID): cv.string})
    for name in _ANSWERS:
        async_register_admin_service(hass, DOMAIN, name, _async_answer, visit)
    delivery = probatio.Schema({probatio.Required(ATTR_DELIVERY_ID): cv.string})
    async_register_admin_service(hass, DOMAIN, "cancel_delivery", _async_cancel, delivery)


async def _async_answer(call: ServiceCall) -> None:
    visit_id = call.data[ATTR_VISIT_ID].strip()
    for door in loaded_doors(call.hass):
        if door.visitor and door.visitor.visit_id == visit_id:
            try:
                _ANSWERS[call.service](door, visit_id)
            except StaleVisitError as error:
                raise ServiceValidationError(
                    translation_domain=DOMAIN, translation_key="unexpected_answer"
                ) from error
            return
    raise ServiceValidationError(translation_domain=DOMAIN, translation_key="stale_visit")


async def _async_cancel(call: ServiceCall) -> None:
    delivery_id = call.data[ATTR_DELIVERY_ID].strip()
    for door in loaded_doors(call.hass):
        if delivery_id in door.deliveries:
            try:
                await door.cancel_delivery(delivery_id)
            except StorageError as error:
                raise HomeAssistantError(
                    translation_domain=DOMAIN,
                    translation_key="cancel_not_stored",
                    translation_placeholders={"cause": str(error)},
                ) from error
            return
    raise ServiceValidationError(translation_domain=DOMAIN, translation_key="unknown_delivery")
