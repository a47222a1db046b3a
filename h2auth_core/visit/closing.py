"""Sees to it that every opening ends in a confirmed close, or in an alert."""

import asyncio
from contextlib import suppress

from ..protocol.endings import Ending, VisitReason
from ..protocol.roles import Role
from .events import Event, Status, Trigger, Visitor
from .ports import Host

REPEAT_S = 30.0
"""How long the automation has to confirm, before the alert and each repeat of `close_box`."""
_FIND_LISTENER_S = 1.0


class Closing:
    """The close that one visit owes."""

    def __init__(self, host: Host, visitor: Visitor, ending: Ending) -> None:
        self.visitor = visitor
        self.status = Status.OPEN
        self._host = host
        self._ending = ending
        self._confirmed = asyncio.Event()

    async def run(self, lease_left_s: float) -> Ending | None:
        """Wait out the lease, then fire `close_box` until it is confirmed.

        Returns the visit's ending, unless an alert has already finished the visit.
        """
        await asyncio.sleep(lease_left_s)
        self._set(Status.CLOSING)
        alert = asyncio.get_running_loop().call_later(REPEAT_S, self.alert)
        try:
            while not self._confirmed.is_set():
                # An automation that is being reloaded is back within moments.
                if heard := self._host.listens(Trigger.CLOSE_BOX):
                    self._host.fire(Event(Trigger.CLOSE_BOX, self.visitor, self._ending))
                with suppress(TimeoutError):
                    async with asyncio.timeout(REPEAT_S if heard else _FIND_LISTENER_S):
                        await self._confirmed.wait()
        finally:
            alert.cancel()
        return self._ending if self.status is Status.CLOSING else None

    def confirm(self) -> bool:
        """Take the automation's word that the box is closed, if it was asked to close it."""
        if self.status is not Status.OPEN:
            self._confirmed.set()
        return self._confirmed.is_set()

    def alert(self) -> None:
        """Finish the visit as failed, once, and keep trying to close."""
        if self.status is Status.CLOSING:
            self._set(Status.NOT_CLOSED)
            ending = Ending.because(VisitReason.BOX_DID_NOT_CLOSE, Role.HOME)
            self._host.fire(Event(Trigger.FINISHED, self.visitor, ending))

    def _set(self, status: Status) -> None:
        self.status = status
        self._host.status_changed()
