"""Many doors in one Home Assistant, each with its own camera, box and drone, and what they did."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any, Self

from h2auth_core.drone.simulated_body import SimulatedBody
from h2auth_core.protocol.machine import State
from h2auth_core.protocol.ticket import Ticket
from h2auth_core.simulator import Take
from h2auth_core.visit.drone import visit_home
from h2auth_core.visit.paho_transport import PahoTransport

from .doorbell import PASSWORD, USERNAME, Doorbell
from .processes import StackError, until
from .stack import Stack, entity_of

# A lease, the alert, and a repeat of `close_box` that met a restart of the broker.
_AT_REST_S = 120


class Kind(StrEnum):
    """Who comes."""

    GENUINE = "Genuine"
    VANISHES = "Genuine, and vanishes with its line down"
    BREAKS_OFF = "Genuine, and breaks off while recording"
    REHEARSAL = "Rehearsal"
    IMPOSTOR = "Impostor with the key"
    WRONG_KEY = "Wrong key"
    CANCELLED = "Cancelled ticket"
    USED = "Used ticket"


MAY_OPEN = {Kind.GENUINE, Kind.VANISHES}
_LEAVES_IN = {Kind.VANISHES: State.LEASED, Kind.BREAKS_OFF: State.RECORDING}


@dataclass(frozen=True)
class Outcome:
    """One visit, as the drone and Home Assistant's own events tell it."""

    kind: Kind
    reason: str
    openings: int
    wrong: bool
    """Whether the box opened when it should not, or a parcel came down on a locked one."""
    left_open: bool


class _Body(SimulatedBody):
    on_release: Callable[[], Awaitable[None]]

    async def release(self) -> None:
        await asyncio.gather(self.on_release(), super().release())


@dataclass
class Door:
    """One door, and a view of the stack from it."""

    name: str
    stack: Stack
    radio: PahoTransport
    states: dict[str, str] = field(default_factory=dict)
    unlocks: int = 0
    openings: Counter[str] = field(default_factory=Counter)
    """By delivery."""
    calling: Ticket | None = None
    _used: Ticket | None = None

    @classmethod
    async def build(cls, stack: Stack, name: str, parts: AsyncExitStack) -> Self:
        """Set up a camera, an MQTT lock, a door and an automation from the blueprint."""
        client = stack.home.client
        camera = await parts.enter_async_context(Doorbell(stack.folder / name))
        radio = await parts.enter_async_context(PahoTransport.connect(stack.broker.url))
        login = {"url": camera.url, "username": USERNAME, "password": PASSWORD}
        step = await client.flow("h2auth", {"next_step_id": "stream"}, login, {"name": name})
        device_id = (await entity_of(stack, step["result"]["entry_id"]))["device_id"]
        door = cls(name, replace(stack, doorbell=camera, device_id=device_id), radio)
        await door._watch()
        topics = dict.fromkeys(("command_topic", "state_topic"), f"box/{name}")
        payloads = {"payload_lock": "LOCKED", "payload_unlock": "UNLOCKED"}
        lock = {"name": name, "qos": 1, "retain": True, **topics, **payloads}
        radio.retain(f"box/{name}", b"LOCKED")
        radio.retain(f"homeassistant/lock/{name}/config", json.dumps(lock).encode())
        inputs = {"door": device_id, "box": f"lock.{name}"}
        await client.request(
            "POST",
            f"/api/config/automation/config/{name}",
            json={
                "alias": name,
                "use_blueprint": {"path": "h2auth/open_box.yaml", "input": inputs},
            },
        )
        await until(lambda: door.states.get("lock") == "locked", "the box")
        return door

    async def expect(self, kind: Kind) -> Ticket:
        """Add a delivery for one kind of visit, and return the ticket that its drone brings."""
        end = (datetime.now(UTC) + timedelta(days=1)).isoformat()
        delivery = await self.stack.add_delivery(
            kind, end=end, rotor_telemetry=True, rehearsal=kind is Kind.REHEARSAL
        )
        ticket = Ticket.from_text(delivery["ticket"])
        if kind is Kind.CANCELLED:
            await self.stack.home.client.act(
                "h2auth.cancel_delivery", delivery_id=ticket.delivery_id
            )
        return replace(ticket, seed=bytes(32)) if kind is Kind.WRONG_KEY else ticket

    async def visit(self, kind: Kind, ticket: Ticket, take: Take) -> Outcome:
        """Fly one drone, and wait until the door is at rest."""
        if kind is Kind.USED:
            kind, ticket = (kind, self._used) if self._used else (Kind.GENUINE, ticket)
        self.calling, before, unlocks = ticket, self.openings.total(), self.unlocks
        self.stack.doorbell.play(take.verifier, started_at := time.time())
        body, fell_on_lid = _Body(take, started_at=started_at, hand_over_s=0.5), False

        async def look_at_box() -> None:
            nonlocal fell_on_lid
            lock = await self.stack.home.client.request("GET", f"/api/states/lock.{self.name}")
            fell_on_lid = lock["state"] == "locked"

        def on_state(state: State) -> None:
            if state is _LEAVES_IN.get(kind):
                flight.cancel()

        body.on_release = look_at_box
        flight = asyncio.create_task(visit_home(ticket, self.radio, body, on_state=on_state))
        await asyncio.wait([flight])
        left_open = not await self._comes_to_rest()
        openings = self.openings.total() - before
        if openings:
            self._used = ticket
        allowed = self.openings[ticket.delivery_id] if kind in MAY_OPEN else 0
        wrong = fell_on_lid or max(openings, self.unlocks - unlocks) > min(allowed, 1)
        reason = "left" if flight.cancelled() else flight.result().ending.reason
        return Outcome(kind, reason, openings, wrong, left_open)

    async def _comes_to_rest(self) -> bool:
        await asyncio.sleep(0.2)
        try:
            await until(
                lambda: self.states == {"lock": "locked", "sensor": "idle"}, "rest", _AT_REST_S
            )
        except StackError:
            return False
        return True

    async def _watch(self) -> None:
        lock, target = f"lock.{self.name}", {"device_id": self.stack.device_id}

        def note(event: dict[str, Any]) -> None:
            trigger = event["variables"]["trigger"]
            if state := trigger.get("to_state"):
                self.states[state["entity_id"].partition(".")[0]] = state["state"]
            elif "delivery_id" in trigger:
                self.openings[trigger["delivery_id"]] += 1
            elif trigger["event"]["data"]["service_data"]["entity_id"] == [lock]:
                self.unlocks += 1

        self.states["sensor"] = "idle"
        triggers = [
            {"trigger": "state", "entity_id": [lock, f"sensor.{self.name}_status"]},
            {"trigger": "h2auth.open_box", "target": target},
            {"trigger": "event", "event_type": "call_service", "event_data": {"service": "unlock"}},
        ]
        await self.stack.home.client.subscribe("subscribe_trigger", note, trigger=triggers)
