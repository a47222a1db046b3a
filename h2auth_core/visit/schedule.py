"""A door's deliveries, each with a line on which its drone can call."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from ..errors import DeliveryError, StorageError
from ..protocol.delivery import Delivery
from ..protocol.machine import Machine
from .home import Porch
from .line import Dial, Line
from .link import Link
from .ports import Transport

MAX_DELIVERIES = 1000
KEEP_S = 30 * 24 * 3600
"""How long after its window a delivery is kept, and its drone told why it is refused."""


class Schedule:
    """Keeps the lines in step with the stored deliveries."""

    def __init__(
        self,
        porch: Porch,
        transport: Transport,
        dial: Dial,
        serve: Callable[[str, Link[Machine]], Awaitable[None]],
    ) -> None:
        self._porch = porch
        self._transport = transport
        self._dial = dial
        self._serve = serve
        self._lines: dict[str, Line] = {}
        self._running = False

    @property
    def faults(self) -> list[str]:
        """Why carriers' brokers that are needed now cannot be reached."""
        return [line.fault for line in self._lines.values() if line.fault]

    async def start(self) -> None:
        """Listen for every delivery's drone."""
        self._running = True
        for delivery_id in list(self._porch.ledger.deliveries):
            await self._listen(delivery_id)
            await asyncio.sleep(0)

    async def stop(self) -> None:
        """Stop listening, and break off every visit."""
        self._running = False
        while self._lines:
            await self._lines.popitem()[1].stop()

    async def add(self, delivery: Delivery) -> None:
        """Store a delivery and listen for its drone. Old ones make room."""
        ledger, now = self._porch.ledger, self._porch.unix_time()
        for old in [old for old in ledger.deliveries.values() if old.ticket.end + KEEP_S < now]:
            if line := self._lines.pop(old.id, None):
                await line.stop()
            ledger.remove(old.id)
        if delivery.id in ledger.deliveries:
            raise DeliveryError("this ticket has already been added")
        if len(ledger.deliveries) >= MAX_DELIVERIES:
            raise DeliveryError(f"a door keeps at most {MAX_DELIVERIES} deliveries")
        ledger.put(delivery)
        try:
            await ledger.commit()
        except StorageError:
            ledger.remove(delivery.id)
            raise
        await self._listen(delivery.id)

    async def _listen(self, delivery_id: str) -> None:
        known = delivery_id in self._porch.ledger.deliveries
        if self._running and known and delivery_id not in self._lines:
            line = Line(self._porch, delivery_id, partial(self._serve, delivery_id))
            self._lines[delivery_id] = line
            await line.start(self._transport, self._dial)
