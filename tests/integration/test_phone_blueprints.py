"""The blueprints that ask and notify. The phone is a device with a notify action of its name."""

from pathlib import Path

import pytest
from pytest_homeassistant.common import MockConfigEntry, async_mock_service

from custom_components.h2auth.h2auth_core.checks import report


@pytest.fixture
def phone(hass, device_registry):
    (entry := MockConfigEntry(domain="mobile_app")).add_to_hass(hass)
    device = device_registry.async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("mobile_app", "1")}, name="Owner's Phone"
    )
    device_registry.async_update_device(device.id, name_by_user="Renamed")
    return device.id, async_mock_service(hass, "notify", "mobile_app_owner_s_phone")


def tap(hass, button):
    hass.bus.async_fire("mobile_app_notification_action", {"action": button["action"]})


@pytest.mark.parametrize(
    ("inputs", "button", "reason"),
    [({}, 0, "delivered"), ({"camera": "camera.porch"}, 1, "declined")],
)
async def test_the_phone_is_asked_and_decides(home, hass, new_box, phone, inputs, button, reason):
    device_id, sent = phone
    box = await new_box()
    await home.automate("ask_my_phone", phone=device_id, **inputs)
    visit = home.visit(await home.expect("Tea {{ 1 + 1 }}"))

    (question,) = await home.until(lambda: list(sent))
    details = question.data["data"]
    assert "Tea {{ 1 + 1 }}" in question.data["message"]
    assert details["push"] == {"interruption-level": "time-sensitive"}
    assert details["image"] == ("/api/camera_proxy/camera.porch" if inputs else "")
    assert (home.state().state, box.commands) == ("awaiting_approval", [])
    tap(hass, details["actions"][button])

    assert (await visit).ending.reason == reason
    await home.until(lambda: len(sent) == 2)
    assert sent[1].data == {"message": "clear_notification", "data": {"tag": details["tag"]}}


async def test_an_old_or_foreign_button_approves_no_later_visit(home, hass, new_box, phone):
    device_id, sent = phone
    await new_box()
    await home.automate("ask_my_phone", phone=device_id)
    ticket = await home.expect()
    visit = home.visit(ticket)
    approve, decline = (await home.until(lambda: sent))[0].data["data"]["actions"]
    tap(hass, decline)
    await visit

    visit = home.visit(ticket)
    await home.until(lambda: len(home.fired("approaching")) == 2)
    for button in (approve, {"action": "OPEN_GARAGE"}, {"action": None}):
        tap(hass, button)
    await hass.async_block_till_done()

    assert home.state().state == "awaiting_approval"
    visit.cancel()


async def test_with_every_optional_input_empty_the_result_is_a_notification(home, new_box):
    await new_box()
    await home.automate("notify")
    await home.deliver(name="Tea")

    (message,) = home.notifications
    assert message.startswith("Tea: The drone was verified")


async def test_the_phone_gets_only_the_chosen_topics_with_a_snapshot(home, new_box, phone):
    device_id, sent = phone
    await new_box()
    await home.automate("notify", phone=device_id, camera="camera.porch", topics=["attack"])
    await home.deliver()
    home.air.scene = "impostor"
    await home.deliver()

    (alert,) = sent
    assert alert.data["title"] == "Front door: Did not match"
    assert alert.data["data"]["image"] == "/api/camera_proxy/camera.porch"
    assert alert.data["data"]["push"] == {"interruption-level": "time-sensitive"}


async def test_without_a_camera_the_phone_gets_the_picture_of_the_sound(home, new_box, phone):
    device_id, sent = phone
    await new_box()
    await home.automate("notify", phone=device_id)
    home.air.scene = "impostor"
    await home.deliver()

    assert sent[0].data["data"]["image"] == "/api/image_proxy/image.front_door_last_attempt"


async def test_another_airframe_warns_but_delivers(home, new_box, phone):
    device_id, sent = phone
    await new_box()
    await home.automate("notify", phone=device_id, topics=["attack"])
    home.air.testimony = {"airframe": report.Testimony.DISAGREES}
    finished = await home.deliver()
    home.air.testimony = {}
    later = await home.deliver()

    assert (finished["result"], finished["airframe"]) == ("delivered", "disagrees")
    assert later["airframe"] is None
    (alert,), (warning,) = sent, home.notifications
    assert "another airframe" in warning
    assert alert.data["message"].endswith(warning)


@pytest.mark.parametrize("path", sorted(Path("blueprints").iterdir()), ids=lambda path: path.stem)
async def test_a_blueprint_is_imported_by_its_link(
    home, hass, hass_ws_client, aioclient_mock, path
):
    text = await hass.async_add_executor_job(path.read_text)
    aioclient_mock.get(f"https://raw.githubusercontent.com/owner/h2auth/main/{path}", text=text)
    client = await hass_ws_client()
    url = f"https://github.com/owner/h2auth/blob/main/{path}"
    await client.send_json_auto_id({"type": "blueprint/import", "url": url})
    imported = (await client.receive_json())["result"]
    saving = {"domain": "automation", "path": f"owner/{path.name}", "yaml": imported["raw_data"]}
    await client.send_json_auto_id({"type": "blueprint/save", **saving})

    assert imported["validation_errors"] is None
    assert (await client.receive_json())["success"]
