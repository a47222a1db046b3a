"""Sorts what arrives on one topic into links, at a bounded cost."""

import asyncio
import logging
import math
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic

from ..protocol.connection import MachineT, opens_visit
from ..protocol.frames import peek
from ..protocol.ticket import Ticket
from .link import Link
from .ports import Transport

_LOGGER = logging.getLogger(__name__)

MAX_LINKS = 8
"""Per topic, handshakes and visits together."""
HANDSHAKE_BURST = 20
HANDSHAKES_PER_S = 0.5
"""Per topic, once a burst is spent. A drone makes one to ask and one for each visit. Each costs the
event loop a few milliseconds, and one that is refused also notifies the owner."""
_REMEMBERED_VISITS = 256


class Reception(Generic[MachineT]):
    """Junk costs one HMAC at most, and a replayed first frame one handshake that goes nowhere."""

    def __init__(
        self,
        ticket: Ticket,
        new_machine: Callable[[Ticket, float], MachineT],
        serve: Callable[[Link[MachineT]], Awaitable[None]],
        handshakes_per_s: float = HANDSHAKES_PER_S,
    ) -> None:
        self.ticket = ticket
        self._spacing_s = 1 / handshakes_per_s
        self._rested_at = -math.inf
        """When the whole burst is to be had again."""
        self._warned = False
        self._new_machine = new_machine
        self._serve = serve
        self._links: dict[bytes, Link[MachineT]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._past_visits: deque[bytes] = deque(maxlen=_REMEMBERED_VISITS)
        self._unsubscribe: Callable[[], None] | None = None

    @property
    def busy(self) -> bool:
        """Whether any link is open."""
        return bool(self._links)

    async def start(self, transport: Transport) -> None:
        """Listen on the ticket's topic."""
        self._unsubscribe = await transport.subscribe(
            self.ticket.topic_to(self.ticket.role),
            lambda payload: self._receive(transport, payload),
        )

    async def stop(self) -> None:
        """Stop listening, and break off every link."""
        if self._unsubscribe:
            self._unsubscribe()
            self._unsubscribe = None
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _receive(self, transport: Transport, payload: bytes) -> None:
        claimed = peek(payload)
        if claimed is None:
            return
        visit_id, _ = claimed
        if (
            visit_id not in self._links
            and len(self._links) < MAX_LINKS
            and visit_id not in self._past_visits
            and opens_visit(self.ticket, payload)
            and self._within_rate()
        ):
            self._admit(transport, visit_id)
        if link := self._links.get(visit_id):
            link.feed(payload)

    def _within_rate(self) -> bool:
        """Count a handshake, unless it is one too many. A caller repeats what is not answered."""
        now = asyncio.get_running_loop().time()
        if now >= self._rested_at:
            self._rested_at, self._warned = now, False
        if self._rested_at - now <= (HANDSHAKE_BURST - 1) * self._spacing_s:
            self._rested_at += self._spacing_s
            return True
        if not self._warned:
            self._warned = True
            _LOGGER.warning(
                "A holder of the key to %s calls too often. Only %g calls a minute are answered",
                self.ticket.topic,
                60 / self._spacing_s,
            )
        return False

    def _admit(self, transport: Transport, visit_id: bytes) -> None:
        link = self._links[visit_id] = Link(self.ticket, visit_id, transport, self._new_machine)

        def forget(task: asyncio.Task[None]) -> None:
            link.close()
            del self._links[visit_id]
            self._past_visits.append(visit_id)
            self._tasks.discard(task)

        task = asyncio.ensure_future(self._serve(link))
        self._tasks.add(task)
        task.add_done_callback(forget)
