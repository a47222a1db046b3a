"""Sees to it that every opening ends in a confirmed close, or in an alert."""

import asyncio
from contextlib import suppress

from ..protocol.endings import Ending, VisitReason
from ..protocol.roles import Role
from .events import Event, Status, Trigger
from .ledger import Ledger, OwedClose
from .ports import Host

REPEAT_S = 30.0
"""How long the automation has to confirm, before the alert and each repeat of `close_box`."""
LATE_LINE_S = 60
"""How long a powered lid stays open past a lease whose line was never reported clear. The
blueprint offers this as the default of an input, and a test holds it to that."""
_FIND_LISTENER_S = 1.0


class Closing:
    """The close that is owed. It holds the door until it is confirmed."""

    def __init__(
        self, host: Host, ledger: Ledger, owed: OwedClose, *, line_down: bool = False
    ) -> None:
        """`line_down` says that the drone had a lease, and never reported its line clear."""
        self.visitor = owed.visitor
        self.status = Status.OPEN
        self.finished: asyncio.Future[Event] = asyncio.get_running_loop().create_future()
        """The visit's one `finished` event."""
        self._host = host
        self._ledger = ledger
        self._owed = owed
        self._line_down = line_down
        self._confirmed = asyncio.Event()

    async def run(self, lease_left_s: float) -> None:
        """Wait out the lease, then fire `close_box` until it is confirmed."""
        await asyncio.sleep(lease_left_s)
        self._set(Status.CLOSING)
        loop = asyncio.get_running_loop()
        due_at, alert = loop.time(), loop.call_later(REPEAT_S, self.alert)
        try:
            while not self._confirmed.is_set():
                # An automation that is being reloaded is back within moments.
                if heard := self._host.listens(Trigger.CLOSE_BOX):
                    down_s = round(loop.time() - due_at) if self._line_down else None
                    ending = self._owed.ending
                    self._host.fire(Event(Trigger.CLOSE_BOX, self.visitor, ending, down_s))
                with suppress(TimeoutError):
                    async with asyncio.timeout(REPEAT_S if heard else _FIND_LISTENER_S):
                        await self._confirmed.wait()
        finally:
            alert.cancel()

    def confirm(self, *, sensed: bool) -> bool:
        """Take the automation's word that the box is closed, if it was asked to close it."""
        if self.status not in {Status.CLOSING, Status.NOT_CLOSED}:
            return False
        self._confirmed.set()
        self._ledger.owe(None)
        self._set(Status.IDLE)
        self._finish(self._owed.ending, sensed=sensed and self._owed.sensed)
        return True

    def alert(self) -> None:
        """Finish the visit as failed, and keep trying to close."""
        if self.status is Status.CLOSING:
            self._set(Status.NOT_CLOSED)
            self._finish(Ending.because(VisitReason.BOX_DID_NOT_CLOSE, Role.HOME), sensed=False)

    def _finish(self, ending: Ending, *, sensed: bool) -> None:
        if not self.finished.done():
            self.finished.set_result(Event(Trigger.FINISHED, self.visitor, ending, sensed=sensed))
            self._host.fire(self.finished.result())

    def _set(self, status: Status) -> None:
        self.status = status
        self._host.changed()
