import math

import pytest

from h2auth_core.errors import PeerError
from h2auth_core.protocol.frames import MAX_BODY_BYTES
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.stream import MAX_FRAMES, FrameStream

KEY, VISIT = bytes(32), bytes(16)


def carry(sender, receiver, now=0):
    return b"".join(receiver.read(payload, now) for payload in sender.payloads(now))


def greeted(hello=b"home hello"):
    drone, home = FrameStream(Role.DRONE, KEY, VISIT), FrameStream(Role.HOME, KEY, VISIT)
    drone.write(b"drone hello")
    carry(drone, home)
    home.write(hello)
    carry(home, drone)
    return drone, home


def test_frames_that_come_backwards_and_twice_give_the_bytes_once_and_in_order():
    drone, home = greeted()
    data = bytes(range(256)) * (MAX_BODY_BYTES // 80)
    drone.write(data)
    payloads = drone.payloads(0)

    assert len(payloads) == 4
    assert b"".join(home.read(payload, 0) for payload in payloads[::-1] * 2) == data


def test_a_lost_frame_is_sent_again_until_it_is_acknowledged():
    drone, home = greeted()
    drone.write(b"lost")
    drone.payloads(0)

    assert drone.payloads(0.5) == []
    assert carry(drone, home, drone.wake_at) == b"lost"
    assert not drone.settled
    carry(home, drone, home.wake_at)
    assert drone.settled
    assert drone.wake_at == home.wake_at == math.inf


def test_a_frame_is_worthless_after_another_hello():
    drone, home = greeted()
    _, restarted_home = greeted(b"another hello")
    drone.write(b"open")
    (payload,) = drone.payloads(0)

    assert restarted_home.read(payload, 0) == b""
    assert home.read(payload, 0) == b"open"


def test_an_endless_stream_is_cut_off():
    drone, home = greeted()
    for _ in range(MAX_FRAMES):
        drone.write(b"x")

    with pytest.raises(PeerError, match="too many"):
        carry(drone, home)
