"""A door in Home Assistant's test instance, with a drone on the other side of its MQTT client."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from functools import cache
from types import MappingProxyType
from unittest.mock import patch

import pytest
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.trigger import async_initialize_triggers, async_validate_trigger_config
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant.common import MockConfigEntry, async_fire_mqtt_message

from custom_components.h2auth.deliveries import async_mint_delivery
from custom_components.h2auth.h2auth_core.protocol.roles import Role
from custom_components.h2auth.h2auth_core.protocol.ticket import Ticket
from custom_components.h2auth.h2auth_core.simulator import render
from custom_components.h2auth.h2auth_core.visit.drone import visit_home
from custom_components.h2auth.h2auth_core.visit.ear import LocalEar


@pytest.fixture
def expected_lingering_timers():
    return True


@pytest.fixture
def hass_config_dir(hass_tmp_config_dir):
    return hass_tmp_config_dir


@cache
def take_of(scene):
    return render(scene, seed=1, duration_s=10, live=True)


class Air:
    """The door's microphone. Like the drone's, it hears the start of a scene, and at once."""

    codec = "pcm_mulaw"

    def __init__(self):
        self.openings = 0
        self.scene = "genuine"
        self.error = None
        self.testimony = {}
        self.may_release = asyncio.Event()
        self.may_release.set()

    async def open(self):
        self.openings += 1
        if self.error:
            raise self.error

    async def record(self, duration_s):
        return take_of(self.scene).verifier.cut(0, duration_s)

    def stop(self):
        pass

    async def stopped(self):
        pass


class Body:
    hand_over_s = 1.0

    def __init__(self, air):
        self.air = air

    async def reach_position(self):
        pass

    async def record(self, duration_s):
        take = take_of(self.air.scene)
        return take.drone.cut(0, duration_s), replace(
            take.report(0, duration_s), **self.air.testimony
        )

    async def release(self):
        await self.air.may_release.wait()

    async def clear_line(self):
        pass


class Home:
    """The test's handle on one door. It is also the drone's transport."""

    def __init__(self, hass, entry, air):
        self.hass = hass
        self.entry = entry
        self.air = air
        self.receivers = {}
        self.as_retained = False
        self.triggers = []
        self.automations = []
        self.broker_works = True

    @property
    def door(self):
        return self.entry.runtime_data.door

    @property
    def device_id(self):
        (device,) = dr.async_entries_for_config_entry(dr.async_get(self.hass), self.entry.entry_id)
        return device.id

    def state(self, entity_id="sensor.front_door_status"):
        return self.hass.states.get(entity_id)

    def fired(self, name):
        return [data for data in self.triggers if data["platform"] == f"h2auth.{name}"]

    async def listen(self, *names, target=None):
        target = target or {"device_id": self.device_id}
        config = [{"platform": f"h2auth.{name}", "target": target} for name in names]

        async def note(variables, _context=None):
            self.triggers.append(variables["trigger"])

        config = await async_validate_trigger_config(self.hass, config)
        await async_initialize_triggers(self.hass, config, note, "test", "test", print)

    async def automate(self, blueprint, **inputs):
        use = {"path": f"h2auth/{blueprint}.yaml", "input": {"door": self.device_id, **inputs}}
        self.automations.append({"alias": blueprint, "use_blueprint": use})
        config = {"automation": self.automations}
        with patch("homeassistant.config.load_yaml_config_file", return_value=config):
            await self.hass.services.async_call("automation", "reload", blocking=True)

    async def act(self, action, **data):
        await self.hass.services.async_call("h2auth", action, data, blocking=True)

    async def expect(self, name="Parcel", start=timedelta(0), **options):
        """Add a delivery, and return the drone's ticket."""
        start = dt_util.utcnow() + start
        _, text = await async_mint_delivery(
            self.entry.runtime_data,
            name,
            start,
            start + timedelta(hours=1),
            rotor_telemetry=False,
            **options,
        )
        return Ticket.from_text(text, Role.DRONE)

    def visit(self, ticket):
        return asyncio.create_task(visit_home(ticket, self, Body(self.air)))

    async def deliver(self, **options):
        """Make a visit, and return its `finished` trigger."""
        before = len(self.fired("finished"))
        self.drone = await self.visit(await self.expect(**options))
        await self.until(lambda: len(self.fired("finished")) > before)
        await self.hass.async_block_till_done()
        return self.fired("finished")[-1]

    async def options(self, choice, *answers):
        flow = self.hass.config_entries.options
        step = await flow.async_init(self.entry.entry_id)
        for answer in ({"next_step_id": choice}, *answers):
            step = await flow.async_configure(step["flow_id"], answer)
        return step

    async def menu(self):
        return (await self.hass.config_entries.options.async_init(self.entry.entry_id))[
            "menu_options"
        ]

    @property
    def repairs(self):
        issues = ir.async_get(self.hass).issues
        return {
            issue.translation_key: issue
            for (domain, _), issue in issues.items()
            if domain == "h2auth"
        }

    @property
    def notifications(self):
        return [
            each["message"] for each in self.hass.data.get("persistent_notification", {}).values()
        ]

    async def until(self, done):
        async with asyncio.timeout(20):
            while not (result := done()):  # noqa: ASYNC110
                await asyncio.sleep(0.005)
        return result

    def retain(self, topic, payload):
        self.publish(topic, payload)

    async def subscribe(self, topic, receive):
        self.receivers[topic] = receive
        return lambda: self.receivers.pop(topic)

    def publish(self, topic, payload):
        self.hass.loop.call_soon(
            lambda: async_fire_mqtt_message(self.hass, topic, payload, 1, self.as_retained)
        )

    async def from_home(self, _hass, topic, payload, qos):
        assert (type(payload), qos) == (bytes, 1)
        if receive := self.receivers.get(topic):
            self.hass.loop.call_soon(receive, payload)
        elif self.broker_works:
            self.publish(topic, payload)


@pytest.fixture
async def ready(hass, mqtt_mock):
    """Home Assistant with MQTT, and no door yet."""
    for domain in ("homeassistant", "persistent_notification"):
        assert await async_setup_component(hass, domain, {})


@pytest.fixture
async def home(hass, ready):
    entry = MockConfigEntry(domain="h2auth", title="Front door", data={"url": "rtsp://doorbell"})
    entry.add_to_hass(hass)
    home = Home(hass, entry, Air())
    with (
        patch("custom_components.h2auth.runtime.create_ear", lambda *_, **__: LocalEar(home.air)),
        patch("custom_components.h2auth.health.create_ear", lambda *_: LocalEar(home.air)),
        patch("homeassistant.components.mqtt.async_publish", home.from_home),
        patch("custom_components.h2auth.h2auth_core.visit.home.MAX_LATENCY_S", 0),
    ):
        assert await hass.config_entries.async_setup(entry.entry_id)
        await hass.async_block_till_done()
        await home.listen("approaching", "finished")
        yield home
        if hass.config_entries.async_get_entry(entry.entry_id):
            await hass.config_entries.async_unload(entry.entry_id)


class Box:
    """A lock, cover, switch or button that obeys after `delay_s`, or never if that is None."""

    MOVES = MappingProxyType(
        {
            "lock": {"unlock": "unlocked", "lock": "locked"},
            "cover": {"open_cover": "open", "close_cover": "closed"},
            "switch": {"turn_on": "on", "turn_off": "off"},
            "button": {"press": "unknown"},
        }
    )

    def __init__(self, hass, domain, **attributes):
        self.hass = hass
        self.entity_id = f"{domain}.box"
        self.attributes = attributes
        self.commands = []
        self.delay_s = 0
        self.set([*self.MOVES[domain].values()][-1])
        for name in self.MOVES[domain]:
            hass.services.async_register(domain, name, self._obey)

    @property
    def state(self):
        return self.hass.states.get(self.entity_id).state

    def set(self, state):
        self.hass.states.async_set(self.entity_id, state, self.attributes)

    async def _obey(self, call):
        self.commands.append(call.service)
        goal = self.MOVES[call.domain][call.service]
        if self.delay_s is not None and self.state != goal:
            self.hass.loop.call_later(self.delay_s, self.set, goal)


@pytest.fixture
def new_box(home):
    async def create(domain="lock", attributes=None, **inputs):
        box = Box(home.hass, domain, **attributes or {})
        await home.automate("open_box", box=box.entity_id, **inputs)
        return box

    return create
