"""Adding a delivery, as the flow and the WebSocket command both do it."""

from datetime import datetime

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from .door import loaded_doors
from .h2auth_core.errors import DeliveryError
from .h2auth_core.protocol.delivery import Delivery
from .h2auth_core.protocol.roles import Role
from .h2auth_core.protocol.ticket import Ticket, mint_tickets
from .h2auth_core.visit.door import Door


async def async_mint_delivery(
    door: Door, name: str, start: datetime, end: datetime, *, rotor_telemetry: bool
) -> tuple[Delivery, str]:
    """Add a delivery with new keys, and return it with the drone's ticket, which is not kept.

    A time without a zone is in Home Assistant's.
    """
    tickets = mint_tickets(_aware(start), _aware(end), rotor_telemetry=rotor_telemetry)
    return await door.add_delivery(name, tickets[Role.HOME]), tickets[Role.DRONE].to_text()


async def async_import_delivery(hass: HomeAssistant, door: Door, name: str, text: str) -> Delivery:
    """Add a delivery from the home's ticket, as a carrier sent it."""
    ticket = Ticket.from_text(text, Role.HOME)
    # At two doors, one ticket would open two boxes.
    if any(ticket.delivery_id in other.deliveries for other in loaded_doors(hass)):
        raise DeliveryError("this ticket has already been added")
    return await door.add_delivery(name, ticket)


def _aware(moment: datetime) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or dt_util.get_default_time_zone())
