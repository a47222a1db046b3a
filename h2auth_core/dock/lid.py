"""A powered lid: one output that holds it open, and perhaps a contact that tells it is shut."""

import asyncio
import logging
from collections.abc import Callable

from ..errors import StorageError
from ..protocol.dock import LidState
from ..visit.ports import DeliveryStore

_LOGGER = logging.getLogger(__name__)


class Lid:
    """Remembers where it was told to be, so that a restart does not shut it on a drone's line."""

    def __init__(
        self,
        drive: Callable[[bool], None],
        is_shut: Callable[[], bool] | None,
        travel_s: float,
        store: DeliveryStore,
    ) -> None:
        self.sensed = is_shut is not None
        self.listeners: list[Callable[[], None]] = []
        self._drive = drive
        self._is_shut = is_shut
        self._travel_s = travel_s
        self._store = store
        self.to_open = False
        self._travelling: asyncio.TimerHandle | None = None

    @property
    def state(self) -> LidState:
        """Where the lid is. The contact cannot see it fully open, so that takes its travel time."""
        if self._is_shut and self._is_shut() and not (self.to_open and self._travelling):
            return LidState.CLOSED
        if self._travelling:
            return LidState.OPENING if self.to_open else LidState.CLOSING
        return LidState.OPEN if self.to_open or self._is_shut else LidState.CLOSED

    async def resume(self) -> None:
        """Go back to where the lid was last told to be."""
        self._start(to_open=(await self._store.load() or {}).get("open") is True)

    async def move(self, *, to_open: bool) -> None:
        """Start the lid on its way."""
        if to_open != self.to_open:
            self._start(to_open=to_open)
            try:
                await self._store.save({"open": to_open})
            except StorageError as error:
                _LOGGER.error("The lid's position was not stored: %s", error)

    def changed(self) -> None:
        """Tell the listeners, as the contact must when it changes."""
        for listener in self.listeners:
            listener()

    def _start(self, *, to_open: bool) -> None:
        self.to_open = to_open
        self._drive(to_open)
        if self._travelling:
            self._travelling.cancel()
        self._travelling = asyncio.get_running_loop().call_later(self._travel_s, self._arrive)
        self.changed()

    def _arrive(self) -> None:
        self._travelling = None
        self.changed()
