"""A door: its deliveries, the one visit that holds it, and the answers of its automations."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..errors import DeliveryError, StaleVisitError, StorageError
from ..protocol.delivery import Delivery
from ..protocol.endings import VisitReason
from ..protocol.messages import MAX_LEASE_S
from ..protocol.ticket import Ticket
from .closing import Closing
from .events import Event, Status, Trigger, Visitor
from .home import HomeVisit, Porch
from .ledger import Ledger, OwedClose
from .link import Link
from .ports import DeliveryStore, Host, Transport
from .reception import Reception

_LOGGER = logging.getLogger(__name__)

MAX_DELIVERIES = 1000
KEEP_S = 30 * 24 * 3600
"""How long after its window a delivery is kept."""


class Door:
    """The verifier. Call `load`, then `start` once automations can hear, and `stop` at the end."""

    def __init__(
        self,
        host: Host,
        transport: Transport,
        store: DeliveryStore,
        *,
        unix_time: Callable[[], float] = time.time,
    ) -> None:
        self._host = host
        self._transport = transport
        self._ledger = Ledger(store)
        # The door before a reload may have revealed a moment ago.
        self._porch = Porch(host, self._ledger, unix_time, asyncio.get_running_loop().time())
        self._receptions: dict[str, Reception] = {}
        self._visit: HomeVisit | None = None
        self._closing: Closing | None = None
        self._closer: asyncio.Task[None] | None = None
        self._running = False

    @property
    def deliveries(self) -> Mapping[str, Delivery]:
        """The deliveries, by id."""
        return self._ledger.deliveries

    @property
    def status(self) -> Status:
        """What the door is doing."""
        holder = self._visit or self._closing
        return holder.status if holder else Status.IDLE

    @property
    def visitor(self) -> Visitor | None:
        """The visit that holds the door."""
        holder = self._visit or self._closing
        return holder.visitor if holder else None

    async def load(self) -> None:
        """Read the stored deliveries."""
        await self._ledger.load()
        if owed := self._ledger.owed_close:
            self._closing = Closing(self._host, owed.visitor, owed.ending)

    async def start(self) -> None:
        """Resume an owed close, and listen for drones."""
        self._running = True
        if owed := self._ledger.owed_close:
            # Bounded, since a machine without a battery may start with its clock far behind.
            self._start_closing(owed, min(owed.not_before - self._porch.unix_time(), MAX_LEASE_S))
        for delivery in list(self.deliveries.values()):
            await self._listen(delivery.ticket)

    async def stop(self) -> None:
        """Break off any visit. An owed close stays stored for the next start."""
        self._running = False
        await asyncio.gather(*(reception.stop() for reception in self._receptions.values()))
        self._receptions.clear()
        if self._closer:
            self._closer.cancel()
            await asyncio.wait([self._closer])
        with suppress(StorageError):
            await self._ledger.commit()

    async def add_delivery(self, name: str, ticket: Ticket) -> Delivery:
        """Store a delivery from the home's ticket, and listen for its drone."""
        now = self._porch.unix_time()
        delivery = Delivery.new(name, ticket, now)
        for old in [old for old in self.deliveries.values() if old.ticket.end + KEEP_S < now]:
            self._ledger.remove(old.id)
            if reception := self._receptions.pop(old.id, None):
                await reception.stop()
        if delivery.id in self.deliveries:
            raise DeliveryError("this ticket has already been added")
        if len(self.deliveries) >= MAX_DELIVERIES:
            raise DeliveryError(f"a door keeps at most {MAX_DELIVERIES} deliveries")
        self._ledger.put(delivery)
        try:
            await self._ledger.commit()
        except StorageError:
            self._ledger.remove(delivery.id)
            raise
        await self._listen(ticket)
        return delivery

    async def cancel_delivery(self, delivery_id: str) -> None:
        """Cancel a delivery, and break off its visit unless the drone holds a lease."""
        if delivery_id not in self.deliveries:
            raise DeliveryError("there is no such delivery")
        self._ledger.put(replace(self.deliveries[delivery_id], cancelled=True))
        if self._visit and self._visit.visitor.delivery_id == delivery_id:
            self._visit.link.interrupt(VisitReason.CANCELLED)
        await self._ledger.commit()

    def approve(self, visit_id: str) -> None:
        """Let a visit go on to the sound check."""
        self._live_visit(visit_id).approve()

    def decline(self, visit_id: str) -> None:
        """Send the drone away, which is possible until it holds a lease."""
        _expect(self._live_visit(visit_id).link.interrupt(VisitReason.DECLINED))

    def confirm_open(self, visit_id: str) -> None:
        """Answer `open_box`: the box is open."""
        _expect(self._live_visit(visit_id).confirm_open())

    def confirm_closed(self, visit_id: str) -> None:
        """Answer `close_box`: the box is closed."""
        closing = self._closing_of(visit_id)
        _expect(closing is not None and closing.confirm())

    def report_box_fault(self, visit_id: str) -> None:
        """Answer either trigger: the box does not do as told."""
        if closing := self._closing_of(visit_id):
            closing.alert()
        else:
            _expect(self._live_visit(visit_id).report_box_fault())

    def _live_visit(self, visit_id: str) -> HomeVisit:
        visit = self._visit
        if visit is None or visit.visitor.visit_id != visit_id or visit.link.machine.ending:
            raise StaleVisitError("this visit is over")
        return visit

    def _closing_of(self, visit_id: str) -> Closing | None:
        closing = self._closing
        return closing if closing and closing.visitor.visit_id == visit_id else None

    async def _listen(self, ticket: Ticket) -> None:
        if self._running and ticket.delivery_id not in self._receptions:
            reception = Reception(ticket, self._transport, partial(self._serve, ticket.delivery_id))
            self._receptions[ticket.delivery_id] = reception
            await reception.start()

    async def _serve(self, delivery_id: str, link: Link) -> None:
        # The id that automations see is our own, so a drone cannot revive an old approval.
        visitor = Visitor(delivery_id, secrets.token_hex(8), self.deliveries[delivery_id].name)
        visit: HomeVisit | None = None

        async def steps() -> None:
            nonlocal visit
            await link.receive()  # Approaching
            if refusal := self._refusal(delivery_id):
                link.abort(refusal)
                return
            visit = self._visit = HomeVisit(self._porch, link, visitor)
            self._host.status_changed()
            await visit.steps()

        try:
            try:
                await link.run(steps)
            finally:
                self._conclude(link, visitor, held_door=visit is not None)
            await link.linger()
        finally:
            if visit:
                await visit.microphone.stopped()

    def _refusal(self, delivery_id: str) -> VisitReason | None:
        if refusal := self.deliveries[delivery_id].refuses_attempt(self._porch.unix_time()):
            return refusal
        if self.visitor:
            return VisitReason.DOOR_BUSY
        return None if self._host.listens(Trigger.OPEN_BOX) else VisitReason.NO_AUTOMATION

    def _conclude(self, link: Link, visitor: Visitor, *, held_door: bool) -> None:
        ending = link.machine.ending
        if ending is None:  # Stopped under a lease, which the next start waits out.
            return
        _LOGGER.info("Visit to %s: %s, %s", visitor.delivery_id, ending.outcome, ending.reason)
        if held_door:
            self._visit = None
            if self._ledger.owed_close:
                lease_left_s = max(link.machine.lease_end - asyncio.get_running_loop().time(), 0)
                owed = OwedClose(visitor, self._porch.unix_time() + lease_left_s, ending)
                self._ledger.owe(owed)
                self._start_closing(owed, lease_left_s)
                return
            self._host.status_changed()
        # Anyone can replay a first frame, so only a drone that proved its key is worth an event.
        if link.machine.approached:
            self._host.fire(Event(Trigger.FINISHED, visitor, ending))

    def _start_closing(self, owed: OwedClose, lease_left_s: float) -> None:
        closing = self._closing = Closing(self._host, owed.visitor, owed.ending)

        async def close() -> None:
            ending = await closing.run(lease_left_s)
            self._ledger.owe(None)
            self._closing = None
            self._host.status_changed()
            if ending:
                self._host.fire(Event(Trigger.FINISHED, owed.visitor, ending))

        self._closer = asyncio.create_task(close())


def _expect(awaited: bool) -> None:
    if not awaited:
        raise StaleVisitError("this visit is not waiting for that answer")
