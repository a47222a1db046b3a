"""The whole home, set up through the same flows that its owner would use."""

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from h2auth_core.protocol.ticket import Ticket
from h2auth_core.simulator.live import START_FILE
from h2auth_core.visit.paho_transport import PahoTransport

from . import LOOPBACK
from .broker import Broker
from .doorbell import PASSWORD, USERNAME, Doorbell
from .home_assistant import HomeAssistant
from .processes import StackError, child_command, until
from .scenes import air_of

CAMERA = "camera.doorbell"
BOX = "lock.drop_box"
_BOX_TOPIC = "box/lock"
# An MQTT lock whose state lives in the broker, where it is seen from outside and outlasts a crash
# of Home Assistant.
_BOX = {
    "name": "Drop box",
    "unique_id": "drop_box",
    "command_topic": _BOX_TOPIC,
    "state_topic": _BOX_TOPIC,
    "payload_lock": "LOCKED",
    "payload_unlock": "UNLOCKED",
    "qos": 1,
    "retain": True,
}

Tell = Callable[[str], None]


@dataclass
class Stack:
    """A home with one door, one box, and the blueprint between them."""

    folder: Path
    broker: Broker
    doorbell: Doorbell
    home: HomeAssistant
    bystander: PahoTransport
    """A client of the broker that holds no key."""
    entry_id: str = ""
    device_id: str = ""
    box_moves: list[str] = field(default_factory=list)
    """Each `UNLOCKED` and `LOCKED` that the box was sent."""
    finished: list[dict[str, Any]] = field(default_factory=list)
    """The data of each `finished` trigger."""
    corpus: Path | None = None
    """Where to find a real drone's sound for the scenes."""

    @property
    def air(self) -> Path:
        """The folder of the scene that is playing."""
        return self.folder / "air"

    async def add_delivery(self, name: str, **fields: Any) -> dict[str, Any]:
        """Expect a delivery for the next hour. The result holds the drone's ticket."""
        window = {"end": (datetime.now(UTC) + timedelta(hours=1)).isoformat()}
        delivery: dict[str, Any] = await self.home.client.command(
            "h2auth/add_delivery", device_id=self.device_id, name=name, **window | fields
        )
        return delivery

    async def deliveries(self) -> list[dict[str, Any]]:
        """Return the door's deliveries."""
        listed: list[dict[str, Any]] = await self.home.client.command(
            "h2auth/list_deliveries", device_id=self.device_id
        )
        return listed

    async def fly(
        self, ticket: str, scene: str, *options: str, seed: int = 0, tell: Tell | None = None
    ) -> dict[str, Any]:
        """Fill the air with a scene, run `h2auth drone` in it, and return the drone's result."""
        folder = self.air
        take = await asyncio.to_thread(air_of, scene, seed, self.corpus)
        take.save(folder)
        (folder / "ticket.txt").write_text(ticket)
        start = time.time()
        (folder / START_FILE).write_text(str(start))
        self.doorbell.play(take.verifier, start)
        command = child_command(
            *(Path(sys.executable).with_name("h2auth"), "drone", folder / "ticket.txt"),
            *("--simulated", folder, "--scene-start", str(start)),
            *(() if Ticket.from_text(ticket).broker else ("--broker", self.broker.url)),
            *options,
        )
        drone = await asyncio.create_subprocess_exec(
            *command, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE
        )
        assert drone.stdout
        assert drone.stderr
        line = b""
        try:
            async for line in drone.stderr:
                if tell:
                    tell(line.decode().strip())
            output = await drone.stdout.read()
            await drone.wait()
        finally:
            if drone.returncode is None:
                drone.kill()
                await drone.wait()
        if not output:
            raise StackError(f"the drone gave no result: {line.decode().strip()}")
        result: dict[str, Any] = json.loads(output)
        return result

    async def ending_of(self, delivery_id: str, timeout_s: float = 60.0) -> dict[str, Any]:
        """Wait for a `finished` trigger of a delivery, and take it off the list."""

        def endings() -> list[dict[str, Any]]:
            return [data for data in self.finished if data["delivery_id"] == delivery_id]

        await until(endings, "the home to finish the visit", timeout_s)
        self.finished.remove(ending := endings()[0])
        return ending

    async def automate(self, **inputs: Any) -> None:
        """Make or replace the automation that moves the box."""
        blueprint = {"path": "h2auth/open_box.yaml", "input": {"door": self.device_id, **inputs}}
        await self.home.client.request(
            "POST",
            "/api/config/automation/config/drop_box",
            json={"alias": "Open the drop box", "use_blueprint": blueprint},
        )
        await self.home.client.act("automation.reload")

    async def set_witnesses(self, **settings: Any) -> None:
        """Fill in the form "Hear and see drones", and wait for the door to reload."""
        client = self.home.client
        step = await client.flow(
            self.entry_id, {"next_step_id": "witnesses"}, settings, options=True
        )
        if step["type"] != "create_entry":
            raise StackError(f"the form was refused: {step.get('errors') or step}")
        await client.request("POST", f"/api/config/config_entries/entry/{self.entry_id}/reload")

    async def watch(self) -> None:
        """Collect `finished` triggers, anew after each start of Home Assistant."""
        await self.home.client.subscribe(
            "subscribe_trigger",
            lambda event: self.finished.append(event["variables"]["trigger"]),
            trigger={"trigger": "h2auth.finished", "target": {"device_id": self.device_id}},
        )


@asynccontextmanager
async def running_home(folder: Path, tell: Tell = lambda _: None) -> AsyncIterator[Stack]:
    """Start a home with a broker, a camera and a box, and the zip unpacked but not yet added."""
    async with AsyncExitStack() as parts:
        tell("Starting Mosquitto, and MediaMTX as the doorbell")
        broker = await parts.enter_async_context(Broker(folder / "broker"))
        doorbell = await parts.enter_async_context(Doorbell(folder / "doorbell"))
        bystander = await parts.enter_async_context(PahoTransport.connect(broker.url))
        tell("Installing the zip into a clean Home Assistant, and starting it")
        home = await parts.enter_async_context(HomeAssistant(folder / "home"))
        stack = Stack(folder, broker, doorbell, home, bystander)
        tell("Adding MQTT, and the doorbell as a camera")
        await bystander.subscribe(_BOX_TOPIC, lambda move: stack.box_moves.append(move.decode()))
        await _add_mqtt(stack)
        await _add_camera(stack)
        yield stack


@asynccontextmanager
async def running_stack(folder: Path, tell: Tell = lambda _: None) -> AsyncIterator[Stack]:
    """Start a home in a new folder, give it a door, and stop it all on the way out."""
    async with running_home(folder, tell) as stack:
        tell("Adding the H2Auth door, which tests the microphone")
        await add_door(stack)
        tell("Making an automation from the blueprint")
        await stack.automate(box=BOX)
        await stack.watch()
        yield stack


async def _create_entry(stack: Stack, handler: str, *answers: dict[str, Any]) -> str:
    step = await stack.home.client.flow(handler, *answers)
    if step["type"] != "create_entry":
        raise StackError(f"the {handler} flow stopped: {step.get('errors') or step}")
    entry_id: str = step["result"]["entry_id"]
    return entry_id


async def entity_of(stack: Stack, entry_id: str) -> dict[str, Any]:
    """Return the registry's entry for one entity of a config entry."""
    entities: list[dict[str, Any]] = await stack.home.client.command("config/entity_registry/list")
    return next(entity for entity in entities if entity["config_entry_id"] == entry_id)


async def _add_mqtt(stack: Stack) -> None:
    other = {"set_client_cert": False, "set_ca_cert": "off", "transport": "tcp"}
    broker = {"broker": LOOPBACK, "port": stack.broker.port, "other_settings": other}
    await _create_entry(stack, "mqtt", broker)
    topic = "homeassistant/lock/drop_box/config"
    await stack.home.client.act("mqtt.publish", topic=topic, payload=json.dumps(_BOX), retain=True)
    await stack.home.once_served(f"/api/states/{BOX}")
    await stack.home.client.act("lock.lock", entity_id=BOX)
    await until(lambda: stack.box_moves, "the box to be locked")
    stack.box_moves.clear()


async def _add_camera(stack: Stack) -> None:
    camera = {
        "still_image_url": stack.doorbell.snapshot_url,
        "stream_source": stack.doorbell.url,
        "username": USERNAME,
        "password": PASSWORD,
        "advanced": {"framerate": 2, "verify_ssl": True, "rtsp_transport": "tcp"},
    }
    entry_id = await _create_entry(stack, "generic", camera, {"confirmed_ok": True})
    await stack.home.client.command(
        "config/entity_registry/update",
        entity_id=(await entity_of(stack, entry_id))["entity_id"],
        new_entity_id=CAMERA,
        name="Doorbell",
    )


async def add_door(stack: Stack) -> None:
    """Go through H2Auth's config flow."""
    answers = {"next_step_id": "camera"}, {"camera": CAMERA}, {"name": "Front door"}
    stack.entry_id = await _create_entry(stack, "h2auth", *answers)
    stack.device_id = (await entity_of(stack, stack.entry_id))["device_id"]
