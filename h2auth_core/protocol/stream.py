"""An ordered byte stream over MQTT messages that may be lost, doubled, reordered or forged.

QoS 1 loses messages whenever a broker restarts or a client reconnects, so frames are acknowledged
from end to end and the oldest unacknowledged one is sent again.

The home's first frame holds its TLS hello, which is fresh for each handshake. Every later tag
covers the hash of that hello, so of a recorded visit only the very first frame can be replayed.
"""

import hashlib
import math

from ..errors import PeerError
from .frames import MAX_BODY_BYTES, NO_BINDING, Frame, peek, unseal
from .roles import Role

MAX_FRAMES = 128
"""Each way. A visit of three attempts needs about 25."""

_REORDER_WINDOW = 16
# Most frames are answered sooner than this, and the answer carries the acknowledgement.
_ACKNOWLEDGE_AFTER_S = 0.2
_FIRST_RESEND_S = 1.0
_LONGEST_RESEND_S = 2.0


class FrameStream:
    """One side's end of the stream of one visit."""

    def __init__(self, role: Role, key: bytes, visit_id: bytes) -> None:
        self._role = role
        self._key = key
        self._visit_id = visit_id
        self._binding: bytes | None = None
        self._unacknowledged: dict[int, bytes] = {}
        self._written = 0
        self._sent = 0
        self._received = 0
        self._early: dict[int, bytes] = {}
        self._acknowledge_at = math.inf
        self._resend_at = math.inf

    @property
    def settled(self) -> bool:
        """Whether the peer has all that we wrote."""
        return not self._unacknowledged

    @property
    def wake_at(self) -> float:
        """When `payloads` next has something to send, if nothing else happens."""
        return min(self._acknowledge_at, self._resend_at)

    def write(self, data: bytes) -> None:
        """Queue bytes for the peer."""
        for start in range(0, len(data), MAX_BODY_BYTES):
            body = data[start : start + MAX_BODY_BYTES]
            self._bind_to_hello(self._role, self._written, body)
            self._unacknowledged[self._written] = body
            self._written += 1

    def read(self, payload: bytes, now: float) -> bytes:
        """Take in a payload, and return the bytes that it adds to the stream. Junk adds none."""
        frame = self._authenticate(payload)
        if frame is None:
            return b""
        if frame.sequence >= MAX_FRAMES:
            raise PeerError("the peer sent too many frames")
        self._forget(min(frame.acknowledged, self._sent), now)
        if not frame.body:
            return b""
        self._acknowledge_at = min(self._acknowledge_at, now + _ACKNOWLEDGE_AFTER_S)
        if 0 <= frame.sequence - self._received < _REORDER_WINDOW:
            self._early.setdefault(frame.sequence, frame.body)
        data = b""
        while body := self._early.pop(self._received, None):
            self._bind_to_hello(self._role.peer, self._received, body)
            self._received += 1
            data += body
        return data

    def payloads(self, now: float, *, acknowledge: bool = False) -> list[bytes]:
        """Return what is to be published now. `acknowledge` sends an owed one without delay."""
        due = list(range(self._sent, self._written))
        self._sent = self._written
        if now >= self._resend_at:
            due.insert(0, min(self._unacknowledged))
            self._resend_at = now + _LONGEST_RESEND_S
        elif due:
            self._resend_at = min(self._resend_at, now + _FIRST_RESEND_S)
        owed = self._acknowledge_at < math.inf if acknowledge else now >= self._acknowledge_at
        if not due and not owed:
            return []
        self._acknowledge_at = math.inf
        bodies = {sequence: self._unacknowledged[sequence] for sequence in due}
        return [
            Frame(self._visit_id, sequence, self._received, body).seal(
                self._key, self._role, binding
            )
            for sequence, body in (bodies or {self._sent: b""}).items()
            if (binding := self._binding_of(sequence))
        ]

    def _authenticate(self, payload: bytes) -> Frame | None:
        claimed = peek(payload)
        if claimed is None or claimed[0] != self._visit_id:
            return None
        binding = self._binding_of(claimed[1])
        return unseal(payload, self._key, self._role.peer, binding) if binding else None

    def _binding_of(self, sequence: int) -> bytes | None:
        return NO_BINDING if sequence == 0 else self._binding

    def _bind_to_hello(self, sender: Role, sequence: int, body: bytes) -> None:
        if sender is Role.HOME and sequence == 0:
            self._binding = hashlib.sha256(body).digest()

    def _forget(self, acknowledged: int, now: float) -> None:
        arrived = [sequence for sequence in self._unacknowledged if sequence < acknowledged]
        for sequence in arrived:
            del self._unacknowledged[sequence]
        if arrived:
            self._resend_at = now + _FIRST_RESEND_S if acknowledged < self._sent else math.inf
