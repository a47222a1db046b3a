"""Discovering a dock, pairing with it, and its lid. The dock is the library's own service."""

import json
from datetime import timedelta
from unittest.mock import patch

import pytest
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.service_info.mqtt import MqttServiceInfo
from homeassistant.util import dt as dt_util
from pytest_homeassistant.common import MockConfigEntry

from custom_components.h2auth.h2auth_core.dock.files import FileStore
from custom_components.h2auth.h2auth_core.dock.service import DockService, Pairing
from custom_components.h2auth.h2auth_core.dock.simulated import simulated_lid
from custom_components.h2auth.h2auth_core.protocol.broker import Broker
from custom_components.h2auth.h2auth_core.protocol.roles import Role
from custom_components.h2auth.h2auth_core.protocol.ticket import mint_tickets
from custom_components.h2auth.h2auth_core.visit.ear import LocalEar

LID = "cover.dock_lid"


@pytest.fixture
async def start_dock(home, tmp_path):
    services = []

    async def start(**options):
        pairing = await Pairing.load(FileStore(tmp_path / "pairing.json"), **options)
        lid = simulated_lid(0.1, FileStore(tmp_path / "lid.json"))
        services.append(service := DockService(pairing, home, lid, lambda: LocalEar(home.air), 7.0))
        await service.start()
        return pairing, service

    with patch("custom_components.h2auth.h2auth_core.protocol.dock.CALL_S", 2):
        yield start
    await services[-1].stop()


async def announce(hass, topic, payload):
    info = MqttServiceInfo(topic, payload, 0, True, "h2auth/dock/+/announce", 0)
    return await hass.config_entries.flow.async_init(
        "h2auth", context={"source": "mqtt"}, data=info
    )


async def pair(hass, pairing, *codes):
    flow_id = (await announce(hass, *pairing.announcement(online=True)))["flow_id"]
    configure = hass.config_entries.flow.async_configure
    steps = [await configure(flow_id, {"code": code}) for code in (*codes, pairing.code)]
    await hass.async_block_till_done()
    return steps


async def move(hass, action):
    await hass.services.async_call("cover", action, {"entity_id": LID}, blocking=True)


@pytest.mark.parametrize(
    ("dock_id", "payload"),
    [
        ("0" * 16, "junk"),
        ("0" * 16, "[]"),
        ("0" * 16, json.dumps({"online": True, "paired": True})),
        ("0" * 16, json.dumps({"online": False, "paired": False})),
        ("<b>hello", json.dumps({"online": True, "paired": False})),
    ],
)
async def test_only_a_dock_that_waits_is_offered(hass, ready, dock_id, payload):
    assert (await announce(hass, f"h2auth/dock/{dock_id}/announce", payload))["type"] == "abort"


async def test_a_paired_dock_is_a_door_whose_lid_follows_it(home, hass, start_dock, caplog):
    pairing, service = await start_dock()
    short, wrong, right = await pair(hass, pairing, "ABCD", "A" * 20)
    assert (short["errors"], wrong["errors"]) == ({"code": "invalid_code"}, {"base": "dock_silent"})
    await home.until(lambda: home.state(LID).state == "closed")

    for action, state in (("open_cover", "open"), ("close_cover", "closed")):
        await move(hass, action)
        await home.until(lambda state=state: home.state(LID).state == state)
    home.entry = right["result"]
    assert (await home.expect()).beacon_range_m == 7
    context = {"source": "reconfigure", "entry_id": home.entry.entry_id}
    assert (await hass.config_entries.flow.async_init("h2auth", context=context))[
        "reason"
    ] == "is_dock"

    await service.stop()
    with pytest.raises(HomeAssistantError, match="does not answer"):
        await move(hass, "open_cover")
    await home.until(lambda: home.state(LID).state == "unavailable")
    await start_dock()
    await home.until(lambda: home.state(LID).state == "closed")
    assert (caplog.text.count("Dock does not answer"), caplog.text.count("Dock is back")) == (1, 1)
    await hass.config_entries.async_unload(home.entry.entry_id)


async def test_a_reset_dock_is_paired_again_as_the_same_door(home, hass, start_dock):
    pairing, service = await start_dock()
    (first,) = await pair(hass, pairing)
    await service.stop()
    pairing, _ = await start_dock(reset=True)
    (second,) = await pair(hass, pairing)

    assert second["reason"] == "paired_again"
    await home.until(lambda: home.state(LID).state == "closed")
    await hass.config_entries.async_unload(first["result"].entry_id)


async def test_a_carriers_broker_is_named_and_is_a_repair_while_it_is_needed(home):
    ticket = mint_tickets(
        now := dt_util.utcnow(),
        now + timedelta(hours=1),
        brokers={Role.HOME: Broker("mqtts://me:hunter2@carrier.example")},
    )[Role.HOME]
    client = "custom_components.h2auth.h2auth_core.visit.paho_session._dial"
    with patch(client, side_effect=OSError("no route")):
        step = await home.options("paste_ticket", {"name": "Tea", "ticket": ticket.to_text()})
        (repair,) = (await home.until(lambda: home.repairs)).values()

    assert step["description_placeholders"] == {"broker": "carrier.example:8883"}
    assert repair.translation_placeholders["cause"].endswith("carrier.example:8883: no route")


async def test_an_ignored_dock_is_not_offered_again(hass, ready):
    MockConfigEntry(domain="h2auth", source="ignore", unique_id="0" * 16).add_to_hass(hass)
    waiting = json.dumps({"online": True, "paired": False})

    assert (await announce(hass, f"h2auth/dock/{'0' * 16}/announce", waiting))["type"] == "abort"
