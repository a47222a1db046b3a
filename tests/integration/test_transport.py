"""The MQTT integration comes and goes under a door."""

import asyncio

from homeassistant.components.mqtt.models import DATA_MQTT
from homeassistant.config_entries import ConfigEntryDisabler, ConfigEntryState


def topics(hass):
    subscriptions = hass.data[DATA_MQTT].client._mock_wraps.subscriptions
    return [each.topic for each in subscriptions if each.topic.endswith("/to-home")]


async def switch_mqtt(hass, *, on):
    (entry,) = hass.config_entries.async_entries("mqtt")
    disabler = None if on else ConfigEntryDisabler.USER
    await hass.config_entries.async_set_disabled_by(entry.entry_id, disabler)
    await hass.async_block_till_done()


async def test_twenty_reloads_leave_no_subscription_or_task(home, hass):
    await home.expect()
    before = topics(hass)
    for _ in range(20):
        await hass.config_entries.async_reload(home.entry.entry_id)
        await hass.async_block_till_done()
        assert topics(hass) == before != []
    await hass.config_entries.async_unload(home.entry.entry_id)

    assert topics(hass) == []
    files = [task.get_coro().cr_code.co_filename for task in asyncio.all_tasks()]
    assert not [name for name in files if "custom_components" in name]


async def test_a_delivery_that_is_added_while_mqtt_is_disabled_comes_once_it_is_back(
    home, hass, new_box
):
    await new_box()
    await switch_mqtt(hass, on=False)
    ticket = await home.expect()
    await switch_mqtt(hass, on=True)

    assert (await home.visit(ticket)).released


async def test_an_owed_close_does_not_wait_for_mqtt(home, hass, new_box):
    box = await new_box()
    await home.expect()
    testing = asyncio.create_task(home.door.test_box())
    await home.until(lambda: box.state == "unlocked")
    await hass.config_entries.async_unload(home.entry.entry_id)
    await asyncio.gather(testing, return_exceptions=True)
    await switch_mqtt(hass, on=False)
    assert box.state == "unlocked"

    await hass.config_entries.async_setup(home.entry.entry_id)

    assert home.entry.state is ConfigEntryState.LOADED
    await home.until(lambda: box.state == "locked" and home.door.status == "idle")
    await switch_mqtt(hass, on=True)
    assert len(topics(hass)) == 1


async def test_nothing_is_handed_to_a_client_that_has_no_broker(home, hass, mqtt_mock):
    heard = []
    await home.subscribe("topic", heard.append)
    for connected, payload in ((False, b"lost"), (True, b"sent")):
        mqtt_mock.connected = connected
        home.entry.runtime_data.transport.publish("topic", payload)

    assert await home.until(lambda: heard) == [b"sent"]
