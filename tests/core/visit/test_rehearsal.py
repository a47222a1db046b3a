"""Trying the sound without the box, and the box without the sound."""

import asyncio
from dataclasses import replace

import pytest

from h2auth_core.errors import DoorError
from h2auth_core.protocol import messages as m
from h2auth_core.protocol.sound import to_pcm
from h2auth_core.visit.events import Trigger
from tests.support.virtual_time import virtual_time
from tests.support.world import Body, World


@virtual_time
async def test_a_rehearsal_needs_no_automation_or_approval_and_can_be_repeated():
    async with World() as world:
        world.listening.clear()
        world.asks_first = True
        ticket = await world.expect(rehearsal=True)
        results = [await world.visit(ticket) for _ in range(2)]

    assert [result.ending.outcome for result in results] == ["rehearsed", "rehearsed"]
    assert all(result.home_margins["match"] > 0 and not result.released for result in results)
    assert (world.opened, world.store.document["owed_close"]) == (0, None)


@virtual_time
async def test_a_drone_cannot_turn_a_rehearsal_into_a_delivery():
    async def steps(link):
        link.send(m.Approaching(60))
        link.machine.rehearsal = True
        await link.receive()
        link.send(m.Record())
        duration_s = link.machine.plan.duration_s
        recording, report = await Body(world).record(duration_s)
        await link.receive()
        link.send(m.Offer(to_pcm(recording, duration_s), report))
        while not isinstance(await link.receive(), m.Reveal):
            pass
        link.machine.rehearsal = False
        link.send(m.Accept())

    async with World() as world:
        ending = await world.rogue(
            replace(await world.expect(rehearsal=True), rehearsal=False), steps
        )

    assert (ending.reason, world.reasons, world.opened) == ("box_did_not_open", ["rehearsed"], 0)


@virtual_time
async def test_a_drone_gets_no_scores_by_calling_its_delivery_a_rehearsal():
    async with World("impostor") as world:
        result = await world.visit(replace(await world.expect(), rehearsal=True))

    assert (result.attempts, result.home_margins) == (3, {})


@virtual_time
async def test_a_box_test_holds_the_door_and_closes_even_if_its_caller_leaves():
    async with World() as world:
        ticket = await world.expect()
        test = asyncio.create_task(world.door.test_box())
        await asyncio.sleep(1)
        test.cancel()
        with pytest.raises(DoorError, match="door_busy"):
            await world.door.test_box()
        result = await world.visit(ticket)

    assert result.ending.reason == "door_busy"
    assert (len(world.times("close_box")), world.door.status) == (1, "idle")


@virtual_time
async def test_a_crash_during_a_box_test_still_ends_in_a_close():
    async with World() as world:
        test = asyncio.create_task(world.door.test_box())
        await asyncio.sleep(1)
        await world.crash_and_restart()
        await asyncio.sleep(2)

    with pytest.raises(DoorError, match="interrupted"):
        await test
    assert (world.opened, len(world.times("close_box")), world.door.status) == (1, 1, "idle")


@pytest.mark.parametrize("reason", ["storage_fault", "box_did_not_open"])
@virtual_time
async def test_a_box_test_names_what_failed(reason):
    async with World() as world:
        world.store.fails_when = lambda document: reason == "storage_fault"
        world.box_s[Trigger.OPEN_BOX] = None
        event = await world.door.test_box()

    assert (event.ending.reason, world.opened) == (reason, reason != "storage_fault")
