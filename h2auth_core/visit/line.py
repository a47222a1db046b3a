"""Where one delivery's drone is listened for: the home's broker, or the carrier's."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import replace

from ..errors import TransportError
from ..protocol.broker import Broker
from ..protocol.delivery import DeliveryState
from ..protocol.machine import Machine
from .home import Porch
from .link import Link
from .ports import Transport
from .reception import Reception

_LOGGER = logging.getLogger(__name__)

Dial = Callable[[Broker], AbstractAsyncContextManager[Transport]]

_LOOK_S = 2.0
# A long sleep runs on a clock that neither a suspend nor a correction of the time moves.
_LONGEST_SLEEP_S = 600.0
_REDIAL_S = (5.0, 120.0)


class Line:
    """A carrier's broker is dialled when the window opens, and left once the delivery is spent."""

    def __init__(
        self, porch: Porch, delivery_id: str, serve: Callable[[Link[Machine]], Awaitable[None]]
    ) -> None:
        self.fault: str | None = None
        """Why the carrier's broker cannot be reached, while it is needed."""
        self._porch = porch
        self._delivery_id = delivery_id
        self._reception = Reception(porch.ledger.deliveries[delivery_id].ticket, Machine, serve)
        self._parts = AsyncExitStack()
        self._dialler: asyncio.Task[None] | None = None

    async def start(self, own: Transport, dial: Dial) -> None:
        """Listen on the home's own broker, unless the ticket names another."""
        if broker := self._reception.ticket.broker:
            self._dialler = asyncio.create_task(self._keep_dialled(broker, dial))
        else:
            await self._parts.enter_async_context(self._listening(own))

    async def stop(self) -> None:
        """Stop listening, and break off every visit."""
        if self._dialler:
            self._dialler.cancel()
            await asyncio.wait([self._dialler])
        await self._parts.aclose()

    @property
    def _state(self) -> DeliveryState:
        delivery = self._porch.ledger.deliveries.get(self._delivery_id)
        return delivery.state(self._porch.unix_time()) if delivery else DeliveryState.EXPIRED

    @asynccontextmanager
    async def _listening(self, transport: Transport) -> AsyncIterator[None]:
        async with AsyncExitStack() as parts:
            # First, so that a revocation that is waiting there is known before any drone is.
            if (ticket := self._reception.ticket).carrier:
                topic = ticket.revocation_topic
                parts.callback(await transport.subscribe(topic, self._revoke, retained=True))
            parts.push_async_callback(self._reception.stop)
            await self._reception.start(transport)
            yield

    def _revoke(self, revoked: bytes) -> None:
        ledger, ticket = self._porch.ledger, self._reception.ticket
        if ticket.carrier and (carrier := ticket.carrier.updated(revoked)):
            self._reception.ticket = ticket = replace(ticket, carrier=carrier)
            ledger.put(replace(ledger.deliveries[self._delivery_id], ticket=ticket))

    async def _keep_dialled(self, broker: Broker, dial: Dial) -> None:
        while self._state is DeliveryState.SCHEDULED:
            wait_s = self._reception.ticket.start - self._porch.unix_time()
            await asyncio.sleep(min(wait_s, _LONGEST_SLEEP_S))
        redial_s = _REDIAL_S[0]
        while self._state is DeliveryState.ARMED:
            try:
                async with dial(broker) as transport, self._listening(transport):
                    while self._state is DeliveryState.ARMED or self._reception.busy:
                        self._set(
                            None if transport.connected else f"the broker at {broker} is lost"
                        )
                        await asyncio.sleep(_LOOK_S)
            except TransportError as error:
                self._set(str(error))
                await asyncio.sleep(redial_s)
                redial_s = min(2 * redial_s, _REDIAL_S[1])
        self._set(None)

    def _set(self, fault: str | None) -> None:
        if fault != self.fault:
            self.fault = fault
            if fault:
                _LOGGER.warning("Delivery %s cannot be reached: %s", self._delivery_id, fault)
            self._porch.host.changed()
