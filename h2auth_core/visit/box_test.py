"""Opens the box with no drone, because its owner asks."""

import asyncio
import secrets

from ..errors import StorageError
from ..protocol.endings import Ending, VisitReason
from ..protocol.machine import VERDICT_LIFE_S
from ..protocol.roles import Role
from .events import Purpose, Status, Visitor
from .ledger import Ledger, OwedClose
from .opening import Opening
from .ports import Host

STAYS_OPEN_S = 3.0


class BoxTest:
    """Holds the door as a visit does, and gives the box as long as a visit would."""

    def __init__(self, host: Host, ledger: Ledger) -> None:
        self.visitor = Visitor(None, secrets.token_hex(8), "Box test", Purpose.BOX_TEST)
        self.opening: Opening | None = None
        self._host = host
        self._ledger = ledger
        self._limit = asyncio.timeout(VERDICT_LIFE_S)

    @property
    def status(self) -> Status:
        """What the door is doing for this test."""
        return self.opening.status if self.opening else Status.OPENING

    async def run(self) -> Ending:
        """Open the box, and return with a close owed."""
        self._ledger.owe(OwedClose(self.visitor))
        try:
            async with self._limit:
                await self._ledger.commit()
                self.opening = Opening(self._host, self.visitor)
                await self.opening.run()
                self._limit.reschedule(None)
                await asyncio.sleep(STAYS_OPEN_S)
        except StorageError:
            return Ending.because(VisitReason.STORAGE_FAULT, Role.HOME)
        except TimeoutError:
            return Ending.because(VisitReason.BOX_DID_NOT_OPEN, Role.HOME)
        return Ending.because(VisitReason.REHEARSED, Role.HOME)

    def report_box_fault(self) -> None:
        """Give up on the box now."""
        if not self._limit.expired():
            self._limit.reschedule(0)
