"""Input far past each stated limit is refused, with little memory and time to do it in."""

import asyncio
import os
import resource
import secrets
import signal
import wave
from pathlib import Path

import pytest

from h2auth_core.cli import main
from h2auth_core.errors import TicketError
from h2auth_core.protocol import messages as m
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.sound import pcm_bytes
from h2auth_core.protocol.ticket import read_ticket_file
from h2auth_core.protocol.vocabulary import MAX_MESSAGE_BYTES
from h2auth_core.visit.inquiry import check_home
from h2auth_core.visit.reception import HANDSHAKE_BURST, HANDSHAKES_PER_S
from tests.support.virtual_time import now, virtual_time
from tests.support.world import World, take_of

SPARE_BYTES = 300_000_000
CPU_S = 20
GIGABYTES = 2 * 10**9
STATM = Path("/proc/self/statm")

pytestmark = pytest.mark.skipif(not STATM.exists(), reason="the cap needs Linux")


@pytest.fixture(autouse=True)
def capped():
    take_of("genuine")
    held = int(STATM.read_text().split()[0]) * resource.getpagesize()
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (held + SPARE_BYTES, limits[1]))
    handler = signal.signal(signal.SIGPROF, lambda *_: pytest.fail("out of time"))
    signal.setitimer(signal.ITIMER_PROF, CPU_S)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, handler)
    resource.setrlimit(resource.RLIMIT_AS, limits)


def test_the_cap_bites():
    with pytest.raises(MemoryError):
        bytes(GIGABYTES)


def test_a_recording_of_six_hours(tmp_path, capsys):
    with wave.open(str(path := tmp_path / "long.wav"), "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
    sizes = (GIGABYTES - 8).to_bytes(4, "little"), (GIGABYTES - 44).to_bytes(4, "little")
    path.write_bytes(b"RIFF" + sizes[0] + path.read_bytes()[8:40] + sizes[1])
    os.truncate(path, GIGABYTES)

    assert main(["verify", str(path), str(path)]) == 2
    assert "longer than the limit of 120 s" in capsys.readouterr().err


def test_a_ticket_of_gigabytes(tmp_path):
    (path := tmp_path / "ticket.txt").write_text("H2AUTH1-")
    os.truncate(path, GIGABYTES)

    with pytest.raises(TicketError, match="more than 32768 characters"):
        read_ticket_file(path)


@pytest.mark.parametrize("size", [pcm_bytes(10), 10 * MAX_MESSAGE_BYTES])
@virtual_time
async def test_a_key_holders_overlong_recording(size):
    async def offer_too_much(link):
        link.machine._fault_in = lambda message: None
        link.send(m.Approaching(60))
        await link.receive()
        link.send(m.Record())
        await link.receive()
        link.send(m.Offer(bytes(size), world.take.report(0, 1)))

    async with World() as world:
        ending = await world.rogue(await world.expect(), offer_too_much)

    assert (ending.reason, ending.by, world.attempts) == ("protocol_error", Role.HOME, [])


@virtual_time
async def test_gigabytes_of_junk(caplog):
    async with World() as world:
        ticket = await world.expect()
        for size in (100, 32_000, 1_000_000):
            for _ in range(2000):
                junk = (b"\x01" + secrets.token_bytes(16)).ljust(size, b"\0")
                world.broker.inject(ticket.topic_to(Role.HOME), junk)
        assert (world.broker.log, caplog.text) == ([], "")
        assert (await world.visit(ticket)).released


@virtual_time
async def test_a_key_holder_that_calls_without_end_is_slowed_and_named_once(caplog):
    answered = 0

    async def call(until):
        nonlocal answered
        while now() < until:
            answer = await check_home(flooder, world.broker)
            answered += answer.answered and now() < until

    async with World() as world:
        flooder, other = await world.expect(), await world.expect()
        flood = asyncio.gather(*(call(now() + 120) for _ in range(20)))
        await asyncio.sleep(60)
        world.play("genuine")
        assert (await world.visit(other)).released
        await flood
        await asyncio.sleep(1 / HANDSHAKES_PER_S)
        assert (await check_home(flooder, world.broker)).ready

    assert HANDSHAKE_BURST < answered <= HANDSHAKE_BURST + 120 * HANDSHAKES_PER_S
    assert caplog.text.count("calls too often. Only 30 calls a minute are answered") == 1
