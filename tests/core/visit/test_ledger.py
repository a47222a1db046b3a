import asyncio
import json
import subprocess
import sys

import pytest

from h2auth_core.errors import DeliveryError, StorageError
from h2auth_core.protocol.roles import Role
from h2auth_core.visit.schedule import KEEP_S
from tests.support.virtual_time import virtual_time
from tests.support.world import World, tickets


@virtual_time
async def test_the_home_keeps_only_its_own_ticket_and_reads_it_back_whole():
    async with World() as world:
        pair = tickets(rotor_telemetry=True)
        added = await world.door.add_delivery("  Crème\nbrûlée\u202e{{ 1 }} ", pair[Role.HOME])
        await world.crash_and_restart()

    assert list(world.door.deliveries.values()) == [added]
    assert added.name == "Crème brûlée {{ 1 }}"
    assert pair[Role.DRONE].to_text() not in world.store.text


@virtual_time
async def test_a_used_ticket_cannot_be_added_again():
    async with World() as world:
        pair = tickets()
        await world.door.add_delivery("Parcel", pair[Role.HOME])
        await world.visit(pair[Role.DRONE])
        with pytest.raises(DeliveryError, match="already"):
            await world.door.add_delivery("Again", pair[Role.HOME])

    assert world.store.document["deliveries"][0]["used"]


@virtual_time
async def test_a_delivery_that_could_not_be_stored_is_not_expected():
    async with World() as world:
        world.store.fails_when = lambda document: document["deliveries"]
        with pytest.raises(StorageError):
            await world.expect()

        assert not world.door.deliveries
        assert not any(world.broker.receivers.values())


@virtual_time
async def test_a_cancellation_that_could_not_be_stored_holds_and_is_stored_later():
    async with World() as world:
        ticket = await world.expect()
        world.store.fails_when = lambda document: True
        with pytest.raises(StorageError):
            await world.door.cancel_delivery(ticket.delivery_id)
        assert (await world.visit(ticket)).ending.reason == "cancelled"
        world.store.fails_when = lambda document: False

    assert world.store.document["deliveries"][0]["cancelled"]


@virtual_time
async def test_old_deliveries_and_their_keys_are_forgotten():
    async with World() as world:
        old = await world.expect(0, 60)
        await asyncio.sleep(KEEP_S + 60)
        new = await world.expect(KEEP_S, KEEP_S + 3600)

        assert list(world.door.deliveries) == [new.delivery_id]
        assert not world.broker.receivers[old.topic_to(Role.HOME)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda document: document.pop("owed_close"),
        lambda document: document.update(deliveries=None),
        lambda document: document["deliveries"][0].pop("used"),
        lambda document: document["deliveries"][0].update(attempts=-99),
        lambda document: document["deliveries"][0].update(ticket="H2AUTH1-AAAA"),
    ],
)
@virtual_time
async def test_a_damaged_store_is_refused_and_left_alone(damage):
    async with World() as world:
        await world.expect()
    damage(document := world.store.document)
    world.store.text = json.dumps(document)

    with pytest.raises(StorageError, match="damaged"):
        await world.start()
    await world.door.stop()
    assert world.store.document == document


def test_a_docks_deliveries_survive_being_killed_at_any_moment(tmp_path):
    subprocess.run([sys.executable, "-m", "tests.support.killing", "dock", tmp_path], check=True)
