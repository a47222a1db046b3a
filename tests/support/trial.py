"""Two visits for one delivery, with faults at chosen steps, and a record of what came of them.

A step is the moment before or after anything that leaves a process: a frame, a write or a trigger.
The judges are replaced by a list of verdicts, so that every mix of them comes up, and quickly.
"""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, repeat
from types import SimpleNamespace
from unittest.mock import patch

from h2auth_core.checks.report import Report
from h2auth_core.checks.verdict import Outcome, Reason, Verdict
from h2auth_core.errors import H2AuthError, StorageError
from h2auth_core.visit import drone, home
from h2auth_core.visit.door import Door
from h2auth_core.visit.events import Trigger

from .virtual_time import now
from .world import DELAY_S, EPOCH, Microphone, World, unix_time

FAULTS = (
    *("home_crashes", "drone_crashes", "broker_fails", "disk_fails", "automation_reloads"),
    *("cancel", "switch_off", "decline", "box_fault", "early_confirmation"),
)
_REASONS = {"accepted": Reason.VERIFIED, "retry": Reason.UNCLEAR, "rejected": Reason.NO_MATCH}


@dataclass(frozen=True)
class Plan:
    faults: dict = field(default_factory=dict)
    """By step: a fault, and how long it lasts."""
    copies: dict = field(default_factory=dict)
    """By frame: the delay of each copy of it that arrives."""
    verdicts: tuple = ()
    """In the order in which either side judges. Any more are `accepted`."""
    judge_s: float = 0.05
    disk_s: float = 0.01
    open_s: float | None = 0.5
    close_s: float | None = 0.5
    hand_over_s: float = 4.0
    winch_s: float = 4.0
    """What the hand-over really takes."""


class Process:
    """One life of the home or of a drone. Once it is dead, nothing that it does has any effect."""

    def __init__(self, trial):
        self.alive = True
        self._trial = trial

    def __getattr__(self, name):
        return getattr(self._trial.broker if name == "subscribe" else self._trial, name)

    def publish(self, topic, payload):
        self._act(self._trial.broker.publish, topic, payload)

    def fire(self, event):
        self._act(self._trial.fire, event)

    async def load(self):
        return self._trial.store.document

    async def save(self, document):
        text = json.dumps(document)
        await asyncio.sleep(self._trial.plan.disk_s)
        if self._trial.suffers("disk_fails"):
            raise StorageError("the disk is full")
        self._act(setattr, self._trial.store, "text", text)

    def _act(self, effect, *arguments):
        if self.alive:
            self._trial.step()
        if self.alive:
            effect(*arguments)
            self._trial.step()


class Winch:
    """A drone's body, which notes when its line is in the box."""

    def __init__(self, trial):
        self.hand_over_s = trial.plan.hand_over_s
        self._trial = trial

    async def reach_position(self):
        pass

    def record(self, duration_s):
        return asyncio.sleep(duration_s, (self._trial.snippet, Report(99, 99)))

    async def release(self):
        owed = self._trial.store.document["owed_close"]
        self._trial.stored_lease_end = owed and owed["not_before"] - EPOCH
        self._trial.note("line_in")
        await self._wind()

    async def clear_line(self):
        await self._wind()
        self._trial.note("line_clear")

    async def _wind(self):
        try:
            await asyncio.sleep(self._trial.plan.winch_s / 2)
        except asyncio.CancelledError:
            self._trial.note("winch_stopped")
            raise


class Trial(World):
    def __init__(self, plan):
        super().__init__()
        self.plan = plan
        self.steps = None
        self.stored_lease_end = None
        """What the home's disk held when the drone let its line down."""
        self.snippet = self.take.drone.cut(0, 0.1)
        self.box_s = {Trigger.OPEN_BOX: plan.open_s, Trigger.CLOSE_BOX: plan.close_s}
        self.broker.route = self._route
        self._verdicts = chain(plan.verdicts, repeat("accepted"))
        self._until = {}
        self._chores = []

    async def run(self):
        with (
            patch.object(home, "judge_attempt", self._judge("home")),
            patch.object(drone, "judge_attempt", self._judge("drone")),
            patch.object(Microphone, "record", lambda _, s: asyncio.sleep(s, self.snippet)),
        ):
            await self.start()
            self._ticket = await self.expect()
            self.steps = 0
            for _ in range(2):
                self._drone = Process(self)
                visit = drone.visit_home(self._ticket, self._drone, Winch(self))
                self._flight = asyncio.create_task(visit)
                await asyncio.wait([self._flight])
                assert self._flight.cancelled() or self._flight.result()
                await asyncio.sleep(10)
            # No more faults, and time for everything to come to rest.
            steps, self.steps = self.steps, None
            await asyncio.gather(*self._chores)
            await asyncio.sleep(400)
            self.last_status = self.door.status
            await self.door.stop()
        return steps

    async def start(self):
        self._home = life = Process(self)
        self.door = Door(life, life, life, unix_time=unix_time)
        await self.door.load()
        await self.door.start()

    def listens(self, trigger):
        return not self.suffers("automation_reloads")

    def suffers(self, fault):
        return now() < self._until.get(fault, 0)

    def step(self):
        if self.steps is None:
            return
        fault, lasts_s = self.plan.faults.get(self.steps, (None, 0))
        self.steps += 1
        self._until[fault] = now() + lasts_s
        if fault == "home_crashes" and self._home.alive:
            self._home.alive = False
            self._chores.append(asyncio.create_task(self._restart(self.door, lasts_s)))
        elif fault == "drone_crashes":
            self._drone.alive = False
            self._flight.cancel()
        elif fault:
            self._chores.append(asyncio.create_task(self._meddle(fault)))

    async def _restart(self, door, after_s):
        await asyncio.gather(door.stop(), asyncio.sleep(after_s))
        await self.start()

    async def _meddle(self, fault):
        door = self.door
        visit_id = door.visitor and door.visitor.visit_id
        with suppress(H2AuthError):
            match fault:
                case "cancel":
                    await door.cancel_delivery(self._ticket.delivery_id)
                case "switch_off":
                    await door.switch(enabled=False)
                case "decline":
                    door.decline(visit_id)
                case "box_fault":
                    door.report_box_fault(visit_id)
                case "early_confirmation" if door.status not in {"closing", "not_closed"}:
                    door.confirm_closed(visit_id)

    def _route(self, _topic, payload):
        delays_s = self.plan.copies.get(len(self.broker.log) - 1, [DELAY_S])
        return [] if self.suffers("broker_fails") else [(each, payload) for each in delays_s]

    def _judge(self, side):
        async def judge(*_, **__):
            await asyncio.sleep(self.plan.judge_s)
            self.note(f"{side}_{(outcome := next(self._verdicts))}")
            return SimpleNamespace(verdict=Verdict(Outcome(outcome), _REASONS[outcome], 0, {}))

        return judge
