"""What a door must remember across a crash: its switch, deliveries and any owed close."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import voluptuous as vol

from ..checks.verdict import Reason
from ..errors import StorageError, TicketError
from ..protocol.delivery import Delivery
from ..protocol.encoding import fields, number, record
from ..protocol.endings import Ending, VisitOutcome, VisitReason
from ..protocol.roles import Role
from ..protocol.ticket import Ticket
from .events import Purpose, Visitor
from .ports import DeliveryStore

_LOGGER = logging.getLogger(__name__)
_INTERRUPTED = Ending.because(VisitReason.INTERRUPTED, Role.HOME)


@dataclass(frozen=True)
class OwedClose:
    """The box may be open, and nobody has confirmed it closed."""

    visitor: Visitor
    not_before: float = 0.0
    """The end of the lease, in Unix seconds."""
    ending: Ending = _INTERRUPTED
    """What to report after a restart."""
    sensed: bool = True
    """Whether a sensor saw the box open."""


_DELIVERY = record(
    Delivery,
    {
        "name": str,
        "ticket": vol.All(str, lambda text: Ticket.from_text(text, Role.HOME)),
        "attempts": vol.All(int, vol.Range(min=0)),
        "used": bool,
        "delivered": bool,
        "cancelled": bool,
    },
)
_ENDING = record(
    Ending,
    {
        "outcome": vol.Coerce(VisitOutcome),
        "reason": vol.Any(vol.Coerce(VisitReason), vol.Coerce(Reason)),
        "by": vol.Coerce(Role),
    },
)
_VISITOR = record(
    Visitor,
    {
        "delivery_id": vol.Any(None, str),
        "visit_id": str,
        "name": str,
        "purpose": vol.Coerce(Purpose),
    },
)
_OWED_CLOSE = record(
    OwedClose,
    {
        "visitor": _VISITOR,
        "not_before": number(0, 2**34),
        "ending": _ENDING,
        "sensed": bool,
    },
)
_DOCUMENT = fields(
    {"enabled": bool, "deliveries": [_DELIVERY], "owed_close": vol.Any(None, _OWED_CLOSE)}
)


class Ledger:
    """A change holds in memory at once, and on disk once `commit` has returned."""

    def __init__(self, store: DeliveryStore, on_change: Callable[[], None]) -> None:
        self._store = store
        self._on_change = on_change
        self._enabled = True
        self._deliveries: dict[str, Delivery] = {}
        self._owed_close: OwedClose | None = None
        self._unsaved = False
        self._writer: asyncio.Task[StorageError | None] | None = None

    @property
    def enabled(self) -> bool:
        """Whether the door takes visits."""
        return self._enabled

    @property
    def deliveries(self) -> Mapping[str, Delivery]:
        """The deliveries, by id."""
        return self._deliveries

    @property
    def owed_close(self) -> OwedClose | None:
        """The close that is owed, if any."""
        return self._owed_close

    async def load(self) -> None:
        """Read the store. A damaged one raises, and is left as it is."""
        document = await self._store.load()
        if document is None:
            return
        try:
            content = await asyncio.to_thread(_DOCUMENT, document)
        except (vol.Invalid, TicketError):
            raise StorageError("the stored deliveries are damaged") from None
        self._deliveries = {delivery.id: delivery for delivery in content["deliveries"]}
        self._owed_close = content["owed_close"]
        self._enabled = content["enabled"]

    def switch(self, *, enabled: bool) -> None:
        """Switch the door on or off."""
        self._enabled = enabled
        self._changed()

    def put(self, delivery: Delivery) -> None:
        """Add a delivery, or replace the one with its id."""
        self._deliveries[delivery.id] = delivery
        self._changed()

    def remove(self, delivery_id: str) -> None:
        """Forget a delivery and its keys."""
        self._deliveries.pop(delivery_id, None)
        self._changed()

    def owe(self, close: OwedClose | None) -> None:
        """Set or settle the owed close."""
        self._owed_close = close
        self._changed()

    async def commit(self) -> None:
        """Return once every change so far is on disk."""
        if self._unsaved:
            self._changed()
        # Shielded, since a write that was cut short could land after a newer one.
        if self._writer and (failure := await asyncio.shield(self._writer)):
            raise failure

    def _changed(self) -> None:
        self._unsaved = True
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        self._on_change()

    async def _write(self) -> StorageError | None:
        while self._unsaved:
            self._unsaved = False
            try:
                await self._store.save(await self._document())
            except StorageError as error:
                _LOGGER.error("The deliveries were not stored: %s", error)
                self._unsaved = True
                return error
        return None

    async def _document(self) -> dict[str, Any]:
        deliveries = list(self._deliveries.values())
        owed = asdict(self._owed_close) if self._owed_close else None
        return {
            "enabled": self._enabled,
            "owed_close": owed,
            # A thousand tickets take 20 ms to write out.
            "deliveries": await asyncio.to_thread(list, map(_stored, deliveries)),
        }


def _stored(delivery: Delivery) -> dict[str, Any]:
    return vars(delivery) | {"ticket": delivery.ticket.to_text()}
