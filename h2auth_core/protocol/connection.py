"""One side of one visit, from MQTT payloads up to checked messages."""

import logging
from contextlib import suppress
from typing import Generic, TypeVar

from ..errors import PeerError
from .endings import VisitReason
from .frames import NO_BINDING, unseal
from .roles import Role
from .stream import FrameStream
from .ticket import Ticket
from .tls import HandshakeError, TlsChannel
from .turns import Turns
from .vocabulary import Abort, Message

_LOGGER = logging.getLogger(__name__)

MachineT = TypeVar("MachineT", bound=Turns)


def opens_visit(ticket: Ticket, payload: bytes) -> bool:
    """Tell whether a payload is the first frame of a drone that has this delivery's frame key."""
    frame = unseal(payload, ticket.frame_key, Role.DRONE, NO_BINDING)
    return frame is not None and frame.sequence == 0 and bool(frame.body)


class Connection(Generic[MachineT]):
    """The protocol's layers, stacked. Nothing that arrives raises: it is dropped, or aborts."""

    def __init__(self, ticket: Ticket, visit_id: bytes, machine: MachineT) -> None:
        self.machine = machine
        self._stream = FrameStream(ticket.role, ticket.frame_key, visit_id)
        self._tls = TlsChannel(ticket)
        self._plain = bytearray()
        self._writable = True

    @property
    def established(self) -> bool:
        """Whether the peer has proved its key, so that messages can be sent."""
        return self._tls.established

    @property
    def settled(self) -> bool:
        """Whether the peer has all that we sent."""
        return self._stream.settled

    @property
    def wake_at(self) -> float:
        """When `payloads` must be called next, if nothing else happens."""
        return min(self.machine.deadline, self._stream.wake_at)

    def send(self, message: Message, now: float) -> None:
        """Queue a message for the peer."""
        self.machine.advance(self.machine.role, message, now)
        if self.established and self._writable:
            self._tls.encrypt(self.machine.vocabulary.encode(message))

    def abort(self, reason: VisitReason, now: float) -> None:
        """End the visit and tell the peer, unless it has ended."""
        if self.machine.ending is None:
            self.send(Abort(reason), now)

    def expire(self, now: float) -> None:
        """Abort if the present state's time is up."""
        if reason := self.machine.overdue(now):
            self.abort(reason, now)

    def receive(self, payload: bytes, now: float) -> list[Message]:
        """Take in a payload, and return the peer's messages that it completes."""
        self.expire(now)
        if self.machine.ending:
            with suppress(PeerError):
                self._stream.read(payload, now)
            return []
        messages = []
        try:
            if data := self._stream.read(payload, now):
                self._plain += self._decrypt(data)
            while not self.machine.ending and (
                message := self.machine.vocabulary.take(self._plain)
            ):
                self.machine.advance(self.machine.role.peer, message, now)
                messages.append(message)
        except PeerError as error:
            _LOGGER.debug("Ending the visit: %s", error)
            wrong_key = isinstance(error, HandshakeError)
            self.abort(VisitReason.WRONG_KEY if wrong_key else VisitReason.PROTOCOL_ERROR, now)
        return messages

    def payloads(self, now: float) -> list[bytes]:
        """Return what is to be published now."""
        self.expire(now)
        self._stream.write(self._tls.outgoing())
        return self._stream.payloads(now, acknowledge=self.machine.ending is not None)

    def _decrypt(self, data: bytes) -> bytes:
        try:
            return self._tls.decrypt(data)
        except PeerError:
            # TLS has queued its own alert, and takes no more from us.
            self._writable = False
            raise
