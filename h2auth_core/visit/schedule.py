"""A door's deliveries, each with an ear on its topic."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from ..errors import DeliveryError, StorageError
from ..protocol.delivery import Delivery
from ..protocol.ticket import Ticket
from .ledger import Ledger
from .link import Link
from .ports import Transport
from .reception import Reception

MAX_DELIVERIES = 1000
KEEP_S = 30 * 24 * 3600
"""How long after its window a delivery is kept, and its drone told why it is refused."""


class Schedule:
    """Keeps the subscriptions in step with the stored deliveries."""

    def __init__(
        self, ledger: Ledger, transport: Transport, serve: Callable[[str, Link], Awaitable[None]]
    ) -> None:
        self._ledger = ledger
        self._transport = transport
        self._serve = serve
        self._receptions: dict[str, Reception] = {}
        self._running = False

    async def start(self) -> None:
        """Listen for every delivery's drone."""
        self._running = True
        for delivery in list(self._ledger.deliveries.values()):
            await self._listen(delivery.ticket)
            await asyncio.sleep(0)

    async def stop(self) -> None:
        """Stop listening, and break off every visit."""
        self._running = False
        while self._receptions:
            await self._receptions.popitem()[1].stop()

    async def add(self, delivery: Delivery, unix_s: float) -> None:
        """Store a delivery and listen for its drone. Old ones make room."""
        deliveries = self._ledger.deliveries
        for old in [old for old in deliveries.values() if old.ticket.end + KEEP_S < unix_s]:
            self._ledger.remove(old.id)
        for forgotten in self._receptions.keys() - deliveries.keys():
            if reception := self._receptions.pop(forgotten, None):
                await reception.stop()
        if delivery.id in deliveries:
            raise DeliveryError("this ticket has already been added")
        if len(deliveries) >= MAX_DELIVERIES:
            raise DeliveryError(f"a door keeps at most {MAX_DELIVERIES} deliveries")
        self._ledger.put(delivery)
        try:
            await self._ledger.commit()
        except StorageError:
            self._ledger.remove(delivery.id)
            raise
        await self._listen(delivery.ticket)

    async def _listen(self, ticket: Ticket) -> None:
        if self._running and ticket.delivery_id not in self._receptions:
            reception = Reception(ticket, self._transport, partial(self._serve, ticket.delivery_id))
            self._receptions[ticket.delivery_id] = reception
            await reception.start()
