"""What others on the broker can do without a key, and what the network does by itself."""

import asyncio
import random
import secrets
from dataclasses import replace

import pytest

from h2auth_core.protocol.connection import Connection
from h2auth_core.protocol.frames import MAX_FRAME_BYTES
from h2auth_core.protocol.machine import Machine
from h2auth_core.protocol.roles import Role
from h2auth_core.visit.reception import MAX_LINKS
from tests.support.virtual_time import now, virtual_time
from tests.support.world import DELAY_S, World, tickets


def first_frame(ticket):
    (payload,) = Connection(ticket, secrets.token_bytes(16), Machine(ticket, now())).payloads(now())
    return payload


@pytest.mark.parametrize(
    ("key", "reason"),
    [("frame_key", "no_answer"), ("seed", "wrong_key"), ("peer_key", "wrong_key")],
)
@virtual_time
async def test_a_wrong_key_uses_no_attempt_door_or_microphone(key, reason):
    async with World() as world:
        ticket = await world.expect()
        stranger = tickets()[Role.DRONE]
        result = await world.visit(replace(ticket, **{key: getattr(stranger, key)}))

    assert (result.ending.reason, result.released) == (reason, False)
    assert (world.events, world.microphones, world.statuses) == ([], [], [])
    assert world.door.deliveries[ticket.delivery_id].attempts == 0


@virtual_time
async def test_the_homes_own_ticket_cannot_pose_as_the_drone():
    async with World() as world:
        ticket = await world.expect()
        home = world.door.deliveries[ticket.delivery_id].ticket
        result = await world.visit(replace(ticket, seed=home.seed))

    assert (result.ending.reason, world.events) == ("wrong_key", [])


@pytest.mark.parametrize(("restart", "late_s"), [(False, 0), (False, 600), (True, 0)])
@virtual_time
async def test_a_replayed_visit_records_nothing_and_opens_nothing(restart, late_s):
    """The replay meets a delivery that is still unused, as after restoring a backup."""
    async with World() as world:
        ticket = await world.expect()
        unused = world.store.text
        assert (await world.visit(ticket)).released
        if restart:
            world.store.text = unused
            await world.crash_and_restart()
        await asyncio.sleep(late_s)
        recorded, events = world.broker.sent_to(Role.HOME), list(world.events)
        for payload in recorded * 2:
            world.broker.inject(ticket.topic_to(Role.HOME), payload)
            await asyncio.sleep(0.5)
        await asyncio.sleep(60)

    assert (world.events, len(world.microphones)) == (events, 1)


@virtual_time
async def test_a_visit_that_the_broker_holds_up_for_ten_minutes_records_nothing():
    async with World() as world:
        world.broker.route = lambda topic, payload: [(600, payload)]
        result = await world.visit(await world.expect(), settle_s=1300)

    assert (result.ending.reason, world.events, world.microphones) == ("no_answer", [], [])


@virtual_time
async def test_a_replayed_home_makes_no_drone_release():
    async with World() as world:
        ticket = await world.expect()
        await world.visit(ticket)
    recorded = world.broker.sent_to(Role.DRONE)

    def replay(topic, payload):
        # Also with the new visit's id put in, which anyone can read from the frame.
        for old in recorded:
            world.broker.inject(ticket.topic_to(Role.DRONE), old)
            world.broker.inject(ticket.topic_to(Role.DRONE), payload[:17] + old[17:])
        return []

    world.broker.route = lambda *sent: asyncio.get_running_loop().call_soon(replay, *sent) and []
    result = await world.visit(ticket)

    assert (result.ending.reason, result.attempts, result.released) == ("no_answer", 0, False)


@virtual_time
async def test_junk_around_every_frame_ends_no_visit():
    rng = random.Random(0)

    async with World() as world:
        ticket = await world.expect()

        def route(topic, payload):
            flipped = bytearray(payload)
            flipped[rng.randrange(len(payload))] ^= 1 << rng.randrange(8)
            junk = [
                *(b"", b"\x01", b'{"state": "ON"}', rng.randbytes(200), bytes(1_000_000)),
                *(bytes(flipped), payload[:-1], payload + b"\0", payload[:21] + rng.randbytes(99)),
                *(sent for other, sent in world.broker.log if other != topic),
            ]
            return [(DELAY_S / 2, each) for each in junk] + [(DELAY_S, payload)]

        world.broker.route = route
        result = await world.visit(ticket)

    assert (result.released, result.attempts, world.reasons) == (True, 1, ["delivered"])


@pytest.mark.parametrize("seed", range(8))
@virtual_time
async def test_a_visit_survives_loss_duplicates_and_reordering(seed):
    rng = random.Random(seed)
    async with World() as world:
        world.broker.route = lambda topic, payload: [
            (rng.uniform(0, 0.15), payload) for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 2, 3]))
        ]
        result = await world.visit(await world.expect())

    assert (result.released, world.opened, world.reasons) == (True, 1, ["delivered"])


@virtual_time
async def test_frames_fit_a_small_broker_and_a_first_attempt_stays_small():
    async with World() as world:
        await world.visit(await world.expect())
        assert all(sum(map(len, world.broker.sent_to(role))) < 40_000 for role in Role)
        world.play("impostor")
        await world.visit(await world.expect())

    assert max(len(payload) for _, payload in world.broker.log) == MAX_FRAME_BYTES


@virtual_time
async def test_a_flood_of_handshakes_is_bounded_and_cannot_be_repeated_by_replay():
    async with World() as world:
        ticket = await world.expect()
        flood = [first_frame(ticket) for _ in range(5 * MAX_LINKS)]
        for payload in flood:
            world.broker.inject(ticket.topic_to(Role.HOME), payload)
        assert len(world.broker.log) == MAX_LINKS

        await asyncio.sleep(20)
        for payload in flood[:MAX_LINKS]:
            world.broker.inject(ticket.topic_to(Role.HOME), payload)
        assert (world.events, world.microphones) == ([], [])
        world.play("genuine")
        result = await world.visit(ticket)

    assert (result.released, result.attempts) == (True, 1)
