"""An honest drone at the door, under the delivery's rules and the owner's answers."""

import asyncio
from dataclasses import replace

import pytest

from h2auth_core.checks.policy import ATTEMPTS
from h2auth_core.errors import H2AuthError, MicrophoneError, MicrophoneFault, StaleVisitError
from h2auth_core.protocol.delivery import MAX_ATTEMPTS
from h2auth_core.protocol.roles import Role
from h2auth_core.simulator import Take
from h2auth_core.visit.events import Trigger
from tests.support.virtual_time import virtual_time
from tests.support.world import World


@virtual_time
async def test_a_genuine_drone_is_accepted_by_both_and_the_box_opens_and_closes():
    async with World() as world:
        result = await world.visit(await world.expect(rotor_telemetry=True))

    assert (result.ending.outcome, result.released, result.attempts) == ("accepted", True, 1)
    assert result.verdict.accepted
    assert [what for what, _ in world.history] == [
        *("approaching", "open_box", "release", "line_clear", "close_box", "finished")
    ]
    assert world.reasons == ["delivered"]
    assert world.statuses == ["approaching", "verifying", "opening", "open", "closing", "idle"]
    assert not world.microphones[0].is_open


@virtual_time
async def test_two_seconds_of_latency_cost_one_retry():
    async with World() as world:
        world.latency_s = 2.0
        result = await world.visit(await world.expect())

    assert (result.released, result.attempts) == (True, 2)


@pytest.mark.parametrize(
    ("scene", "reason", "attempts"),
    [("impostor", "no_match", len(ATTEMPTS)), ("dominant-sound", "too_loud", 1)],
)
@virtual_time
async def test_the_right_key_without_the_right_sound_opens_nothing(scene, reason, attempts):
    async with World(scene) as world:
        result = await world.visit(await world.expect())

    assert (result.ending.outcome, result.ending.reason) == ("rejected", reason)
    assert (result.attempts, result.released, world.opened) == (attempts, False, 0)
    assert world.reasons == [reason]


@virtual_time
async def test_a_drone_cannot_switch_off_motion_by_editing_its_ticket():
    async with World() as world:
        take = world.take
        world.take = Take(take.drone, take.verifier, replace(take.whole_report, rotor_speeds=None))
        ticket = await world.expect(rotor_telemetry=True)
        result = await world.visit(replace(ticket, rotor_telemetry=False))

    assert (result.ending.outcome, result.ending.by, world.opened) == ("retry", Role.HOME, 0)


@pytest.mark.parametrize("reason", ["too_early", "expired", "cancelled", "no_automation"])
@virtual_time
async def test_a_delivery_that_is_not_armed_is_refused_before_the_microphone_opens(reason):
    async with World() as world:
        window = {"too_early": (600, 900), "expired": (0, 7)}.get(reason, ())
        ticket = await world.expect(*window)
        if reason == "cancelled":
            await world.door.cancel_delivery(ticket.delivery_id)
        if reason == "no_automation":
            world.listening.remove(Trigger.OPEN_BOX)
        await asyncio.sleep(2)
        await world.crash_and_restart()
        result = await world.visit(ticket)

    assert (result.ending.reason, result.released) == (reason, False)
    assert (world.reasons, world.opened, world.microphones) == ([reason], 0, [])


@virtual_time
async def test_a_delivery_opens_the_box_once_even_across_a_restart():
    async with World() as world:
        ticket = await world.expect()
        results = [await world.visit(ticket), await world.visit(ticket)]
        await world.crash_and_restart()
        results.append(await world.visit(ticket))

    assert [result.released for result in results] == [True, False, False]
    assert (world.reasons, world.opened) == (["delivered", "already_used", "already_used"], 1)


@virtual_time
async def test_a_window_that_ends_during_the_recording_keeps_the_box_shut():
    async with World() as world:
        result = await world.visit(await world.expect(0, 7))

    assert result.verdict.accepted
    assert (result.ending.reason, result.released, world.opened) == ("expired", False, 0)


@pytest.mark.parametrize("at_s", [0.5, 2.0, 3.5])
@virtual_time
async def test_cancelling_in_mid_visit_keeps_the_box_shut(at_s):
    """The three moments: opening the microphone, recording, and storing the delivery as used."""
    async with World() as world:
        ticket = await world.expect()
        world.store.delay_s = 1.5
        visit = asyncio.create_task(world.visit(ticket))
        await asyncio.sleep(at_s)
        await world.door.cancel_delivery(ticket.delivery_id)
        result = await visit

    assert (result.ending.reason, result.released, world.opened) == ("cancelled", False, 0)
    assert (result.verdict is not None) == (at_s == 3.5)


@virtual_time
async def test_attempts_are_capped_over_all_visits_and_restarts():
    async with World() as world:
        ticket = await world.expect()
        for _ in range(MAX_ATTEMPTS // len(ATTEMPTS)):
            world.play("impostor")
            await world.visit(ticket)
            await world.crash_and_restart()
        world.play("genuine")
        result = await world.visit(ticket)

    assert (result.ending.reason, world.opened) == ("too_many_attempts", 0)
    assert len(world.recordings) == MAX_ATTEMPTS


@virtual_time
async def test_one_visit_holds_the_door_at_a_time():
    async with World() as world:
        first, second = await world.expect(), await world.expect()
        visit = asyncio.create_task(world.visit(first))
        await asyncio.sleep(0.5)
        refused = await world.visit(second)
        assert (await visit).released
        world.play("genuine")
        later = await world.visit(second)

    assert (refused.ending.reason, refused.released, later.released) == ("door_busy", False, True)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [("approve", "delivered"), ("decline", "declined"), (None, "not_approved")],
)
@virtual_time
async def test_an_owner_who_wants_to_be_asked_decides_and_silence_means_no(answer, reason):
    async with World() as world:
        world.asks_first = True
        visit = asyncio.create_task(world.visit(await world.expect(), wait_s=20))
        await asyncio.sleep(10)
        assert (world.door.status, world.recordings) == ("awaiting_approval", [])
        if answer:
            getattr(world.door, answer)(world.visit_id)
        result = await visit

    assert [result.ending.reason] == world.reasons == [reason]
    assert world.opened == (answer == "approve")


@virtual_time
async def test_an_answer_to_an_earlier_visit_is_refused():
    async with World() as world:
        world.asks_first = True
        ticket = await world.expect()
        await world.visit(ticket, wait_s=5)
        earlier = world.visit_id
        visit = asyncio.create_task(world.visit(ticket, wait_s=10))
        await asyncio.sleep(2)
        with pytest.raises(StaleVisitError):
            world.door.approve(earlier)
        await visit

    assert world.reasons == ["not_approved", "not_approved"]


@virtual_time
async def test_a_dead_microphone_is_not_blamed_on_the_drone():
    async with World() as world:
        world.microphone_error = MicrophoneError(MicrophoneFault.SILENT, "pure silence")
        result = await world.visit(await world.expect())

    assert (result.ending.outcome, result.ending.reason) == ("aborted", "microphone_fault")
    assert not world.microphones[0].is_open


@virtual_time
async def test_a_bug_in_a_step_fails_closed_and_frees_the_door(caplog):
    async with World() as world:
        world.microphone_error = ZeroDivisionError()
        result = await world.visit(await world.expect())

    assert (result.ending.reason, world.opened, world.door.status) == ("other", 0, "idle")
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("options", [{"wait_s": 1}, {"wait_s": float("nan")}, {"hand_over_s": 999}])
@virtual_time
async def test_times_outside_the_protocol_are_refused_before_calling(options):
    async with World() as world:
        with pytest.raises(H2AuthError, match=r"\d+ s"):
            await world.visit(await world.expect(), **options)

    assert world.broker.log == []


@virtual_time
async def test_switching_off_ends_a_visit_and_outlasts_a_crash():
    async with World() as world:
        ticket = await world.expect()
        visit = asyncio.create_task(world.visit(ticket))
        await asyncio.sleep(2)
        await world.door.switch(enabled=False)
        await visit
        await world.crash_and_restart()
        await world.visit(ticket)

    assert (world.reasons, world.opened) == (["switched_off", "switched_off"], 0)
