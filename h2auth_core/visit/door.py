"""A door: the one visit that holds it, and the answers of its owner and automations."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from ..errors import DeliveryError, DoorError, StaleVisitError, StorageError
from ..protocol.delivery import Delivery
from ..protocol.endings import Ending, VisitReason
from ..protocol.machine import Machine
from ..protocol.messages import MAX_LEASE_S, Inquiry, Readiness
from ..protocol.ticket import Ticket
from .box_test import BoxTest
from .closing import Closing
from .events import Event, Purpose, Status, Trigger, Visitor
from .home import HomeVisit, Porch
from .ledger import Ledger, OwedClose
from .line import Dial
from .link import Link
from .paho_transport import PahoTransport
from .ports import DeliveryStore, Host, Transport
from .schedule import Schedule

_LOGGER = logging.getLogger(__name__)
_T = TypeVar("_T")


class Door:
    """The verifier. Call `load`, then `start` once automations can hear, and `stop` at the end."""

    def __init__(
        self,
        host: Host,
        transport: Transport,
        store: DeliveryStore,
        *,
        dial: Dial = PahoTransport.connect,
        unix_time: Callable[[], float] = time.time,
    ) -> None:
        self._host = host
        self._now = asyncio.get_running_loop().time
        self._ledger = Ledger(store, host.changed)
        # The door before a reload may have revealed a moment ago.
        self._porch = Porch(host, self._ledger, unix_time, revealed_at=self._now())
        self._schedule = Schedule(self._porch, transport, dial, self._serve)
        self._holder: HomeVisit | BoxTest | Closing | None = None
        self._tasks: set[asyncio.Task[object]] = set()

    @property
    def deliveries(self) -> Mapping[str, Delivery]:
        """The deliveries, by id."""
        return self._ledger.deliveries

    @property
    def enabled(self) -> bool:
        """Whether the door takes visits."""
        return self._ledger.enabled

    @property
    def status(self) -> Status:
        """What the door is doing."""
        return self._holder.status if self._holder else Status.IDLE

    @property
    def visitor(self) -> Visitor | None:
        """The visit that holds the door."""
        return self._holder.visitor if self._holder and self.status is not Status.IDLE else None

    @property
    def moves_box(self) -> bool:
        """Whether automations would both open the box and close it again."""
        return self._host.listens(Trigger.OPEN_BOX) and self._host.listens(Trigger.CLOSE_BOX)

    @property
    def carrier_faults(self) -> list[str]:
        """Why carriers' brokers that are needed now cannot be reached."""
        return self._schedule.faults

    async def load(self) -> None:
        """Read the stored deliveries."""
        await self._ledger.load()
        if owed := self._ledger.owed_close:
            self._holder = Closing(self._host, self._ledger, owed)

    async def start(self) -> None:
        """Resume an owed close, and listen for drones."""
        if owed := self._ledger.owed_close:
            # Bounded, since a machine without a battery may start with its clock far behind.
            self._close(owed, min(owed.not_before - self._porch.unix_time(), MAX_LEASE_S))
        await self._schedule.start()

    async def stop(self) -> None:
        """Break off any visit. An owed close stays stored for the next start."""
        await self._schedule.stop()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        with suppress(StorageError):
            await self._ledger.commit()

    async def add_delivery(self, name: str, ticket: Ticket) -> Delivery:
        """Store a delivery from the home's ticket, and listen for its drone."""
        delivery = Delivery.new(name, ticket, self._porch.unix_time())
        await self._schedule.add(delivery)
        return delivery

    async def cancel_delivery(self, delivery_id: str) -> None:
        """Cancel a delivery, and break off its visit unless the drone holds a lease."""
        if delivery_id not in self.deliveries:
            raise DeliveryError("there is no such delivery")
        self._ledger.put(replace(self.deliveries[delivery_id], cancelled=True))
        if isinstance(self._holder, HomeVisit) and self._holder.visitor.delivery_id == delivery_id:
            self._holder.link.interrupt(VisitReason.CANCELLED)
        await self._ledger.commit()

    async def switch(self, *, enabled: bool) -> None:
        """Take visits, or refuse them all. An open box is closed either way."""
        self._ledger.switch(enabled=enabled)
        if not enabled and isinstance(self._holder, HomeVisit):
            self._holder.link.interrupt(VisitReason.SWITCHED_OFF)
        await self._ledger.commit()

    async def test_box(self) -> Event:
        """Have the automations open the box and close it again, and return how that went."""
        if reason := self._unavailable(opens=True):
            raise DoorError(reason)
        self._holder = test = BoxTest(self._host, self._ledger)

        async def open_then_close() -> Event:
            closing = self._owe_close(test, await test.run(), 0)
            return await asyncio.shield(closing.finished)

        # A task of its own, so that the box is closed even if the caller goes away.
        task = self._keep(asyncio.create_task(open_then_close()))
        await asyncio.wait([task])
        if task.cancelled():
            raise DoorError(VisitReason.INTERRUPTED)
        return task.result()

    def approve(self, visit_id: str) -> None:
        """Let a visit go on to the sound check."""
        visit = self._held_by(visit_id)
        _expect(isinstance(visit, HomeVisit) and visit.approve())

    def decline(self, visit_id: str) -> None:
        """Send the drone away, which is possible until it holds a lease."""
        visit = self._held_by(visit_id)
        _expect(isinstance(visit, HomeVisit) and visit.link.interrupt(VisitReason.DECLINED))

    def confirm_open(self, visit_id: str, *, sensed: bool = True) -> None:
        """Answer `open_box`: the box is open, or, unless `sensed`, was told to open."""
        holder = self._held_by(visit_id)
        if isinstance(holder, Closing) or holder.opening is None:
            raise StaleVisitError
        holder.opening.confirm(sensed=sensed)

    def confirm_closed(self, visit_id: str, *, sensed: bool = True) -> None:
        """Answer `close_box`: the box is closed, or, unless `sensed`, was told to close."""
        closing = self._held_by(visit_id)
        _expect(isinstance(closing, Closing) and closing.confirm(sensed=sensed))

    def report_box_fault(self, visit_id: str) -> None:
        """Answer either trigger: the box does not do as told."""
        holder = self._held_by(visit_id)
        if isinstance(holder, Closing):
            holder.alert()
        else:
            _expect(holder.opening is not None)
            holder.report_box_fault()

    def _held_by(self, visit_id: str) -> HomeVisit | BoxTest | Closing:
        if self._holder is None or self.visitor is None or self.visitor.visit_id != visit_id:
            raise StaleVisitError
        return self._holder

    def _unavailable(self, *, opens: bool) -> VisitReason | None:
        if not self.enabled:
            return VisitReason.SWITCHED_OFF
        if self.visitor:
            return VisitReason.DOOR_BUSY
        if opens and not self._host.listens(Trigger.OPEN_BOX):
            return VisitReason.NO_AUTOMATION
        return None

    async def _readiness(self, delivery_id: str) -> Readiness:
        delivery, now = self.deliveries[delivery_id], self._porch.unix_time()
        refusal = delivery.refuses_attempt(now) if self.enabled else VisitReason.SWITCHED_OFF
        # Only a drone that may still come is worth waking a microphone for.
        hears = self.enabled and delivery.is_expected(now) and await self._host.hears()
        return Readiness(refusal, hears, self.moves_box or delivery.ticket.rehearsal)

    async def _serve(self, delivery_id: str, link: Link[Machine]) -> None:
        delivery = self.deliveries[delivery_id]
        purpose = Purpose.REHEARSAL if delivery.ticket.rehearsal else Purpose.DELIVERY
        # The id that automations see is our own, so a drone cannot revive an old approval.
        visitor = Visitor(delivery_id, secrets.token_hex(8), delivery.name, purpose)
        visit: HomeVisit | None = None

        async def steps() -> None:
            nonlocal visit
            if isinstance(await link.receive(), Inquiry):
                link.send(await self._readiness(delivery_id))
                return
            refusal = self.deliveries[delivery_id].refuses_attempt(self._porch.unix_time())
            if refusal := refusal or self._unavailable(opens=purpose is Purpose.DELIVERY):
                link.abort(refusal)
                return
            self._holder = visit = HomeVisit(self._porch, link, visitor)
            self._host.changed()
            await visit.steps()

        try:
            try:
                await link.run(steps)
            finally:
                self._conclude(link.machine, visitor, visit)
            await link.linger()
        finally:
            if visit:
                await visit.ear.stopped()

    def _conclude(self, machine: Machine, visitor: Visitor, visit: HomeVisit | None) -> None:
        ending = machine.ending
        if ending is None:  # Stopped under a lease, which the next start waits out.
            return
        _LOGGER.info("Visit to %s: %s, %s", visitor.delivery_id, ending.outcome, ending.reason)
        if visit and self._ledger.owed_close:
            if ending.reason is VisitReason.DELIVERED:
                self._ledger.put(replace(visit.delivery, delivered=True))
            line_down = machine.lease_end > -math.inf and ending.reason != VisitReason.LEASE_LATE
            lease_left_s = max(machine.lease_end - self._now(), 0)
            self._owe_close(visit, ending, lease_left_s, line_down=line_down)
            return
        if visit:
            self._holder = None
            self._host.changed()
        # Anyone can replay a first frame, so only a drone that proved its key is worth an event.
        if machine.approached:
            self._host.fire(Event(Trigger.FINISHED, visitor, ending))

    def _owe_close(
        self,
        holder: HomeVisit | BoxTest,
        ending: Ending,
        after_s: float,
        *,
        line_down: bool = False,
    ) -> Closing:
        sensed = holder.opening is None or holder.opening.sensed
        owed = OwedClose(holder.visitor, self._porch.unix_time() + after_s, ending, sensed)
        self._ledger.owe(owed)
        return self._close(owed, after_s, line_down=line_down)

    def _close(self, owed: OwedClose, after_s: float, *, line_down: bool = False) -> Closing:
        self._holder = closing = Closing(self._host, self._ledger, owed, line_down=line_down)
        self._keep(asyncio.create_task(closing.run(after_s)))
        return closing

    def _keep(self, task: asyncio.Task[_T]) -> asyncio.Task[_T]:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


def _expect(awaited: bool) -> None:
    if not awaited:
        raise StaleVisitError
