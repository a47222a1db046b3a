"""Admin-only WebSocket commands. Tickets pass here, since Recorder and traces do not see them."""

import time
from typing import Any

import probatio
from homeassistant.components.websocket_api import async_register_command
from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.const import ERR_INVALID_FORMAT
from homeassistant.components.websocket_api.decorators import (
    async_response,
    require_admin,
    websocket_command,
)
from homeassistant.const import ATTR_DEVICE_ID, ATTR_NAME
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.util import dt as dt_util

from .const import (
    ATTR_DELIVERY_ID,
    ATTR_END,
    ATTR_REHEARSAL,
    ATTR_ROTOR_TELEMETRY,
    ATTR_START,
    ATTR_TICKET,
)
from .deliveries import async_import_delivery, async_mint_delivery
from .h2auth_core.errors import H2AuthError
from .h2auth_core.protocol.delivery import Delivery
from .runtime import runtime_of_device

_ERR_REFUSED = "delivery_refused"
_COMMON = {probatio.Required(ATTR_DEVICE_ID): str, probatio.Required(ATTR_NAME): str}
_IMPORT = probatio.Schema({**_COMMON, probatio.Required(ATTR_TICKET): str})
_MINT = probatio.Schema(
    {
        **_COMMON,
        probatio.Optional(ATTR_START, default=dt_util.now): cv.datetime,
        probatio.Required(ATTR_END): cv.datetime,
        probatio.Optional(ATTR_ROTOR_TELEMETRY, default=False): bool,
        probatio.Optional(ATTR_REHEARSAL, default=False): bool,
    }
)


@callback
def async_register(hass: HomeAssistant) -> None:
    """Register the commands."""
    async_register_command(hass, _add_delivery)
    async_register_command(hass, _list_deliveries)


# Home Assistant logs the value that fails a command's schema, which could be a ticket. So this
# schema takes anything, and the handler validates.
@require_admin
@websocket_command(
    probatio.All(
        probatio.Schema(
            {probatio.Required("type"): "h2auth/add_delivery"}, extra=probatio.ALLOW_EXTRA
        )
    )
)
@async_response
async def _add_delivery(
    hass: HomeAssistant, connection: ActiveConnection, message: dict[str, Any]
) -> None:
    given = {key: value for key, value in message.items() if key not in {"id", "type"}}
    try:
        data = (_IMPORT if ATTR_TICKET in given else _MINT)(given)
        runtime = runtime_of_device(hass, data[ATTR_DEVICE_ID])
        if ATTR_TICKET in data:
            delivery = await async_import_delivery(
                hass, runtime.door, data[ATTR_NAME], data[ATTR_TICKET]
            )
            result = _describe(delivery)
        else:
            delivery, ticket = await async_mint_delivery(
                runtime,
                data[ATTR_NAME],
                data[ATTR_START],
                data[ATTR_END],
                rotor_telemetry=data[ATTR_ROTOR_TELEMETRY],
                rehearsal=data[ATTR_REHEARSAL],
            )
            result = _describe(delivery) | {ATTR_TICKET: ticket}
    except probatio.Invalid as error:
        connection.send_error(message["id"], ERR_INVALID_FORMAT, str(error))
    except H2AuthError as error:
        connection.send_error(message["id"], _ERR_REFUSED, str(error))
    else:
        connection.send_result(message["id"], result)


@require_admin
@websocket_command(
    {probatio.Required("type"): "h2auth/list_deliveries", probatio.Required(ATTR_DEVICE_ID): str}
)
@callback
def _list_deliveries(
    hass: HomeAssistant, connection: ActiveConnection, message: dict[str, Any]
) -> None:
    deliveries = runtime_of_device(hass, message[ATTR_DEVICE_ID]).door.deliveries.values()
    connection.send_result(message["id"], [_describe(delivery) for delivery in deliveries])


def _describe(delivery: Delivery) -> dict[str, Any]:
    return {
        ATTR_DELIVERY_ID: delivery.id,
        ATTR_NAME: delivery.name,
        ATTR_START: dt_util.utc_from_timestamp(delivery.ticket.start).isoformat(),
        ATTR_END: dt_util.utc_from_timestamp(delivery.ticket.end).isoformat(),
        ATTR_REHEARSAL: delivery.ticket.rehearsal,
        "state": delivery.state(time.time()).value,
        "attempts": delivery.attempts,
    }
