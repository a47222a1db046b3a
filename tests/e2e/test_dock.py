"""`h2auth dock` as a process of its own: for Home Assistant, and by itself."""

import pytest

from devstack.demo import visit
from devstack.dock import pair, running_dock
from devstack.processes import until
from devstack.stack import running_home
from h2auth_core.cli import main
from h2auth_core.simulator import Take

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_dock_delivers_when_discovered_and_paired_and_also_alone(tmp_path):
    async with running_home(tmp_path) as stack:
        async with running_dock(stack) as lines:
            await pair(stack, lines)
            row = await visit(stack, "genuine", 0, print)

        assert (row.outcome, row.box_opened, row.box_closed) == ("accepted", True, True)
        assert row.distance_m == pytest.approx(Take.load(stack.air).distance_m, abs=0.5)

        main(["ticket", "new", str(folder := tmp_path / "tickets"), "--home", "dock"])
        ticket = (folder / "drone.txt").read_text()
        (folder / "drone.txt").unlink()
        async with running_dock(stack, "--tickets", folder) as lines:
            assert (await stack.fly(ticket, "genuine", seed=1))["released"]
            await until(lambda: any("outcome" in line for line in lines), "the dock's report")

        (report,) = (line for line in lines if "outcome" in line)
        assert report["distance_m"] == pytest.approx(Take.load(stack.air).distance_m, abs=0.5)
        assert (report["reason"], stack.box_moves) == ("delivered", ["UNLOCKED", "LOCKED"] * 2)
