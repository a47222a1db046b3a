"""A door whose camera must see the drone."""

import asyncio
import io

import numpy as np
import pytest
from homeassistant.components.camera import Camera
from homeassistant.components.camera.const import DATA_COMPONENT
from homeassistant.components.image import async_get_image
from homeassistant.exceptions import HomeAssistantError
from PIL import Image
from pytest_homeassistant.common import MockConfigEntry, async_mock_service

from custom_components.h2auth import cameras, sight
from custom_components.h2auth.h2auth_core.simulator.pictures import view

SNAPSHOT = "image.front_door_last_snapshot"


class Porch(Camera):
    _attr_name = _attr_unique_id = "porch"
    content = None
    frozen = False
    taken = 0

    def show(self, thing):
        view(thing).save(file := io.BytesIO(), "JPEG")
        self.content = file.getvalue()

    async def async_camera_image(self, width=None, height=None):
        if isinstance(self.content, Exception):
            raise self.content
        if self.content == "never":
            await asyncio.Event().wait()
        self.taken += not self.frozen
        # No two live pictures are the same to the byte.
        return self.content and self.content + bytes(self.taken)


@pytest.fixture
async def porch(home, hass):
    await hass.data[DATA_COMPONENT].async_add_entities([camera := Porch()])
    camera.show(None)
    return camera


@pytest.fixture
async def box(home, hass, porch, new_box):
    await home.options("witnesses", {"must_see": porch.entity_id})
    await hass.async_block_till_done()
    return await new_box()


async def test_a_drone_that_is_heard_and_seen_delivers_and_is_boxed(
    home, hass, porch, box, entity_registry
):
    porch.show("drone")
    entity_registry.async_update_entity(porch.entity_id, new_entity_id="camera.renamed")
    await hass.async_block_till_done()

    assert (await home.deliver())["result"] == "delivered"
    assert home.state(SNAPSHOT).attributes["drone"] is True
    snapshot = Image.open(io.BytesIO((await async_get_image(hass, SNAPSHOT)).content))
    red, green, _ = np.asarray(snapshot, int).transpose(2, 0, 1)
    assert (green - red > 130).sum() > 200


async def test_a_loudspeaker_is_refused_and_the_phone_gets_the_snapshot(
    home, hass, porch, box, device_registry
):
    (app := MockConfigEntry(domain="mobile_app")).add_to_hass(hass)
    phone = device_registry.async_get_or_create(
        config_entry_id=app.entry_id, identifiers={("mobile_app", "1")}, name="Phone"
    )
    sent = async_mock_service(hass, "notify", "mobile_app_phone")
    await home.automate("notify", phone=phone.id)
    porch.show("loudspeaker")
    finished = await home.deliver()

    assert (finished["result"], finished["reason"]) == ("could_not_see", "not_seen")
    assert (home.drone.ending.reason, box.commands) == ("not_seen", [])
    assert sent[0].data["data"]["image"] == f"/api/image_proxy/{SNAPSHOT}"


async def test_seeing_a_drone_does_not_make_up_for_the_sound(home, porch, box):
    porch.show("drone")
    home.air.scene = "impostor"

    assert ((await home.deliver())["reason"], box.commands) == ("no_match", [])


@pytest.mark.parametrize("content", [None, b"<html>", "never", OSError("rtsp://me:secret@porch")])
async def test_without_a_picture_the_box_stays_shut(home, porch, box, content, monkeypatch, caplog):
    monkeypatch.setattr(sight, "PICTURE_WITHIN_S", 0.02)
    porch.content = content

    assert ((await home.deliver())["reason"], box.commands) == ("no_picture", [])
    assert home.state(SNAPSHOT).state == "unavailable"
    assert "secret" not in caplog.text
    assert list(home.repairs) == ["camera"]


async def test_the_doors_test_finds_a_dead_camera_and_sees_it_mended(home, hass, porch, box):
    button = {"entity_id": "button.front_door_test_microphone_and_messaging"}
    porch.content = None
    with pytest.raises(HomeAssistantError, match="The test failed"):
        await hass.services.async_call("button", "press", button, blocking=True)
    assert "**Camera:** Cannot be used: the camera gave no picture" in home.notifications[0]
    assert list(home.repairs) == ["camera"]

    porch.show(None)
    await hass.services.async_call("button", "press", button, blocking=True)
    assert "**Camera:** Gives a picture" in home.notifications[0]
    assert home.repairs == {}


async def test_dropping_a_dead_camera_ends_its_repair(home, hass, porch, box):
    porch.content = None
    await home.entry.runtime_data.health.async_test()
    assert list(home.repairs) == ["camera"]

    await home.options("witnesses", {})
    await hass.async_block_till_done()
    assert home.repairs == {}


async def test_an_old_picture_of_a_drone_opens_nothing(home, porch, box):
    porch.show("drone")
    porch.frozen = True

    assert ((await home.deliver())["reason"], box.commands) == ("no_picture", [])


async def test_a_stream_is_asked_for_its_next_keyframe(home, porch, box, monkeypatch):
    async def keyframe(camera, wait_for_next_keyframe):
        camera.show("drone" if wait_for_next_keyframe else None)
        return await camera.async_camera_image()

    monkeypatch.setattr(Porch, "use_stream_for_stills", property(lambda _: True))
    monkeypatch.setattr(cameras, "async_get_stream_image", keyframe)

    assert (await home.deliver())["result"] == "delivered"


async def test_a_camera_that_gives_nothing_or_always_sees_a_drone_is_not_taken(home, porch):
    porch.show("drone")
    fooled = await home.options("witnesses", {"must_see": porch.entity_id})
    porch.content = None
    blind = await home.options("witnesses", {"must_see": porch.entity_id})

    assert (fooled["errors"], blind["errors"]) == ({"base": "sees_drone"}, {"base": "no_picture"})
    assert "must_see" not in home.entry.options


async def test_the_camera_cannot_be_dropped_during_a_visit_but_afterwards(home, hass, porch, box):
    form = await home.options("witnesses")
    assert list(form["data_schema"].schema)[-1].description == {"suggested_value": "camera.porch"}
    porch.show("drone")
    home.air.may_release.clear()
    visit = home.visit(await home.expect())
    await home.until(lambda: box.commands)
    assert (await home.options("witnesses", {}))["errors"] == {"base": "door_busy"}

    home.air.may_release.set()
    await visit
    await home.until(lambda: home.fired("finished"))
    await home.options("witnesses", {})
    await hass.async_block_till_done()
    assert (home.state(SNAPSHOT), home.entry.runtime_data.eye) == (None, None)
