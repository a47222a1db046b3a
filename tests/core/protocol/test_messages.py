import random
from contextlib import suppress

import cbor2
import numpy as np
import pytest

from h2auth_core.checks.report import Report, RotorSpeeds
from h2auth_core.checks.verdict import Reason
from h2auth_core.errors import PeerError
from h2auth_core.protocol import messages as m
from h2auth_core.protocol.endings import VisitReason
from h2auth_core.protocol.vocabulary import MAX_MESSAGE_BYTES, Abort

SPEEDS = np.arange(8, dtype=np.float32).reshape(2, 4)
OFFER = m.Offer(b"ab", Report(np.float32(99.5), 99, RotorSpeeds(SPEEDS, 50)))


def read(data):
    return m.VOCABULARY.take(bytearray(data))


def wire(item):
    body = cbor2.dumps(item)
    return len(body).to_bytes(4) + body


def offer(**report):
    whole = {"level_db": 99, "expected_level_db": 99, "rotor_speeds": None} | report
    return {"type": "offer", "pcm": b"", "report": whole}


def test_messages_come_out_whole_from_a_stream_of_single_bytes():
    sent = [m.Approaching(60), m.Commit(bytes(32)), m.Retry(Reason.WIND), m.LineClear()]
    buffer, received = bytearray(), []
    for byte in b"".join(map(m.VOCABULARY.encode, sent)):
        buffer.append(byte)
        received += filter(None, [m.VOCABULARY.take(buffer)])

    assert received == sent


def test_a_report_keeps_its_numbers():
    report = read(m.VOCABULARY.encode(OFFER)).report

    assert (report.level_db, report.rotor_speeds.rate_hz) == (99.5, 50)
    np.testing.assert_array_equal(report.rotor_speeds.blade_pass_hz, SPEEDS)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({"type": "ready", "later_field": 1}, m.Ready()),
        ({"type": "abort", "reason": "{{ states }}"}, Abort(VisitReason.OTHER)),
        ({"type": "abort", "reason": "delivered"}, Abort(VisitReason.OTHER)),
        ({"type": "reject", "reason": "verified"}, m.Reject(Reason.UNCLEAR)),
    ],
)
def test_a_peers_own_words_never_get_past_the_parser(item, message):
    assert read(wire(item)) == message


@pytest.mark.parametrize(
    "item",
    [
        [],
        {},
        {"type": "open_sesame"},
        {"type": ["ready"]},
        {"type": "commit", "digest": b"short"},
        {"type": "ready", "extra": cbor2.CBORTag(35, "(a+)+")},
        *(
            {"type": "lease_request", "duration_s": value}
            for value in (0, 1e9, float("nan"), True, "5", 2**70)
        ),
        offer(level_db=float("-inf")),
        *(
            offer(rotor_speeds={"blade_pass_hz": rows, "rate_hz": 50})
            for rows in ([], [b"abc"], [bytes(4), bytes(8)], [b"\xff" * 4], [bytes(4)] * 17)
        ),
    ],
)
def test_a_malformed_message_is_the_peers_error(item):
    with pytest.raises(PeerError, match="malformed"):
        read(wire(item))


def test_an_oversized_message_is_refused_from_its_length_alone():
    with pytest.raises(PeerError, match="over"):
        read((MAX_MESSAGE_BYTES + 1).to_bytes(4))


def test_damage_raises_nothing_but_the_peers_error():
    rng, survivors = random.Random(0), 0
    for _ in range(3000):
        data = bytearray(m.VOCABULARY.encode(OFFER))
        data[rng.randrange(4, len(data))] = rng.randrange(256)
        with suppress(PeerError):
            survivors += read(bytes(data)) is not None

    assert 0 < survivors < 1500
