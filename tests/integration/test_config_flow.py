from unittest.mock import patch

import pytest
from homeassistant.exceptions import HomeAssistantError

from tests.support.http_audio import http_audio

pytestmark = pytest.mark.usefixtures("socket_enabled")

STREAM_SOURCE = "homeassistant.components.camera.async_get_stream_source"


async def submit(hass, kind, **answers):
    flow = hass.config_entries.flow
    step = await flow.async_init("h2auth", context={"source": "user"})
    await flow.async_configure(step["flow_id"], {"next_step_id": kind})
    return await flow.async_configure(step["flow_id"], {"name": "Porch", **answers})


async def test_without_mqtt_the_flow_says_to_set_that_up(hass):
    step = await hass.config_entries.flow.async_init("h2auth", context={"source": "user"})

    assert step["reason"] == "mqtt_required"


async def test_a_stream_gets_its_password_escaped_exactly_once(hass, ready):
    password = "a@b#c/d?e x%0Xy %40"
    with http_audio(login=f"me:{password}") as server:
        step = await submit(
            hass, "stream", url=f" {server.url}\n", username="me", password=password
        )
        again = await submit(hass, "stream", url=server.url)

    assert step["data"] == {"url": server.url, "username": "me", "password": password}
    assert hass.states.get("sensor.porch_status").state == "idle"
    assert again["reason"] == "already_configured"


async def test_a_camera_is_kept_by_its_registry_id(hass, ready, entity_registry):
    camera = entity_registry.async_get_or_create("camera", "test", "1")
    with http_audio() as server, patch(STREAM_SOURCE, return_value=server.url) as source:
        step = await submit(hass, "camera", camera=camera.entity_id)

    assert step["data"] == {"camera": camera.id}
    source.assert_awaited_once_with(hass, camera.entity_id)


@pytest.mark.parametrize(
    "source", [{"return_value": None}, {"side_effect": HomeAssistantError("pw")}]
)
async def test_a_camera_without_a_stream_is_named_as_the_cause(hass, ready, source):
    with patch(STREAM_SOURCE, **source):
        step = await submit(hass, "camera", camera="camera.cloud")

    assert step["errors"] == {"base": "no_source"}
    assert "pw" not in step["description_placeholders"]["cause"]


@pytest.mark.parametrize(
    "url",
    ["", "doorbell.local", "/etc/passwd", "file:///etc/passwd", "rtsp://me:a/b@host", "http://["],
)
async def test_what_is_no_network_stream_is_refused_unopened(hass, ready, url):
    assert (await submit(hass, "stream", url=url))["errors"] == {"url": "invalid_url"}


async def test_a_refused_password_can_be_corrected(hass, ready):
    with http_audio(login="me:right") as server:
        answers = {"name": "Porch", "url": server.url, "username": "me"}
        step = await submit(hass, "stream", **answers, password="wrong")
        assert step["errors"] == {"base": "invalid_auth"}
        step = await hass.config_entries.flow.async_configure(
            step["flow_id"], answers | {"password": "right"}
        )

    assert step["type"] == "create_entry"
