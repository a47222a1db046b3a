"""What a holder of the key can do from afar: echo the other side, or try to hear the porch."""

import asyncio

import numpy as np
import pytest

from h2auth_core.checks.policy import ATTEMPTS, MAX_LATENCY_S
from h2auth_core.checks.report import Report
from h2auth_core.checks.verdict import Reason
from h2auth_core.protocol import messages as m
from h2auth_core.protocol.frames import peek
from h2auth_core.protocol.machine import Machine, home_duration_s
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.sound import commitment, pcm_bytes, to_pcm
from h2auth_core.visit.link import Link
from tests.support.virtual_time import now, virtual_time
from tests.support.world import Body, World, tickets

SALT = bytes(32)
REPORT = Report(99, 99)


def disguised(pcm, duration_s):
    """Loop a recording to a length, with the sway, echoes and noise of a second microphone."""
    rng, positions = np.random.default_rng(0), np.arange(pcm_bytes(duration_s) // 2)
    samples = np.resize(np.frombuffer(pcm, "<i2"), len(positions))
    samples = np.interp(positions - 3 * np.sin(positions / 4000), positions, samples)
    samples = np.convolve(samples, np.r_[1, rng.normal(0, 0.04, 300)])[: len(positions)]
    samples += rng.normal(0, samples.std() / 4, len(samples))
    return (samples / np.abs(samples).max() * 30000).astype("<i2").tobytes()


def lift_own_rules(link):
    """Let a rogue send what an honest machine would stop."""
    link.machine._fault_in = lambda _: None


async def visit_rogue_home(world, steps):
    pair, homes = tickets(), {}

    def receive(payload):
        if not homes:
            link = homes["link"] = Link(pair[Role.HOME], peek(payload)[0], world.broker, Machine)
            homes["task"] = asyncio.create_task(link.run(lambda: steps(link)))
        homes["link"].feed(payload)

    await world.broker.subscribe(pair[Role.HOME].topic_to(Role.HOME), receive)
    result = await world.visit(pair[Role.DRONE])
    await homes["task"]
    return result


def echoing_home(*, foresees=False, swaps=False):
    """Return the steps of a home with no microphone, which reveals the drone's own sound."""

    async def steps(link):
        lift_own_rules(link)
        await link.receive()
        known = np.random.default_rng(1).integers(-999, 999, 8000, "<i2").tobytes()
        while True:
            link.send(m.Ready())
            await link.receive()
            attempt, plan = link.machine.attempt, link.machine.plan
            if foresees:
                recording, _ = await Body(foresees).record(plan.duration_s)
                known = to_pcm(recording, plan.duration_s)
            pcm = disguised(known, home_duration_s(plan))
            link.send(m.Commit(commitment(SALT, attempt, pcm)))
            known = (await link.receive()).pcm
            link.send(m.Reveal(disguised(known, home_duration_s(plan)) if swaps else pcm, SALT))
            if isinstance(await link.receive(), m.Accept):
                link.send(m.BoxOpen())
                await link.receive()
                link.send(m.Lease())
                return

    return steps


@virtual_time
async def test_the_disguise_would_fool_the_judge_so_only_the_protocol_stops_an_echo():
    world = World()
    result = await visit_rogue_home(world, echoing_home(foresees=world))

    assert result.released


@virtual_time
async def test_a_home_that_echoes_the_drones_recording_breaks_its_commitment():
    world = World()
    result = await visit_rogue_home(world, echoing_home(swaps=True))

    assert (result.ending.reason, result.ending.by) == ("protocol_error", Role.DRONE)
    assert (result.verdict, result.released) == (None, False)


@virtual_time
async def test_a_home_that_commits_to_the_drones_previous_recording_does_not_match():
    world = World()
    result = await visit_rogue_home(world, echoing_home())

    assert (result.attempts, result.ending.by) == (len(ATTEMPTS), Role.DRONE)
    assert not result.verdict.accepted
    assert not result.released


@virtual_time
async def test_a_home_that_asks_for_the_recording_without_committing_gets_none():
    async def steps(link):
        await link.receive()
        link.send(m.Ready())

    world = World()
    result = await visit_rogue_home(world, steps)

    assert (result.ending.reason, result.released) == ("timed_out", False)
    assert sum(map(len, world.broker.sent_to(Role.HOME))) < 5000


@pytest.mark.parametrize("latency_s", [0.05, MAX_LATENCY_S])
@virtual_time
async def test_a_drone_that_echoes_a_revealed_recording_in_a_retry_does_not_match(latency_s):
    revealed = []

    async def steps(link):
        link.send(m.Approaching(60))
        while True:
            await link.receive()
            link.send(m.Record())
            duration_s = link.machine.plan.duration_s
            if revealed:
                pcm = disguised(revealed[0][1], duration_s)
            else:
                pcm = to_pcm((await Body(world).record(duration_s))[0], duration_s)
            await link.receive()
            link.send(m.Offer(pcm, REPORT))
            if isinstance(answer := await link.receive(), m.Reveal):
                revealed.append((now(), answer.pcm))
                link.send(m.Retry(Reason.UNCLEAR) if len(revealed) == 1 else m.Accept())

    async with World() as world:
        world.latency_s = latency_s
        ending = await world.rogue(await world.expect(), steps)

    ((revealed_at, _),) = revealed
    assert (ending.by, world.opened) == (Role.HOME, 0)
    assert len(world.recordings) == len(ATTEMPTS)
    assert world.recordings[-1][0] >= revealed_at
    assert all(end <= revealed_at or start >= revealed_at for start, end in world.recordings)


@virtual_time
async def test_a_drone_that_waits_for_the_homes_recording_first_gets_only_a_hash():
    received = []

    async def steps(link):
        link.send(m.Approaching(60))
        await link.receive()
        link.send(m.Record())
        while True:
            received.append(await link.receive())

    async with World() as world:
        ending = await world.rogue(await world.expect(), steps)

    assert [type(message) for message in received] == [m.Commit]
    assert (ending.reason, world.opened) == ("timed_out", 0)


@pytest.mark.parametrize("shortcut", [m.Accept(), m.LeaseRequest(10), m.LineClear(), m.BoxOpen()])
@virtual_time
async def test_a_drone_cannot_skip_the_sound(shortcut):
    async def steps(link):
        link.send(m.Approaching(60))
        await link.receive()
        link.machine.advance = lambda *_: None
        link.send(shortcut)
        del link.machine.advance

    async with World() as world:
        await world.rogue(await world.expect(), steps)

    assert (world.reasons, world.opened) == (["protocol_error"], 0)


@pytest.mark.parametrize("scene", ["impostor", "dominant-sound"])
@virtual_time
async def test_no_porch_audio_leaves_a_home_that_did_not_accept(scene):
    async with World(scene) as world:
        await world.visit(await world.expect())

    # All that it sent, handshake included, is less than a quarter of a second of sound.
    assert world.recordings
    assert sum(map(len, world.broker.sent_to(Role.DRONE))) < pcm_bytes(0.25)


@virtual_time
async def test_porch_audio_that_was_accepted_is_unreadable_on_the_broker():
    async with World() as world:
        await world.visit(await world.expect())

    ((start, _),) = world.recordings
    duration_s = home_duration_s(ATTEMPTS[0])
    pcm = to_pcm(world.take.verifier.cut(start - world.scene_start, duration_s), duration_s)
    sent = b"".join(world.broker.sent_to(Role.DRONE))
    assert len(sent) > len(pcm)
    assert pcm[1000:1016] not in sent
