"""Sorts what arrives on one delivery's topic into visits, at a bounded cost."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from ..protocol.connection import opens_visit
from ..protocol.frames import peek
from ..protocol.ticket import Ticket
from .link import Link
from .ports import Transport

MAX_LINKS = 8
"""Per delivery, handshakes and visits together."""
_REMEMBERED_VISITS = 256


class Reception:
    """Junk costs one HMAC at most, and a replayed first frame one handshake that goes nowhere."""

    def __init__(
        self, ticket: Ticket, transport: Transport, serve: Callable[[Link], Awaitable[None]]
    ) -> None:
        self._ticket = ticket
        self._transport = transport
        self._serve = serve
        self._links: dict[bytes, Link] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._past_visits: deque[bytes] = deque(maxlen=_REMEMBERED_VISITS)
        self._unsubscribe: Callable[[], None] | None = None

    async def start(self) -> None:
        """Listen on the delivery's topic."""
        topic = self._ticket.topic_to(self._ticket.role)
        self._unsubscribe = await self._transport.subscribe(topic, self._receive)

    async def stop(self) -> None:
        """Stop listening, and break off every visit."""
        if self._unsubscribe:
            self._unsubscribe()
            self._unsubscribe = None
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _receive(self, payload: bytes) -> None:
        claimed = peek(payload)
        if claimed is None:
            return
        visit_id, _ = claimed
        if (
            visit_id not in self._links
            and len(self._links) < MAX_LINKS
            and visit_id not in self._past_visits
            and opens_visit(self._ticket, payload)
        ):
            self._admit(visit_id)
        if link := self._links.get(visit_id):
            link.feed(payload)

    def _admit(self, visit_id: bytes) -> None:
        link = self._links[visit_id] = Link(self._ticket, visit_id, self._transport)

        def forget(task: asyncio.Task[None]) -> None:
            link.close()
            del self._links[visit_id]
            self._past_visits.append(visit_id)
            self._tasks.discard(task)

        task = asyncio.ensure_future(self._serve(link))
        self._tasks.add(task)
        task.add_done_callback(forget)
