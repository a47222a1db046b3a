"""Asks for the box to open, and waits for the automation's word."""

import asyncio

from ..checks.verdict import Reason
from ..protocol.endings import Ending, VisitOutcome
from ..protocol.roles import Role
from .events import Event, Purpose, Status, Trigger, Visitor
from .ports import Host

_VERIFIED = Ending(VisitOutcome.ACCEPTED, Reason.VERIFIED, Role.HOME)


class Opening:
    """One `open_box` and its answer. Whoever runs it has stored a close as owed."""

    def __init__(self, host: Host, visitor: Visitor) -> None:
        self.visitor = visitor
        self.status = Status.OPENING
        self.sensed = True
        """Whether a sensor saw the box move, as opposed to a command having been sent."""
        self._host = host
        self._confirmed = asyncio.Event()

    async def run(self) -> None:
        """Fire `open_box`, and return once it is confirmed."""
        self._host.changed()
        verdicts = _VERIFIED if self.visitor.purpose is Purpose.DELIVERY else None
        self._host.fire(Event(Trigger.OPEN_BOX, self.visitor, verdicts))
        await self._confirmed.wait()

    def confirm(self, *, sensed: bool) -> None:
        """Take the automation's word that the box is open."""
        self.status, self.sensed = Status.OPEN, sensed
        self._confirmed.set()
        self._host.changed()
