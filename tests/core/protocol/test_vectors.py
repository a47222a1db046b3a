"""The test vectors of docs/protocol.md are what the library makes."""

import hashlib
import json
import re
from pathlib import Path

from h2auth_core.protocol import messages as m
from h2auth_core.protocol.frames import NO_BINDING, Frame
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.sound import commitment
from h2auth_core.protocol.ticket import Ticket, public_key

VECTORS = json.loads(re.search("(?s)```json(.*?)```", Path("docs/protocol.md").read_text())[1])


def test_the_published_vectors_hold():
    ticket, visit = Ticket.from_text(VECTORS["ticket"]), bytes.fromhex(VECTORS["visit_id"])
    key, binding = ticket.frame_key, hashlib.sha256(b"welcome").digest()
    made = {
        "seed": ticket.seed,
        "peer_key": public_key(b"\x02" * 32),
        "frame_key": key,
        "visit_id": visit,
        "drone_frame_0": Frame(visit, 0, 0, b"hello").seal(key, Role.DRONE, NO_BINDING),
        "home_frame_0": Frame(visit, 0, 1, b"welcome").seal(key, Role.HOME, NO_BINDING),
        "drone_acknowledgement": Frame(visit, 1, 1, b"").seal(key, Role.DRONE, binding),
        "approaching": m.VOCABULARY.encode(m.Approaching(60)),
        "digest": commitment(b"\x04" * 32, 1, b"\x01\x00\xff\xff"),
    }

    assert {"ticket": ticket.to_text()} | {
        name: each.hex() for name, each in made.items()
    } == VECTORS
