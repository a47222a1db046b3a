"""Rehearsals, the test button, and the repairs that come ahead of a delivery."""

import asyncio
import time
from datetime import timedelta
from unittest.mock import patch

import pytest
from homeassistant.components import mqtt
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers.dispatcher import async_dispatcher_send
from pytest_homeassistant.common import async_fire_time_changed

from custom_components.h2auth.h2auth_core.errors import MicrophoneError, MicrophoneFault
from custom_components.h2auth.h2auth_core.protocol.roles import Role
from custom_components.h2auth.h2auth_core.protocol.ticket import Ticket
from custom_components.h2auth.h2auth_core.visit.inquiry import check_home

SILENT = MicrophoneError(MicrophoneFault.SILENT, "silence")
MICROPHONE = "binary_sensor.front_door_microphone"
MESSAGING = "binary_sensor.front_door_messaging"


@pytest.fixture(autouse=True)
def few_echoes():
    with patch("custom_components.h2auth.h2auth_core.visit.self_test._ECHO_TRIES", 1):
        yield


@pytest.fixture
def wait(hass, home, freezer):
    """Let minutes pass, in steps that are short enough for each timer to start the next."""

    async def pass_time(minutes):
        for _ in range(4 * minutes):
            freezer.tick(15)
            async_fire_time_changed(hass)
            while home.entry.runtime_data.health._test:
                await hass.async_add_executor_job(time.sleep, 0.001)
                await asyncio.sleep(0)
                freezer.tick(0.01)

    return pass_time


async def press(hass):
    button = {"entity_id": "button.front_door_test_microphone_and_messaging"}
    await hass.services.async_call("button", "press", button, blocking=True)


async def test_the_button_reports_microphone_and_messaging_and_moves_no_box(home, hass, new_box):
    box = await new_box()
    assert home.state(MICROPHONE).state == "unknown"
    await press(hass)

    (report,) = home.notifications
    assert "Usable: G.711 µ-law at" in report
    assert "ms to the broker and back" in report
    assert (home.state(MICROPHONE).state, home.state(MESSAGING).state) == ("off", "off")
    assert (box.commands, home.repairs) == ([], {})


async def test_the_button_fails_with_each_fix_and_passes_once_mended(home, hass):
    home.air.error, home.broker_works = SILENT, False
    with pytest.raises(HomeAssistantError, match="The test failed"):
        await press(hass)

    assert "Record audio" in home.notifications[0]
    assert "did not come back" in home.notifications[0]
    assert (home.state(MICROPHONE).state, home.state(MESSAGING).state) == ("on", "on")
    assert set(home.repairs) == {"microphone", "messaging"}
    home.air.error, home.broker_works = None, True
    await press(hass)
    assert home.repairs == {}


async def test_the_button_leaves_a_visit_alone(home, hass):
    await home.listen("open_box")
    visit = home.visit(await home.expect())
    await home.until(lambda: home.fired("open_box"))
    with pytest.raises(ServiceValidationError, match="under way"):
        await press(hass)
    visit.cancel()


async def test_a_visit_takes_the_microphone_from_a_test(home):
    health, held = home.entry.runtime_data.health, asyncio.Event()

    async def open_slowly():
        held.set()
        await asyncio.Event().wait()

    with patch.object(home.air, "open", open_slowly):
        test = asyncio.create_task(health.async_test())
        await held.wait()
        await health.give_way()()
        await test

    assert (health.microphone_works, home.repairs) == (None, {})


async def test_the_microphone_is_opened_once_ahead_of_a_window_and_never_idly(home, new_box, wait):
    await new_box()
    await wait(5)
    await home.expect(start=timedelta(minutes=40))
    await wait(9)
    assert home.air.openings == 0

    await wait(2)
    assert home.air.openings == 1
    await wait(100)
    assert (home.air.openings, home.repairs) == (1, {})


async def test_a_dead_microphone_is_a_repair_before_the_window_until_it_is_back(
    home, new_box, wait, caplog
):
    await new_box()
    home.air.error = SILENT
    await home.expect(start=timedelta(minutes=25))
    await wait(10)

    assert "Record audio" in home.repairs["microphone"].translation_placeholders["advice"]
    assert home.air.openings == 4
    assert caplog.text.count("needs attention") == 1
    home.air.error = None
    await wait(10)
    assert (home.repairs, home.state(MICROPHONE).state) == ({}, "off")


async def test_a_broker_that_dies_after_the_test_is_a_repair_too(
    home, hass, new_box, wait, mqtt_mock
):
    await new_box()
    await home.expect(start=timedelta(minutes=25))
    await wait(2)

    for works in (False, True):
        home.broker_works = mqtt_mock.connected = works
        async_dispatcher_send(hass, mqtt.MQTT_CONNECTION_STATE, works)
        assert home.state(MESSAGING).state == ("off" if works else "on")
        await wait(2)
        assert list(home.repairs) == ([] if works else ["messaging"])
    assert home.air.openings == 1


async def test_a_missing_automation_is_a_repair_when_a_delivery_is_due(home, wait):
    await home.expect()
    await wait(1)
    assert list(home.repairs) == ["no_automation"]

    await home.listen("open_box", "close_box")
    await wait(2)
    assert home.repairs == {}


@pytest.mark.parametrize(
    ("scene", "match", "result"),
    [
        ("genuine", "Passed, with a margin of", "rehearsal_passed"),
        ("impostor", "Failed by", "did_not_match"),
    ],
)
async def test_a_rehearsal_reports_each_part_and_reaches_no_automation(
    home, hass, new_box, scene, match, result
):
    box = await new_box()
    home.air.scene = scene
    step = await home.options("rehearsal", {})
    ticket = Ticket.from_text(step["data_schema"].schema["qr_code"].config["data"], Role.DRONE)
    await hass.config_entries.options.async_configure(step["flow_id"], {})
    drone = await home.visit(ticket)
    (report,) = await home.until(lambda: home.notifications)

    assert f"**Messaging:** Works.\n- **Sound match:** {match}" in report
    assert "**Loudspeaker check:**" in report
    assert (drone.home_margins["match"] > 0) == (scene == "genuine")
    assert home.state("sensor.front_door_last_result").state == result
    assert home.state("sensor.front_door_next_delivery").state == "unknown"
    assert (box.commands, home.triggers, drone.released) == ([], [], False)


async def test_a_drone_that_asks_before_take_off_gets_a_fresh_test_but_cannot_repeat_it(
    home, new_box
):
    await new_box()
    ticket = await home.expect()
    checks = [await check_home(ticket, home) for _ in range(2)]

    assert ([check.ready for check in checks], home.air.openings, home.triggers) == (
        [True, True],
        1,
        [],
    )
