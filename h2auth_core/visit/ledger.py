"""What a door must remember across a crash: its deliveries, and a close that it owes."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import voluptuous as vol

from ..checks.verdict import Reason
from ..errors import StorageError, TicketError
from ..protocol.delivery import Delivery
from ..protocol.encoding import fields
from ..protocol.endings import Ending, VisitOutcome, VisitReason
from ..protocol.roles import Role
from ..protocol.ticket import Ticket
from .events import Visitor
from .ports import DeliveryStore

_LOGGER = logging.getLogger(__name__)


@dataclass(frozen=True)
class OwedClose:
    """The box may be open, and nobody has confirmed it closed."""

    visitor: Visitor
    not_before: float
    """The end of the lease, in Unix seconds."""
    ending: Ending
    """What to report after a restart."""


def _record(kind: type, required: Mapping[str, Any]) -> vol.All:
    return vol.All(fields(required), lambda data: kind(**data))


_DELIVERY = _record(
    Delivery,
    {
        "name": str,
        "ticket": vol.All(str, lambda text: Ticket.from_text(text, Role.HOME)),
        "attempts": int,
        "used": bool,
        "cancelled": bool,
    },
)
_ENDING = _record(
    Ending,
    {
        "outcome": vol.Coerce(VisitOutcome),
        "reason": vol.Any(vol.Coerce(VisitReason), vol.Coerce(Reason)),
        "by": vol.Coerce(Role),
    },
)
_OWED_CLOSE = _record(
    OwedClose,
    {
        "visitor": _record(Visitor, {"delivery_id": str, "visit_id": str, "name": str}),
        "not_before": vol.Coerce(float),
        "ending": _ENDING,
    },
)
_DOCUMENT = fields({"deliveries": [_DELIVERY], "owed_close": vol.Any(None, _OWED_CLOSE)})


class Ledger:
    """A change holds in memory at once, and on disk once `commit` has returned."""

    def __init__(self, store: DeliveryStore) -> None:
        self._store = store
        self._deliveries: dict[str, Delivery] = {}
        self._owed_close: OwedClose | None = None
        self._unsaved = False
        self._writer: asyncio.Task[StorageError | None] | None = None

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
            content = _DOCUMENT(document)
        except (vol.Invalid, TicketError):
            raise StorageError("the stored deliveries are damaged") from None
        self._deliveries = {delivery.id: delivery for delivery in content["deliveries"]}
        self._owed_close = content["owed_close"]

    def put(self, delivery: Delivery) -> None:
        """Add a delivery, or replace the one with its id."""
        self._deliveries[delivery.id] = delivery
        self._changed()

    def remove(self, delivery_id: str) -> None:
        """Forget a delivery and its keys."""
        del self._deliveries[delivery_id]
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

    async def _write(self) -> StorageError | None:
        while self._unsaved:
            self._unsaved = False
            try:
                await self._store.save(self._document())
            except StorageError as error:
                _LOGGER.error("The deliveries were not stored: %s", error)
                self._unsaved = True
                return error
        return None

    def _document(self) -> dict[str, Any]:
        return {
            "deliveries": [
                vars(delivery) | {"ticket": delivery.ticket.to_text()}
                for delivery in self._deliveries.values()
            ],
            "owed_close": asdict(self._owed_close) if self._owed_close else None,
        }
