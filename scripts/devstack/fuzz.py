"""Feeds damaged input to the frame, message and ticket parsers. Only their own error may come out.

Each target starts from valid input and holds the keys, so that damage gets past tags and checksums.
"""

import argparse
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count, cycle
from random import Random

import numpy as np

from h2auth_core.checks.beacon import CODE_BYTES, BeaconHeard
from h2auth_core.checks.report import Report, RotorSpeeds, Testimony
from h2auth_core.checks.verdict import Reason
from h2auth_core.errors import MicrophoneFault, PeerError, TicketError
from h2auth_core.protocol import dock as d
from h2auth_core.protocol import messages as m
from h2auth_core.protocol.broker import Broker
from h2auth_core.protocol.connection import Connection, opens_visit
from h2auth_core.protocol.credentials import Identity
from h2auth_core.protocol.endings import VisitReason
from h2auth_core.protocol.frames import NO_BINDING, VISIT_ID_BYTES, Frame
from h2auth_core.protocol.machine import Machine
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.stream import FrameStream
from h2auth_core.protocol.ticket import Ticket, mint_tickets
from h2auth_core.protocol.ticket_text import unwrap, wrap
from h2auth_core.protocol.tls import TlsChannel
from h2auth_core.protocol.vocabulary import Abort

from .mutations import damaged_bytes, damaged_cbor
from .tables import milliseconds, print_head, print_row

_BEACON = BeaconHeard(0.3, second_source=False, bearing_deg=10)
_SPEEDS = RotorSpeeds(np.full((2, 4), 150, np.float32), 50)
_REPORT = Report(99, 99, _SPEEDS, beacon=_BEACON, ground_track=Testimony.CANNOT_TELL)
_MESSAGES = {
    m.VOCABULARY: [
        *(m.Approaching(60), m.Ready(), m.Record(bytes(CODE_BYTES)), m.Commit(bytes(32))),
        *[m.Offer(bytes(8), _REPORT)] * 6,
        *(m.Findings({"match": 1.0}), m.Reveal(bytes(8), bytes(32), _BEACON), m.Retry(Reason.WIND)),
        *(m.LeaseRequest(9), m.Readiness(VisitReason.EXPIRED, True, True)),
        Abort(VisitReason.DECLINED),
    ],
    d.DockMachine.vocabulary: [
        *(d.Pair("keys"), d.MoveLid(True), d.Capture(2, bytes(CODE_BYTES))),
        *(d.DockState(d.LidState.OPEN, True, 10), d.Captured(bytes(8), 1, _BEACON)),
        d.Deaf(MicrophoneFault.SILENT),
    ],
}
_ENCODED = [(words, words.encode(each)[4:]) for words, some in _MESSAGES.items() for each in some]

_WINDOW = datetime.now(UTC), datetime.now(UTC) + timedelta(days=1)
_CA = Identity.issue("Carrier", *_WINDOW, is_ca=True)
_PLAIN = mint_tickets(*_WINDOW, beacon_range_m=10)
_CARRIED = mint_tickets(
    *_WINDOW,
    carrier=_CA.vouch([Identity.issue("Lost", *_WINDOW, issuer=_CA).certificate], _WINDOW[1]),
    brokers=dict.fromkeys(Role, Broker("wss://user:secret@broker.example/mqtt", b"ca")),
)
_CARRIED[Role.DRONE] = replace(
    _CARRIED[Role.DRONE], identity=Identity.issue("Drone", *_WINDOW, issuer=_CA)
)
_TEXTS = [ticket.to_text() for pair in (_PLAIN, _CARRIED) for ticket in pair.values()]
_VISIT = bytes(VISIT_ID_BYTES)


def _message(rng: Random) -> bool:
    vocabulary, body = rng.choice(_ENCODED)
    body = damaged_cbor(body, rng)
    with suppress(PeerError):
        return vocabulary.take(bytearray(len(body).to_bytes(4) + body)) is not None
    return False


def _ticket(rng: Random) -> bool:
    text = rng.choice(_TEXTS)
    if rng.random() < 0.2:
        text = damaged_bytes(text.encode(), rng).decode("latin-1")
    else:
        text = wrap(damaged_cbor(unwrap(text)[0], rng)[:60_000])
    with suppress(TicketError):
        ticket = Ticket.from_text(text)
        TlsChannel(ticket)
        # A home stores what it has accepted, and must be able to read that again.
        stored = ticket.to_text()
        try:
            assert Ticket.from_text(stored) == ticket
        except TicketError as error:
            raise AssertionError from error
        return True
    return False


def _frame(rng: Random) -> bool:
    """Send any header, and junk, to a connection that raises nothing at all."""
    ticket = _PLAIN[role := rng.choice(list(Role))]
    connection = Connection(ticket, _VISIT, Machine(ticket, 0))
    for now in range(12):
        numbers = (rng.choice([0, 0, 1, 2, 17, 127, 128, 65_535]) for _ in range(2))
        frame = Frame(_VISIT, next(numbers), next(numbers), rng.randbytes(rng.choice([0, 1, 99])))
        payload = frame.seal(ticket.frame_key, role.peer, NO_BINDING)
        payload = damaged_bytes(payload, rng) if rng.random() < 0.7 else payload
        opens_visit(ticket, payload)
        connection.receive(payload, now)
        connection.payloads(now)
    return connection.machine.ending is None


def _handshake(rng: Random) -> bool:
    """Play a peer that seals its frames well, and damages some of the TLS or plain text in them."""
    pair, role = rng.choice([_PLAIN, _CARRIED]), rng.choice(list(Role))
    connection = Connection(pair[role], _VISIT, Machine(pair[role], 0))
    stream, tls = FrameStream(role.peer, pair[role].frame_key, _VISIT), TlsChannel(pair[role.peer])
    for _ in range(5):
        with suppress(PeerError):
            for payload in connection.payloads(0):
                if data := stream.read(payload, 0):
                    tls.decrypt(data)
            if tls.established and not connection.machine.ending:
                plain = m.VOCABULARY.encode(rng.choice(_MESSAGES[m.VOCABULARY]))
                tls.encrypt(damaged_bytes(plain, rng) if rng.random() < 0.5 else plain)
        data = tls.outgoing()
        stream.write(damaged_bytes(data, rng) if rng.random() < 0.3 else data)
        for payload in stream.payloads(0):
            connection.receive(payload, 0)
    return connection.established


TARGETS: dict[str, Callable[[Random], bool]] = {
    "frames": _frame,
    "handshakes": _handshake,
    "messages": _message,
    "tickets": _ticket,
}
"""Each tells whether its input was still taken, which shows how deep the damage got."""
_TURN_S = 0.1


def main() -> int:
    """Print a table, and each new kind of failure as it happens."""
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    ends_at, seeds = time.monotonic() + 60 * arguments.minutes, count(arguments.seed << 32)
    tried, taken, failed = Counter[str](), Counter[str](), Counter[str]()
    slowest_s, places = dict.fromkeys(TARGETS, 0.0), set()
    for name, target in cycle(TARGETS.items()):
        if (turn_ends_at := time.monotonic() + _TURN_S) > ends_at:
            break
        while time.monotonic() < turn_ends_at:
            tried[name] += 1
            began_s = time.process_time()
            try:
                taken[name] += target(Random(seed := next(seeds)))
            except Exception as error:  # noqa: BLE001
                failed[name] += 1
                if (place := traceback.format_tb(error.__traceback__)[-1]) not in places:
                    places.add(place)
                    print(f"{name}, case {seed}:", traceback.format_exc(), file=sys.stderr)
            slowest_s[name] = max(slowest_s[name], time.process_time() - began_s)
    print_head("Parser", "Inputs", "Still taken", "Other errors", "Slowest, in CPU time")
    for name in TARGETS:
        counts = (f"{counter[name]:,}" for counter in (tried, taken, failed))
        print_row(name.capitalize(), *counts, milliseconds(slowest_s[name]))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
