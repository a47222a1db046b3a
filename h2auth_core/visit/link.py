"""Gives a connection a clock and a transport, and stops a side's steps when the visit ends."""

import asyncio
import logging
import math
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Generic

from ..errors import H2AuthError, MicrophoneError, StorageError
from ..protocol.connection import Connection, MachineT
from ..protocol.endings import Ending, VisitReason
from ..protocol.frames import VISIT_ID_BYTES
from ..protocol.roles import Role
from ..protocol.ticket import Ticket
from ..protocol.vocabulary import Abort, Message
from .ports import Transport

_LOGGER = logging.getLogger(__name__)

LINGER_S = 5.0
"""How long a side keeps sending its last words."""


class _EndedError(Exception):
    """Unwinds the steps of a visit that is over."""


class Link(Generic[MachineT]):
    """One side of one visit, on the running event loop."""

    def __init__(
        self,
        ticket: Ticket,
        visit_id: bytes,
        transport: Transport,
        new_machine: Callable[[Ticket, float], MachineT],
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self.machine = new_machine(ticket, self._loop.time())
        self._connection = Connection(ticket, visit_id, self.machine)
        self.on_state: Callable[[], None] | None = None
        self._stage = self.machine.state, self.machine.ending
        self._transport = transport
        self._topic = ticket.topic_to(ticket.role.peer)
        self._inbox: asyncio.Queue[Message] = asyncio.Queue()
        self._pumped = asyncio.Event()
        self._steps: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._closed = False

    def feed(self, payload: bytes) -> None:
        """Take in whatever arrived on this side's topic."""
        for message in self._connection.receive(payload, self._loop.time()):
            self._inbox.put_nowait(message)
        self._pump()

    async def run(self, steps: Callable[[], Awaitable[None]]) -> Ending:
        """Take this side's steps after the handshake, for as long as the visit lasts."""
        self._steps = self._loop.create_task(self._take(steps))
        self._pump()
        try:
            await self._until(lambda: self.machine.ending is not None)
        finally:
            self.interrupt(VisitReason.INTERRUPTED)
            self._steps.cancel()
            await asyncio.wait([self._steps])
        assert self.machine.ending
        return self.machine.ending

    def proceed(self) -> None:
        """Let a step go on only if the visit is alive, even when a timer is running late."""
        self._pump()
        if self.machine.ending:
            raise _EndedError

    def send(self, message: Message) -> None:
        """Send a message, as a step."""
        now = self._loop.time()
        self._connection.expire(now)
        if not self.machine.ending:
            self._connection.send(message, now)
        self.proceed()

    async def receive(self) -> Message:
        """Return the peer's next message, which the machine has already allowed."""
        return await self._inbox.get()

    async def ask(self, message: Message) -> Message | None:
        """Outside any steps: send a message, and return the answer, or None if the link ends."""
        self._pump()
        await self._until(lambda: self._connection.established or self.machine.ending is not None)
        with suppress(_EndedError):
            self.send(message)
        await self._until(lambda: not self._inbox.empty() or self.machine.ending is not None)
        answer = None if self._inbox.empty() else self._inbox.get_nowait()
        return None if isinstance(answer, Abort) else answer

    def abort(self, reason: VisitReason) -> None:
        """End the visit, unless it has ended."""
        self._connection.abort(reason, self._loop.time())
        self._pump()

    def interrupt(self, reason: VisitReason) -> bool:
        """Abort, except under a lease: that is a promise, and the parcel may be on its way."""
        leased = self.machine.must_not_abort
        if not leased:
            self.abort(reason)
        return not leased

    async def linger(self) -> None:
        """Wait a little for the peer to acknowledge how the visit ended."""
        if self._connection.established:
            with suppress(TimeoutError):
                async with asyncio.timeout(LINGER_S):
                    await self._until(lambda: self._connection.settled)

    def close(self) -> None:
        """Send nothing more."""
        self._closed = True
        if self._timer:
            self._timer.cancel()

    async def _take(self, steps: Callable[[], Awaitable[None]]) -> None:
        try:
            await self._until(lambda: self._connection.established)
            await steps()
        except _EndedError:
            pass
        except MicrophoneError as error:
            _LOGGER.warning("The microphone failed: %s", error)
            self.abort(VisitReason.MICROPHONE_FAULT)
        except StorageError:
            self.abort(VisitReason.STORAGE_FAULT)
        except H2AuthError as error:
            _LOGGER.warning("%s", error)
            at_drone = self.machine.role is Role.DRONE
            self.abort(VisitReason.DRONE_FAULT if at_drone else VisitReason.OTHER)
        except Exception:
            _LOGGER.exception("A step of the visit failed")
            self.abort(VisitReason.OTHER)

    async def _until(self, done: Callable[[], bool]) -> None:
        while not done():
            self._pumped.clear()
            await self._pumped.wait()

    def _pump(self) -> None:
        if self._closed:
            return
        for payload in self._connection.payloads(self._loop.time()):
            self._transport.publish(self._topic, payload)
        wake_at = self._connection.wake_at
        if self._timer and self._timer.when() != wake_at:
            self._timer.cancel()
            self._timer = None
        if self._timer is None and wake_at < math.inf:
            self._timer = self._loop.call_at(wake_at, self._wake)
        self._pumped.set()
        if self._stage != (stage := (self.machine.state, self.machine.ending)):
            self._stage = stage
            if self.machine.ending and self._steps:
                self._steps.cancel()
            if self.on_state:
                self.on_state()

    def _wake(self) -> None:
        self._timer = None
        self._pump()


@asynccontextmanager
async def calling(
    ticket: Ticket,
    transport: Transport,
    new_machine: Callable[[Ticket, float], MachineT],
    *,
    linger: bool = True,
) -> AsyncIterator[Link[MachineT]]:
    """Hold the link of the side that calls, and end it on the way out."""
    link = Link(ticket, secrets.token_bytes(VISIT_ID_BYTES), transport, new_machine)
    unsubscribe = await transport.subscribe(ticket.topic_to(ticket.role), link.feed)
    try:
        yield link
        link.interrupt(VisitReason.INTERRUPTED)
        if linger:
            await link.linger()
    finally:
        link.interrupt(VisitReason.INTERRUPTED)
        link.close()
        unsubscribe()
