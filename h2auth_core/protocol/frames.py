"""Frames: one MQTT payload each, with a tag that keeps stray bytes away from TLS."""

import hmac
import struct
from dataclasses import dataclass

from .roles import Role

VERSION = 1
VISIT_ID_BYTES = 16
MAX_FRAME_BYTES = 32_000

_HEADER = struct.Struct(f">B{VISIT_ID_BYTES}sHH")
_TAG_BYTES = 32
_DIRECTION = {Role.DRONE: b"D", Role.HOME: b"H"}

MAX_BODY_BYTES = MAX_FRAME_BYTES - _HEADER.size - _TAG_BYTES
NO_BINDING = bytes(32)
"""The binding of each side's first frame, which is sent before the home's hello is shared."""


@dataclass(frozen=True)
class Frame:
    """A piece of one side's byte stream. With no body, it is only an acknowledgement."""

    visit_id: bytes
    sequence: int
    acknowledged: int
    """How many of the receiver's frames the sender has got without a gap."""
    body: bytes

    def seal(self, key: bytes, sender: Role, binding: bytes) -> bytes:
        """Return the payload to publish."""
        header = _HEADER.pack(VERSION, self.visit_id, self.sequence, self.acknowledged)
        return header + self.body + _tag(header + self.body, key, sender, binding)


def peek(payload: bytes) -> tuple[bytes, int] | None:
    """Return the visit id and sequence number that a payload claims, if it is frame-shaped."""
    if not _HEADER.size + _TAG_BYTES <= len(payload) <= MAX_FRAME_BYTES or payload[0] != VERSION:
        return None
    _, visit_id, sequence, _ = _HEADER.unpack_from(payload)
    return visit_id, sequence


def unseal(payload: bytes, key: bytes, sender: Role, binding: bytes) -> Frame | None:
    """Return the frame in a payload, or None for anything that the sender did not seal."""
    if peek(payload) is None:
        return None
    covered, tag = payload[:-_TAG_BYTES], payload[-_TAG_BYTES:]
    if not hmac.compare_digest(tag, _tag(covered, key, sender, binding)):
        return None
    _, visit_id, sequence, acknowledged = _HEADER.unpack_from(covered)
    return Frame(visit_id, sequence, acknowledged, covered[_HEADER.size :])


def _tag(covered: bytes, key: bytes, sender: Role, binding: bytes) -> bytes:
    return hmac.digest(key, _DIRECTION[sender] + binding + covered, "sha256")
