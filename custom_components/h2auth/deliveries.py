"""What the flow, the WebSocket commands and the entities share about deliveries."""

import time
from datetime import datetime

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from .h2auth_core.errors import DeliveryError
from .h2auth_core.protocol.delivery import Delivery
from .h2auth_core.protocol.roles import Role
from .h2auth_core.protocol.ticket import Ticket, mint_tickets
from .h2auth_core.visit.door import Door
from .runtime import DoorRuntime, loaded_doors


def expected(door: Door) -> list[Delivery]:
    """Return the parcels that could still come, the earliest first."""
    now = time.time()
    coming = (each for each in door.deliveries.values() if each.is_expected(now))
    return sorted(
        (each for each in coming if not each.ticket.rehearsal), key=lambda each: each.ticket.start
    )


async def async_mint_delivery(
    runtime: DoorRuntime,
    name: str,
    start: datetime,
    end: datetime,
    *,
    rotor_telemetry: bool,
    rehearsal: bool = False,
) -> tuple[Delivery, str]:
    """Add a delivery with new keys, and return it with the drone's ticket, which is not kept.

    A time without a zone is in Home Assistant's.
    """
    dock = runtime.dock.state if runtime.dock else None
    tickets = mint_tickets(
        _aware(start),
        _aware(end),
        home=runtime.entry.entry_id,
        rotor_telemetry=rotor_telemetry,
        rehearsal=rehearsal,
        beacon_range_m=dock.range_m if dock else None,
    )
    return await runtime.door.add_delivery(name, tickets[Role.HOME]), tickets[Role.DRONE].to_text()


async def async_import_delivery(hass: HomeAssistant, door: Door, name: str, text: str) -> Delivery:
    """Add a delivery from the home's ticket, as a carrier sent it."""
    ticket = Ticket.from_text(text, Role.HOME)
    # At two doors, one ticket would open two boxes.
    if any(ticket.delivery_id in other.deliveries for other in loaded_doors(hass)):
        raise DeliveryError("this ticket has already been added")
    return await door.add_delivery(name, ticket)


def _aware(moment: datetime) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or dt_util.get_default_time_zone())
