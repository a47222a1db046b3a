from contextlib import contextmanager
from unittest.mock import AsyncMock, Mock, patch

import pytest
from homeassistant.exceptions import HomeAssistantError
from pytest_homeassistant.common import MockConfigEntry

from tests.support.http_audio import http_audio

pytestmark = pytest.mark.usefixtures("socket_enabled")


@contextmanager
def camera_with(**source):
    camera = Mock(stream_options={}, stream_source=AsyncMock(**source))
    with (
        patch(
            "homeassistant.components.camera.get_camera_from_entity_id", return_value=camera
        ) as found,
        patch("custom_components.h2auth.cameras.get_camera_from_entity_id", found),
    ):
        yield found


async def answer(hass, step, *answers):
    for each in answers:
        step = await hass.config_entries.flow.async_configure(step["flow_id"], each)
    return step


async def submit(hass, kind, **answers):
    step = await hass.config_entries.flow.async_init("h2auth", context={"source": "user"})
    return await answer(hass, step, {"next_step_id": kind}, answers)


async def test_without_mqtt_the_flow_says_to_set_that_up(hass):
    step = await hass.config_entries.flow.async_init("h2auth", context={"source": "user"})

    assert step["reason"] == "mqtt_required"


async def test_a_stream_gets_its_password_escaped_once_and_shows_codec_and_level(hass, ready):
    password = "a@b#c/d?e x%0Xy %40"
    with http_audio(login=f"me:{password}", kind="doorbird") as server:
        usable = await submit(
            hass, "stream", url=f" {server.url}\n", username="me", password=password
        )
        step = await answer(hass, usable, {"name": "Porch"})
        again = await submit(hass, "stream", url=server.url)

    # A sine of 0.3 is at -13.5 dBFS, and A-weighting takes 4 dB off 440 Hz.
    assert usable["description_placeholders"].pop("level") in {"-17", "-18"}
    assert usable["description_placeholders"] == {"codec": "G.711 µ-law", "rate": "8"}
    assert step["data"] == {
        "url": server.url,
        "username": "me",
        "password": password,
        "verify_ssl": True,
    }
    assert hass.states.get("sensor.porch_status").state == "idle"
    assert again["reason"] == "already_configured"


async def test_an_esphome_microphone_is_asked_for_its_rate(hass, ready):
    with http_audio(kind="esphome", login="me:a@b") as server:
        usable = await submit(hass, "stream", url=server.url, username="me", password="a@b")

    assert usable["description_placeholders"]["rate"] == "48"
    assert (await answer(hass, usable, {"name": "Garage"}))["data"]["sample_rate"] == 48000


async def test_a_camera_may_sign_its_own_certificate_and_is_kept_by_its_registry_id(
    hass, ready, entity_registry
):
    camera = entity_registry.async_get_or_create("camera", "test", "1")
    with http_audio(tls=True) as server, camera_with(return_value=server.url) as source:
        step = await answer(hass, await submit(hass, "camera", camera=camera.entity_id), {})

    assert (step["title"], step["data"]) == ("Front door", {"camera": camera.id})
    assert source.call_args_list[0].args == (hass, camera.entity_id)


@pytest.mark.parametrize(("platform", "error"), [("reolink", "silent_reolink"), ("tapo", "silent")])
async def test_a_silent_camera_gets_the_fix_for_its_make(
    hass, ready, entity_registry, platform, error
):
    camera = entity_registry.async_get_or_create("camera", platform, "1")
    with http_audio(level=0) as server, camera_with(return_value=server.url):
        step = await submit(hass, "camera", camera=camera.entity_id)

    assert step["errors"] == {"base": error}


@pytest.mark.parametrize(
    "source", [{"return_value": None}, {"side_effect": HomeAssistantError("pw")}]
)
async def test_a_camera_without_a_stream_is_named_as_the_cause(hass, ready, source):
    with camera_with(**source):
        step = await submit(hass, "camera", camera="camera.cloud")

    assert step["errors"] == {"base": "no_source"}
    assert "pw" not in step["description_placeholders"]["cause"]


@pytest.mark.parametrize(
    "url",
    ["", "doorbell.local", "/etc/passwd", "file:///etc/passwd", "rtsp://me:a/b@host", "http://["],
)
async def test_what_is_no_network_stream_is_refused_unopened(hass, ready, url):
    assert (await submit(hass, "stream", url=url))["errors"] == {"base": "invalid_address"}


async def test_a_missing_sound_card_is_reported(hass, ready):
    step = await submit(hass, "sound_card", sound_card="no_such_card")

    assert step["errors"] == {"base": "cannot_connect"}


async def test_reconfiguring_changes_the_microphone_and_keeps_the_deliveries(home, hass):
    ticket = await home.expect()
    with http_audio() as server:
        start = await home.entry.start_reconfigure_flow(hass)
        step = await answer(hass, start, {"next_step_id": "stream"}, {"url": server.url})
    await hass.async_block_till_done()

    assert (step["reason"], home.entry.data) == (
        "reconfigure_successful",
        {"url": server.url, "verify_ssl": True},
    )
    assert list(home.door.deliveries) == [ticket.delivery_id]


async def test_a_changed_password_is_asked_for_until_it_works(hass, ready):
    with http_audio(login="me:new") as server:
        login = {"username": "me", "password": "old"}
        entry = MockConfigEntry(domain="h2auth", data={"url": server.url, **login})
        entry.add_to_hass(hass)
        await hass.config_entries.async_setup(entry.entry_id)
        with patch("custom_components.h2auth.health.try_messaging", return_value=0.01):
            await entry.runtime_data.health.async_test()
        await hass.async_block_till_done()
        (flow,) = hass.config_entries.flow.async_progress()
        assert (await answer(hass, flow, None))["step_id"] == "reauth_confirm"
        assert (await answer(hass, flow, login))["errors"] == {"base": "invalid_auth"}
        step = await answer(hass, flow, login | {"password": "new"})
    await hass.async_block_till_done()

    assert (step["reason"], entry.data["password"]) == ("reauth_successful", "new")


async def test_a_streams_certificate_is_verified_unless_the_owner_says_otherwise(hass, ready):
    with http_audio(tls=True) as server:
        step = await submit(hass, "stream", url=server.url)
        assert step["errors"] == {"base": "cannot_connect"}
        step = await answer(hass, step, {"url": server.url, "verify_ssl": False})

    assert step["step_id"] == "usable"
