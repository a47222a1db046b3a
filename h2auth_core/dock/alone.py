"""A dock that verifies drones by itself, with the same `Door` that Home Assistant runs."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..errors import H2AuthError, MicrophoneError, StaleVisitError
from ..protocol.dock import LidState
from ..protocol.roles import Role
from ..protocol.ticket import read_ticket_file
from ..visit.closing import LATE_LINE_S
from ..visit.door import Door
from ..visit.ear import Ear
from ..visit.events import Event, Trigger
from ..visit.judging import Attempt
from ..visit.ports import DeliveryStore, Transport
from ..visit.self_test import TRUSTED_FOR_S, try_microphone
from .lid import Lid

_LOGGER = logging.getLogger(__name__)

SCAN_S = 2.0


class LoneDock:
    """The door's host and its only automation. A folder of tickets is its list of deliveries."""

    asks_first = False
    eye = None

    def __init__(
        self,
        transport: Transport,
        store: DeliveryStore,
        lid: Lid,
        new_ear: Callable[[], Ear],
        report: Callable[[Event, Attempt | None], None],
        unix_time: Callable[[], float] = time.time,
    ) -> None:
        self.door = Door(self, transport, store, unix_time=unix_time)
        self.ear = new_ear
        self._lid = lid
        self._report = report
        self._unix_time = unix_time
        self._asked: Event | None = None
        self._attempt: Attempt | None = None
        self._heard_at = -TRUSTED_FOR_S
        self._moves: set[asyncio.Task[None]] = set()
        self._complaints: set[tuple[Path, str | None]] = set()
        lid.listeners.append(self._answer)

    async def run(self, tickets: Path) -> None:
        """Serve until cancelled. A new file adds its delivery, and deleting the file cancels it."""
        await self.door.load()
        await self.door.start()
        try:
            missing: set[str] = set()
            while True:
                # Twice in a row, so that a file which is being replaced cancels nothing.
                missed_before, missing = missing, await self._add_from(tickets)
                for delivery_id in missing & missed_before:
                    with suppress(H2AuthError):
                        await self.door.cancel_delivery(delivery_id)
                await asyncio.sleep(SCAN_S)
        finally:
            await self.door.stop()

    async def hears(self) -> bool:
        """Tell whether the microphone works."""
        if self.door.visitor is None and self._unix_time() > self._heard_at + TRUSTED_FOR_S:
            try:
                await try_microphone(self.ear())
            except MicrophoneError as error:
                _LOGGER.warning("The microphone failed: %s", error)
                return False
            self._heard_at = self._unix_time()
        return True

    def listens(self, _trigger: Trigger) -> bool:
        """Return true, since the lid is always there."""
        return True

    def fire(self, event: Event) -> None:
        """Move the lid, or report a visit."""
        if event.trigger is Trigger.FINISHED:
            self._report(event, self._attempt)
            self._attempt = None
        elif event.trigger is not Trigger.APPROACHING and not _line_may_be_down(event):
            self._asked = event
            self._moves.add(move := asyncio.create_task(self._move(event)))
            move.add_done_callback(self._moves.discard)

    def attempted(self, attempt: Attempt) -> None:
        """Keep an attempt until its visit is reported."""
        self._attempt = attempt

    def changed(self) -> None:
        """Do nothing, since there is no display."""

    async def _move(self, event: Event) -> None:
        await self._lid.move(to_open=event.trigger is Trigger.OPEN_BOX)
        self._answer()

    def _answer(self) -> None:
        if (asked := self._asked) is None:
            return
        opening = asked.trigger is Trigger.OPEN_BOX
        if self._lid.state is (LidState.OPEN if opening else LidState.CLOSED):
            self._asked = None
            confirm = self.door.confirm_open if opening else self.door.confirm_closed
            with suppress(StaleVisitError):
                confirm(asked.visitor.visit_id, sensed=self._lid.sensed)

    async def _add_from(self, folder: Path) -> set[str]:
        """Add the folder's new tickets, and return the expected deliveries that it lacks."""
        try:
            paths = await asyncio.to_thread(lambda: sorted(folder.iterdir()))
        except OSError as error:
            self._complain(folder, error.strerror)
            return set()
        present, unreadable = set(), set()
        for path in (path for path in paths if not path.name.startswith(".")):
            try:
                ticket = await asyncio.to_thread(read_ticket_file, path, Role.HOME)
                present.add(ticket.delivery_id)
                if ticket.delivery_id not in self.door.deliveries:
                    await self.door.add_delivery(path.stem, ticket)
            except H2AuthError as error:
                unreadable.add(path.stem)
                self._complain(path, str(error))
        return {
            delivery.id
            for delivery in self.door.deliveries.values()
            if delivery.is_expected(self._unix_time()) and delivery.name not in unreadable
        } - present

    def _complain(self, path: Path, cause: str | None) -> None:
        if (path, cause) not in self._complaints:
            self._complaints.add((path, cause))
            _LOGGER.warning("%s: %s", path.name, cause)


def _line_may_be_down(event: Event) -> bool:
    return event.line_down_s is not None and event.line_down_s < LATE_LINE_S
