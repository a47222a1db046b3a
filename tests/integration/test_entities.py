"""What the owner sees of deliveries and visits."""

import gc
import io
import json
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from homeassistant.components.image import async_get_image
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from PIL import Image
from pytest_homeassistant.common import async_capture_events, async_fire_time_changed
from pytest_homeassistant.components.diagnostics import get_diagnostics_for_config_entry

from custom_components.h2auth import logbook
from custom_components.h2auth.h2auth_core.errors import MicrophoneError, MicrophoneFault
from custom_components.h2auth.h2auth_core.lab.pairs import load_pairs
from custom_components.h2auth.h2auth_core.visit.judging import Attempt
from custom_components.h2auth.recordings import KEPT_PAIRS

CALENDAR = "calendar.front_door_delivery_window"
SWITCH = "switch.front_door_accept_deliveries"
RESULT = "sensor.front_door_last_result"
NEXT = "sensor.front_door_next_delivery"


async def test_a_delivery_shows_in_every_entity_and_the_logbook(home, hass, new_box):
    await new_box()
    told, describers = async_capture_events(hass, "h2auth_visit_finished"), []
    assert home.state("image.front_door_last_attempt").state == "unavailable"
    await home.deliver(name="Tea")
    await hass.async_block_till_done(wait_background_tasks=True)

    assert home.state(RESULT).attributes["message"].startswith("The drone was verified")
    assert home.state("event.front_door_visit").attributes["event_type"] == "delivered"
    assert home.state("sensor.front_door_match_score").attributes["margin"] > 0
    assert home.state("binary_sensor.front_door_microphone").state == "off"
    picture = await async_get_image(hass, "image.front_door_last_attempt")
    assert Image.open(io.BytesIO(picture.content)).format == "JPEG"
    assert picture.content_type == "image/jpeg"
    logbook.async_describe_events(hass, lambda *described: describers.append(described[-1]))
    (entry,) = map(describers[0], told)
    assert (entry["name"], entry["message"][:10]) == ("Tea", "Delivered.")


@pytest.mark.parametrize(
    ("scene", "error", "result", "advice"),
    [
        ("impostor", None, "did_not_match", "look-alike"),
        ("dominant-sound", None, "possible_loudspeaker", "loudspeaker"),
        ("genuine", MicrophoneError(MicrophoneFault.SILENT, ""), "could_not_hear", "microphone"),
    ],
)
async def test_failures_are_told_apart_and_outlast_a_reload(
    home, hass, scene, error, result, advice
):
    await home.listen("open_box")
    home.air.scene, home.air.error = scene, error
    await home.deliver()
    await hass.config_entries.async_reload(home.entry.entry_id)

    assert home.state(RESULT).state == result
    assert advice in home.state(RESULT).attributes["message"]


async def test_the_calendar_lists_deliveries_and_deleting_one_cancels_it(
    home, hass, hass_ws_client
):
    later = await home.expect("Later", timedelta(days=1))
    now = await home.expect("Now")
    await home.expect("Next week", timedelta(days=7))
    assert (home.state(CALENDAR).state, home.state(NEXT).attributes["name"]) == ("on", "Now")

    client = await hass_ws_client()
    deletion = {"type": "calendar/event/delete", "entity_id": CALENDAR}
    for uid, success in ((now.delivery_id, True), ("unknown", False)):
        await client.send_json_auto_id(deletion | {"uid": uid})
        assert (await client.receive_json())["success"] == success
    span = {"entity_id": CALENDAR, "duration": {"days": 2}}
    listed = await hass.services.async_call(
        "calendar", "get_events", span, True, return_response=True
    )

    assert [(each["summary"], each["description"]) for each in listed[CALENDAR]["events"]] == [
        ("Later", "Expected.")
    ]
    assert home.state(CALENDAR).state == "off"
    assert dt_util.parse_datetime(home.state(NEXT).state).timestamp() == later.start
    assert (await home.visit(now)).ending.reason == "cancelled"


async def test_the_next_delivery_moves_on_when_a_window_ends(home, hass, freezer):
    await home.expect("Now")
    await home.expect("Later", timedelta(days=1))
    freezer.tick(timedelta(hours=1, seconds=1))
    async_fire_time_changed(hass)
    await hass.async_block_till_done()

    assert home.state(NEXT).attributes["name"] == "Later"


async def test_a_door_that_is_switched_off_stays_off_and_refuses(home, hass, new_box):
    box = await new_box()
    ticket = await home.expect()
    await hass.services.async_call("switch", "turn_off", {"entity_id": SWITCH}, blocking=True)
    await hass.config_entries.async_reload(home.entry.entry_id)

    assert home.state(SWITCH).state == "off"
    assert ((await home.visit(ticket)).ending.reason, box.commands) == ("switched_off", [])
    await hass.services.async_call("switch", "turn_on", {"entity_id": SWITCH}, blocking=True)
    assert (await home.visit(ticket)).released


async def test_diagnostics_hold_nothing_private(home, hass, hass_client, new_box):
    secret = "marker"
    url = f"rtsp://{secret}:{secret}@{secret}/{secret}?pwd={secret}"
    hass.config_entries.async_update_entry(
        home.entry, data={"url": url, "username": secret, "password": secret}
    )
    await new_box()
    finished = await home.deliver(name=secret)
    await home.entry.runtime_data.health.async_test()
    assert await async_setup_component(hass, "diagnostics", {})
    diagnostics = await get_diagnostics_for_config_entry(hass, hass_client, home.entry)

    assert diagnostics["deliveries"] == {"delivered": 1}
    assert diagnostics["last_attempt"]["match"]["passed"]
    assert diagnostics["microphone"]["hearing"]["codec"] == "pcm_mulaw"
    text = json.dumps(diagnostics)
    assert not [word for word in (secret, finished["delivery_id"], "H2AUTH1") if word in text]


def kept_files(hass):
    return list(Path(hass.config.config_dir).rglob("*.wav"))


async def test_by_default_no_sound_stays_on_disk_or_in_memory(home, hass, new_box):
    await new_box()
    await home.deliver()
    await hass.async_block_till_done(wait_background_tasks=True)
    await home.until(
        lambda: gc.collect() >= 0 and not any(type(each) is Attempt for each in gc.get_objects())
    )

    assert kept_files(hass) == []
    assert "recordings" not in await home.menu()


async def test_an_admin_who_opted_in_downloads_the_last_pairs_for_the_benchmark(
    home, hass, hass_client, hass_read_only_access_token, tmp_path_factory
):
    await home.options("settings", {"keep_recordings": True})
    await home.listen("open_box")
    home.air.scene = "impostor"
    for _ in range(3):
        await home.deliver()
    link = (await home.options("recordings"))["description_placeholders"]["link_start"]
    path = link.split('"')[1].partition("?")[0]

    admin, other = await hass_client(), await hass_client(hass_read_only_access_token)
    assert (await other.get(path)).status == 401
    assert (await admin.get(path.replace(home.entry.entry_id, "other"))).status == 404
    folder = tmp_path_factory.mktemp("pairs")
    zipfile.ZipFile(io.BytesIO(await (await admin.get(path)).read())).extractall(folder)
    assert len(await hass.async_add_executor_job(load_pairs, folder)) == KEPT_PAIRS

    await home.options("settings", {"keep_recordings": False})
    assert kept_files(hass) == []
