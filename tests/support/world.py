"""A door and its drones in one process: the real protocol and judge, on simulated sound."""

import asyncio
import json
import secrets
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import cache

from h2auth_core.drone.simulated_body import SimulatedBody
from h2auth_core.errors import StaleVisitError, StorageError, TransportError
from h2auth_core.protocol.machine import Machine
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.ticket import mint_tickets
from h2auth_core.simulator import render
from h2auth_core.visit.door import Door
from h2auth_core.visit.drone import visit_home
from h2auth_core.visit.ear import LocalEar
from h2auth_core.visit.events import Trigger
from h2auth_core.visit.link import Link

from .virtual_time import now

EPOCH = 1_800_000_000
DELAY_S = 0.01


def unix_time():
    return EPOCH + now()


def tickets(start_s=0, end_s=3600, **options):
    start, end = (datetime.fromtimestamp(EPOCH + offset, UTC) for offset in (start_s, end_s))
    return mint_tickets(start, end, **options)


@cache
def take_of(scene):
    return render(scene, seed=1, duration_s=40, live=True)


class Broker:
    """`route` turns each published payload into the (delay, payload) pairs that arrive."""

    def __init__(self):
        self.receivers = defaultdict(list)
        self.log = []
        self.retained = {}
        self.connected = True
        self.route = lambda topic, payload: [(DELAY_S, payload)]

    async def subscribe(self, topic, receive, *, retained=False):
        if retained and topic in self.retained:
            receive(self.retained[topic])
        self.receivers[topic].append(receive)
        return lambda: self.receivers[topic].remove(receive)

    def publish(self, topic, payload):
        self.log.append((topic, payload))
        for delay_s, arriving in self.route(topic, payload):
            asyncio.get_running_loop().call_later(delay_s, self.inject, topic, arriving)

    def retain(self, topic, payload):
        self.retained[topic] = payload
        self.publish(topic, payload)

    def inject(self, topic, payload):
        for receive in list(self.receivers[topic]):
            receive(payload)

    def sent_to(self, role):
        return [payload for topic, payload in self.log if topic.endswith(f"to-{role}")]


class Store:
    def __init__(self):
        self.text = None
        self.fails_when = lambda document: False
        self.delay_s = 0.01

    @property
    def document(self):
        return json.loads(self.text) if self.text else None

    async def load(self):
        return self.document

    async def save(self, document):
        text = json.dumps(document)
        await asyncio.sleep(self.delay_s)
        if self.fails_when(document):
            raise StorageError("the disk is full")
        self.text = text


class Microphone:
    codec = "pcm_mulaw"

    def __init__(self, world):
        self.world = world
        self.is_open = False

    async def open(self):
        self.is_open = True
        await asyncio.sleep(self.world.open_s)

    def record(self, duration_s):
        start = now() - self.world.latency_s
        self.world.recordings.append((start, start + duration_s))
        return self._heard(start - self.world.scene_start, duration_s)

    async def _heard(self, start_s, duration_s):
        await asyncio.sleep(duration_s)
        if self.world.microphone_error:
            raise self.world.microphone_error
        return self.world.take.verifier.cut(start_s, duration_s)

    def stop(self):
        self.is_open = False

    async def stopped(self):
        pass


class Body(SimulatedBody):
    def __init__(self, world, hand_over_s=2.0):
        started_at = EPOCH + world.scene_start
        super().__init__(
            world.take, started_at=started_at, hand_over_s=hand_over_s, unix_time=unix_time
        )
        self.world = world

    async def release(self):
        self.world.note("release")
        await super().release()

    async def clear_line(self):
        await super().clear_line()
        self.world.note("line_clear")


class World:
    """The door's host, with an automation that obeys after `box_s` unless that is None."""

    def __init__(self, scene="genuine"):
        self.broker = Broker()
        self.carrier = Broker()
        self.store = Store()
        self.door = None
        self.asks_first = False
        self.eye = None
        self.listening = set(Trigger)
        self.box_s = {Trigger.OPEN_BOX: 0.5, Trigger.CLOSE_BOX: 0.5}
        self.open_s = 1.0
        self.latency_s = 0.05
        self.microphone_error = None
        self.microphones = []
        self.recordings = []
        self.events = []
        self.attempts = []
        self.statuses = []
        self.history = []
        self.hooks = {}
        self.play(scene)

    async def __aenter__(self):
        await self.start()
        await asyncio.sleep(5)
        self.scene_start = now() - 3
        return self

    async def __aexit__(self, *_):
        await self.door.stop()

    async def start(self):
        self.door = Door(self, self.broker, self.store, dial=self.dial, unix_time=unix_time)
        await self.door.load()
        await self.door.start()

    async def crash_and_restart(self, after_s=1.0):
        """Keep only what was on disk, and say no goodbye."""
        text, route = self.store.text, self.broker.route
        self.broker.route = lambda topic, payload: []
        await self.door.stop()
        self.store.text, self.broker.route = text, route
        await asyncio.sleep(after_s)
        await self.start()

    @asynccontextmanager
    async def dial(self, broker):
        self.note("dial")
        if not self.carrier.connected:
            raise TransportError(f"cannot reach the broker at {broker}")
        try:
            yield self.carrier
        finally:
            self.note("hang_up")

    def play(self, scene):
        self.take = take_of(scene)
        self.scene_start = now() - 3

    async def expect(self, start_s=0, end_s=3600, **options):
        """Add a delivery, and return the drone's ticket."""
        pair = tickets(start_s, end_s, **options)
        await self.door.add_delivery("Parcel", pair[Role.HOME])
        return pair[Role.DRONE]

    async def visit(self, ticket, *, hand_over_s=2.0, settle_s=5.0, **options):
        result = await visit_home(
            ticket,
            self.carrier if ticket.broker else self.broker,
            Body(self, hand_over_s),
            **options,
        )
        await asyncio.sleep(settle_s)
        return result

    async def rogue(self, ticket, steps, visit_id=None):
        """Play one side by hand, with a real key."""
        link = Link(ticket, visit_id or secrets.token_bytes(16), self.broker, Machine)
        unsubscribe = await self.broker.subscribe(ticket.topic_to(ticket.role), link.feed)
        ending = await link.run(lambda: steps(link))
        await link.linger()
        link.close()
        unsubscribe()
        await asyncio.sleep(1)
        return ending

    def note(self, what):
        self.history.append((what, now()))
        if hook := self.hooks.get(what):
            hook()

    def times(self, what):
        return [at for name, at in self.history if name == what]

    @property
    def opened(self):
        return len(self.times("open_box"))

    @property
    def reasons(self):
        return [event.ending.reason for event in self.events if event.trigger == "finished"]

    @property
    def visit_id(self):
        return self.events[-1].visitor.visit_id

    def ear(self):
        self.microphones.append(Microphone(self))
        return LocalEar(self.microphones[-1])

    async def hears(self):
        return self.microphone_error is None

    def listens(self, trigger):
        return trigger in self.listening

    def fire(self, event):
        self.events.append(event)
        self.note(event.trigger.value)
        if (delay_s := self.box_s.get(event.trigger)) is not None:
            asyncio.get_running_loop().call_later(delay_s, self._confirm, event)

    def attempted(self, attempt):
        self.attempts.append(attempt)

    def changed(self):
        if (self.statuses or ["idle"])[-1] != self.door.status:
            self.statuses.append(self.door.status)

    def _confirm(self, event):
        opening = event.trigger is Trigger.OPEN_BOX
        with suppress(StaleVisitError):
            (self.door.confirm_open if opening else self.door.confirm_closed)(
                event.visitor.visit_id
            )
