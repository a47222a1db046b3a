"""Random loss, delay, crashes, slow disks and meddling owners. The promises must hold throughout.

The judges are replaced by dice, so that every mix of verdicts comes up, and quickly.
"""

import asyncio
import random
from collections import Counter
from contextlib import suppress
from types import SimpleNamespace

from h2auth_core.checks.report import Report
from h2auth_core.checks.verdict import Outcome, Reason, Verdict
from h2auth_core.errors import H2AuthError
from h2auth_core.visit import drone, home
from h2auth_core.visit.events import Trigger
from tests.support.virtual_time import virtual_time
from tests.support.world import Body, Microphone, World

RUNS = 150
VERDICTS = [
    *[(Outcome.ACCEPTED, Reason.VERIFIED)] * 8,
    (Outcome.RETRY, Reason.UNCLEAR),
    (Outcome.REJECTED, Reason.NO_MATCH),
]


class WatchedBody(Body):
    """Notes when anything of the drone is in the box. A cancelled step has stopped the winch."""

    async def release(self):
        self.world.note("line_in")
        await self._winching(super().release())

    async def clear_line(self):
        await self._winching(super().clear_line())
        self.world.note("line_out")

    async def _winching(self, step):
        try:
            await step
        except asyncio.CancelledError:
            self.world.note("line_out")
            raise

    def record(self, duration_s):
        return asyncio.gather(snippet(self.world, duration_s), asyncio.sleep(0, Report(99, 99)))


def snippet(world, duration_s):
    return asyncio.sleep(duration_s, world.take.drone.cut(0, 0.1))


def dice(world, rng, side):
    async def judge(*_):
        await asyncio.sleep(rng.choice([0.05, 0.05, 3]))
        outcome, reason = rng.choice(VERDICTS)
        world.note(f"{side}_{outcome}")
        return SimpleNamespace(verdict=Verdict(outcome, reason, 0, {}))

    return judge


async def meddle(world, rng, ticket):
    for _ in range(rng.randrange(3)):
        await asyncio.sleep(rng.uniform(0, 9))
        door, visitor = world.door, world.door.visitor
        with suppress(H2AuthError):
            match rng.choice(["crash", "crash", "outage", "cancel", "answer", "disk"]):
                case "crash":
                    await world.crash_and_restart(rng.uniform(0, 5))
                case "outage":
                    route, world.broker.route = world.broker.route, lambda *_: []
                    await asyncio.sleep(rng.uniform(0, 40))
                    world.broker.route = route
                case "cancel":
                    await door.cancel_delivery(ticket.delivery_id)
                case "answer" if visitor:
                    rng.choice([door.decline, door.report_box_fault])(visitor.visit_id)
                case "disk":
                    world.store.fails_when = lambda _: rng.random() < 0.5


@virtual_time
async def run(seed, monkeypatch, seen):
    rng = random.Random(seed)
    async with World() as world:
        for module, side in ((home, "home"), (drone, "drone")):
            monkeypatch.setattr(module, "judge_attempt", dice(world, rng, side))
        monkeypatch.setattr(Microphone, "record", lambda _, seconds: snippet(world, seconds))
        ticket = await world.expect()
        slowest_s = rng.choice([0.05, 0.5, 4, 12])
        world.broker.route = lambda _, payload: [
            (slowest_s * rng.random() ** 4, payload) for _ in range(rng.choice([0, *[1] * 7, 2, 2]))
        ]
        world.store.delay_s = rng.choice([0.01, 0.01, 2])
        world.box_s[Trigger.OPEN_BOX] = rng.choice([0.5, 0.5, 15, 29, None])
        meddling = asyncio.create_task(meddle(world, rng, ticket))
        for _ in range(2):
            await drone.visit_home(ticket, world.broker, WatchedBody(world, rng.uniform(0, 20)))
        await meddling
        await asyncio.sleep(300)
        assert world.door.status == "idle"

    story = [what for what, _ in world.history]
    assert story.count("open_box") <= 1
    assert story.count("line_in") <= story.count("open_box")
    if "open_box" in story:
        opened = story.index("open_box")
        verdicts = [what for what in story[:opened] if what.startswith(("home_", "drone_"))]
        assert verdicts[-2:] == ["home_accepted", "drone_accepted"]
        assert "close_box" in story[opened:]
    if "line_in" in story:
        assert "close_box" not in story[opened : story.index("line_out")]
    seen.update({*story, *world.reasons})


def test_no_opening_without_both_verdicts_no_second_one_and_no_close_on_the_line(monkeypatch):
    seen = Counter()
    for seed in range(RUNS):
        try:
            run(seed, monkeypatch, seen)
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise

    assert seen["delivered"] > RUNS / 10
    assert {"lease_expired", "box_did_not_open", "interrupted", "storage_fault"} <= seen.keys()
