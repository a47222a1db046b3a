"""A dock with no Home Assistant."""

import asyncio
import re
from contextlib import asynccontextmanager

from devstack import ROOT
from h2auth_core.dock.alone import SCAN_S, LoneDock
from h2auth_core.dock.lid import Lid
from h2auth_core.protocol.roles import Role
from h2auth_core.visit.closing import LATE_LINE_S, REPEAT_S
from h2auth_core.visit.inquiry import check_home
from tests.support.virtual_time import virtual_time
from tests.support.world import Store, World, tickets, unix_time


@asynccontextmanager
async def running(folder, *, stuck=False):
    world, reports = World(), []
    world.ticket = (pair := tickets())[Role.DRONE]
    (folder / "Tea.txt").write_text(pair[Role.HOME].to_text(), "utf-16")
    lid = Lid(
        lambda to_open: world.note("lid_opens" if to_open else "lid_closes"),
        lambda: stuck or not lid.to_open,
        2,
        Store(),
    )

    def report(event, _attempt):
        reports.append((event.visitor.name, event.ending.reason))

    dock = LoneDock(world.broker, Store(), lid, world.ear, report, unix_time)
    task = asyncio.create_task(dock.run(folder))
    await asyncio.sleep(3)
    yield world, reports
    task.cancel()
    await asyncio.wait([task])


@virtual_time
async def test_a_ticket_in_the_folder_is_delivered_and_junk_beside_it_is_named_once(
    tmp_path, caplog
):
    (tmp_path / "notes.txt").write_text("hello")
    async with running(tmp_path) as (world, reports):
        assert (await check_home(world.ticket, world.broker)).ready
        await world.visit(world.ticket)
        await world.visit(world.ticket)

    assert [what for what, _ in world.history] == [
        "lid_opens",
        "release",
        "line_clear",
        "lid_closes",
    ]
    assert world.times("release")[0] > world.times("lid_opens")[0] + 2
    assert reports == [("Tea", "delivered"), ("Tea", "already_used")]
    assert caplog.text.count("notes.txt: this is no ticket") == 1


@virtual_time
async def test_deleting_the_file_cancels_the_delivery(tmp_path):
    async with running(tmp_path) as (world, reports):
        (tmp_path / "Tea.txt").unlink()
        await asyncio.sleep(2.5 * SCAN_S)
        await world.visit(world.ticket)

    assert (reports, world.history) == ([("Tea", "cancelled")], [])


@virtual_time
async def test_a_stuck_lid_gets_no_parcel(tmp_path):
    async with running(tmp_path, stuck=True) as (world, reports):
        await world.visit(world.ticket)

    assert [what for what, _ in world.history] == ["lid_opens", "lid_closes"]
    assert reports == [("Tea", "box_did_not_open")]


@virtual_time
async def test_a_file_or_folder_that_cannot_be_read_for_a_while_cancels_nothing(tmp_path):
    (folder := tmp_path / "tickets").mkdir()
    async with running(folder) as (world, _):
        (folder / "Tea.txt").write_text("")
        await asyncio.sleep(3 * SCAN_S)
        folder.rename(tmp_path / "unmounted")
        await asyncio.sleep(3 * SCAN_S)

        assert (await world.visit(world.ticket)).released


@virtual_time
async def test_a_line_that_is_never_reported_clear_gets_extra_time(tmp_path):
    async with running(tmp_path) as (world, reports):
        world.hooks["release"] = lambda: setattr(world.broker, "route", lambda *_: [])
        await world.visit(world.ticket, settle_s=200)

    open_s = world.times("lid_closes")[0] - world.times("release")[0]
    assert LATE_LINE_S < open_s < LATE_LINE_S + REPEAT_S
    assert reports == [("Tea", "box_did_not_close")]


def test_the_blueprint_gives_such_a_line_the_same_time_by_default():
    blueprint = (ROOT / "blueprints/open_box.yaml").read_text()

    assert int(re.search(r"line_time:.*?default: (\d+)", blueprint, re.DOTALL)[1]) == LATE_LINE_S
