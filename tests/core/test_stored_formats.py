"""The tickets, recordings and dock's files of every release can still be used."""

import asyncio
import shutil
from pathlib import Path

import pytest

from h2auth_core import judge
from h2auth_core.dock.files import FileStore
from h2auth_core.dock.service import DockService, Pairing
from h2auth_core.dock.simulated import simulated_lid
from h2auth_core.lab.pairs import load_pairs
from h2auth_core.protocol.dock import HUB, Describe, DockKeys
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.ticket import read_ticket_file
from h2auth_core.visit.dock_client import DockClient
from tests.support.virtual_time import virtual_time
from tests.support.world import EPOCH, Broker, World

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=sorted(FIXTURES.glob("*.*.*")), ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


def test_a_carriers_ticket_is_read(release):
    ticket = read_ticket_file(release / "tickets/carrier-home.txt", Role.HOME)

    assert (ticket.start, ticket.end, ticket.beacon_range_m) == (EPOCH, EPOCH + 3600, 10)
    assert (str(ticket.broker), bool(ticket.carrier)) == ("carrier.example:8883", True)


@virtual_time
async def test_a_docks_deliveries_close_the_box_that_is_owed_and_let_their_drone_in(release):
    world = World()
    world.store = FileStore(release / "dock/deliveries.json")
    async with world:
        home = read_ticket_file(release / "tickets/home.txt")
        assert world.door.deliveries[home.delivery_id].ticket == home
        assert (world.events[0].trigger, world.events[0].visitor.name) == ("close_box", "Books")
        assert (await world.visit(read_ticket_file(release / "tickets/drone.txt"))).released

    assert {each.name: each.state(EPOCH) for each in world.door.deliveries.values()} == {
        **dict.fromkeys(["Tea", "Books"], "delivered"),
        **dict.fromkeys(["Crème brûlée", "Rehearsal"], "armed"),
        "Shoes": "cancelled",
    }


@virtual_time
async def test_a_dock_keeps_its_lid_open_and_answers_its_hub(release):
    broker, lid = Broker(), simulated_lid(1, FileStore(release / "dock/lid.json"))
    await lid.resume()
    pairing = await Pairing.load(FileStore(release / "dock/pairing.json"))
    await (dock := DockService(pairing, broker, lid, None, None)).start()
    await asyncio.sleep(2)
    hub = DockKeys.from_text((release / "tickets/hub.txt").read_text(), HUB)

    assert (await DockClient(hub, broker).request(Describe())).lid == "open"
    await dock.stop()


def test_kept_recordings_are_judged_again(release):
    (pair,) = load_pairs(release / "home")
    checks = judge(pair.drone, pair.verifier, report=pair.report).checks

    assert (checks["match"].passed, checks["motion"].passed) == (True, True)
