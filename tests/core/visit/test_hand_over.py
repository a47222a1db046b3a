"""From both verdicts to a closed box: the lease, the close, and what survives a crash."""

import asyncio

import pytest

from h2auth_core.errors import StaleVisitError
from h2auth_core.protocol import messages as m
from h2auth_core.protocol.machine import VERDICT_LIFE_S, State
from h2auth_core.visit.closing import REPEAT_S
from h2auth_core.visit.drone import LEASE_MARGIN_S, visit_home
from h2auth_core.visit.events import Trigger
from tests.support.virtual_time import now, virtual_time
from tests.support.world import DELAY_S, Body, World


def delay_from(world, state, receiver, delay_s):
    """Return an `on_state` that holds up all traffic to one side once the drone is in a state."""

    def on_state(present):
        if present is state:
            world.broker.route = lambda topic, payload: [
                (delay_s if topic.endswith(receiver) else DELAY_S, payload)
            ]

    return on_state


async def until(world, what):
    event = asyncio.Event()
    world.hooks[what] = event.set
    await event.wait()


@virtual_time
async def test_the_use_and_the_lease_are_on_disk_before_they_take_effect():
    async with World() as world:
        world.store.delay_s = 0.5
        seen = {}
        for what in ("open_box", "release"):
            world.hooks[what] = lambda what=what: seen.update({what: world.store.document})
        await world.visit(await world.expect())

    assert seen["open_box"]["deliveries"][0]["used"]
    assert seen["open_box"]["owed_close"]["not_before"] == 0
    assert seen["release"]["owed_close"]["not_before"] > 0
    assert world.store.document["owed_close"] is None


@pytest.mark.parametrize(
    ("fails_when", "opened"),
    [
        (lambda document: document["deliveries"][0]["attempts"], 0),
        (lambda document: document["deliveries"][0]["used"], 0),
        (lambda document: (document["owed_close"] or {}).get("not_before"), 1),
    ],
    ids=["attempt", "use", "lease"],
)
@virtual_time
async def test_what_cannot_be_stored_does_not_happen(fails_when, opened):
    async with World() as world:
        world.store.fails_when = fails_when
        result = await world.visit(await world.expect())

    assert (result.ending.reason, result.released, world.opened) == ("storage_fault", False, opened)
    assert world.door.status == "idle"


@virtual_time
async def test_verdicts_that_expire_while_the_disk_is_slow_open_nothing():
    async with World() as world:
        loop = asyncio.get_running_loop()
        world.store.fails_when = lambda document: (
            document["owed_close"] and loop.stall(VERDICT_LIFE_S)
        )
        result = await world.visit(await world.expect())

    assert result.verdict.accepted
    assert (result.released, world.opened) == (False, 0)


@pytest.mark.parametrize("delay_s", [LEASE_MARGIN_S + 0.5, LEASE_MARGIN_S + 10, 100])
@virtual_time
async def test_a_late_lease_releases_nothing_and_the_box_still_closes(delay_s):
    async with World() as world:
        on_state = delay_from(world, State.LEASING, "to-drone", delay_s)
        result = await world.visit(await world.expect(), on_state=on_state, settle_s=120)

    assert (result.ending.reason, result.released) == ("lease_late", False)
    assert world.times("release") == []
    assert (len(world.times("close_box")), world.door.status) == (1, "idle")


@virtual_time
async def test_a_slightly_late_lease_is_still_used():
    async with World() as world:
        on_state = delay_from(world, State.LEASING, "to-drone", LEASE_MARGIN_S - 0.5)
        result = await world.visit(await world.expect(), on_state=on_state)

    assert result.released
    assert world.times("line_clear") < world.times("close_box")


@virtual_time
async def test_without_line_clear_the_box_closes_at_the_end_of_the_lease_and_no_sooner():
    async with World() as world:
        on_state = delay_from(world, State.LEASED, "to-home", 1000)
        await world.visit(await world.expect(), hand_over_s=20, on_state=on_state, settle_s=30)

    (released_at,), (closed_at,) = world.times("release"), world.times("close_box")
    assert closed_at - released_at == pytest.approx(20 + LEASE_MARGIN_S, abs=0.1)
    assert world.reasons == ["lease_expired"]


@virtual_time
async def test_a_winch_that_overruns_its_lease_is_stopped_before_the_box_closes():
    class StuckBody(Body):
        async def release(self):
            try:
                await asyncio.sleep(1000)
            finally:
                self.world.note("stopped")

    async with World() as world:
        result = await visit_home(await world.expect(), world.broker, StuckBody(world))
        await asyncio.sleep(5)

    assert (result.ending.reason, result.released) == ("lease_expired", False)
    assert world.times("stopped")[0] <= world.times("close_box")[0]


@pytest.mark.parametrize(("box_s", "released"), [(15, True), (VERDICT_LIFE_S + 1, False)])
@virtual_time
async def test_the_drone_waits_for_a_slow_box_until_the_verdicts_expire(box_s, released):
    async with World() as world:
        world.box_s[Trigger.OPEN_BOX] = box_s
        result = await world.visit(await world.expect())

    assert result.released == released
    assert all(at > world.times("open_box")[0] + box_s for at in world.times("release"))
    assert world.reasons == ["delivered" if released else "box_did_not_open"]
    assert len(world.times("close_box")) == 1


@virtual_time
async def test_a_box_fault_under_a_lease_stops_the_drone_but_not_the_lease():
    async with World() as world:
        visit = asyncio.create_task(world.visit(await world.expect(), hand_over_s=20, settle_s=30))
        await until(world, "release")
        world.door.report_box_fault(world.visit_id)
        result = await visit

    assert (result.ending.reason, result.released) == ("box_fault", False)
    assert world.times("close_box")[0] > world.times("release")[0] + 20


@virtual_time
async def test_under_a_lease_neither_cancel_nor_decline_nor_confirm_closes_early():
    async with World() as world:
        ticket = await world.expect()
        visit = asyncio.create_task(world.visit(ticket, hand_over_s=20))
        await until(world, "release")
        await world.door.cancel_delivery(ticket.delivery_id)
        for answer in (world.door.decline, world.door.confirm_closed):
            with pytest.raises(StaleVisitError):
                answer(world.visit_id)
        assert (await visit).released

    assert world.times("line_clear") < world.times("close_box")


@virtual_time
async def test_a_box_cannot_be_confirmed_open_before_it_was_asked_to_open():
    async with World() as world:
        world.box_s[Trigger.OPEN_BOX] = None
        visit = asyncio.create_task(world.visit(await world.expect()))
        await until(world, "approaching")
        with pytest.raises(StaleVisitError):
            world.door.confirm_open(world.visit_id)
        assert not (await visit).released


@virtual_time
async def test_an_unconfirmed_close_alerts_once_repeats_and_keeps_other_drones_away():
    async with World() as world:
        world.box_s[Trigger.CLOSE_BOX] = None
        await world.visit(await world.expect(), settle_s=2.5 * REPEAT_S)
        assert (world.reasons, world.door.status) == (["box_did_not_close"], "not_closed")
        assert len(world.times("close_box")) == 3
        owing = world.visit_id
        assert (await world.visit(await world.expect())).ending.reason == "door_busy"

        world.door.confirm_closed(owing)
        await asyncio.sleep(5 * REPEAT_S)

    assert (len(world.times("close_box")), world.door.status) == (3, "idle")
    assert world.reasons == ["box_did_not_close", "door_busy"]


@virtual_time
async def test_a_close_waits_for_an_automation_that_is_being_reloaded():
    async with World() as world:
        world.listening.remove(Trigger.CLOSE_BOX)
        await world.visit(await world.expect())
        world.listening.add(Trigger.CLOSE_BOX)
        await asyncio.sleep(2)

    assert world.reasons == ["delivered"]


@pytest.mark.parametrize(("moment", "wait_s"), [("open_box", 0), ("release", 20 + LEASE_MARGIN_S)])
@virtual_time
async def test_after_a_crash_the_box_is_closed_once_the_lease_is_over(moment, wait_s):
    async with World() as world:
        ticket = await world.expect()
        visit = asyncio.create_task(world.visit(ticket, hand_over_s=20, settle_s=30))
        await until(world, moment)
        crashed_at = now()
        world.listening.clear()
        await world.crash_and_restart(after_s=0)
        world.listening = set(Trigger)
        assert (await visit).released == (moment == "release")
        again = await world.visit(ticket)

    assert world.times("close_box") == [pytest.approx(crashed_at + wait_s, abs=0.2)]
    assert (again.ending.reason, world.opened) == ("already_used", 1)


@virtual_time
async def test_stopping_the_door_tells_the_drone_and_leaves_nothing_running():
    async with World() as world:
        ticket = await world.expect()
        visit = asyncio.create_task(world.visit(ticket))
        await asyncio.sleep(2)
    result = await visit

    assert [result.ending.reason] == world.reasons == ["interrupted"]
    assert not world.microphones[0].is_open
    assert not any(world.broker.receivers.values())
    assert asyncio.all_tasks() == {asyncio.current_task()}


@virtual_time
async def test_a_drone_that_goes_silent_frees_the_door_at_its_own_deadline():
    async def approach_only(link):
        link.send(m.Approaching(20))

    async with World() as world:
        await world.rogue(await world.expect(), approach_only)

    assert world.times("finished")[0] - world.times("approaching")[0] == pytest.approx(20, abs=0.1)
    assert (world.reasons, world.door.status) == (["timed_out"], "idle")
