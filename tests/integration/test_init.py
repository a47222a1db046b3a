import json
import subprocess
import sys
from pathlib import Path

import pytest
from homeassistant.config_entries import ConfigEntryState
from homeassistant.helpers import service, trigger
from pytest_homeassistant.common import MockConfigEntry

from custom_components.h2auth.blueprint_setup import async_install_blueprints
from custom_components.h2auth.h2auth_core.errors import MicrophoneFault
from custom_components.h2auth.h2auth_core.visit.events import Status, Trigger

INTEGRATION = Path("custom_components/h2auth")
TEXTS = json.loads((INTEGRATION / "translations/en.json").read_text())
ICONS = json.loads((INTEGRATION / "icons.json").read_text())


async def test_set_up_is_retried_until_mqtt_is_there(hass):
    entry = MockConfigEntry(domain="h2auth", data={"url": "rtsp://doorbell"})
    entry.add_to_hass(hass)
    await hass.config_entries.async_setup(entry.entry_id)

    assert entry.state is ConfigEntryState.SETUP_RETRY


@pytest.mark.parametrize("damage", [{"data": {"deliveries": 1}}, {"version": 99}])
async def test_an_unreadable_store_keeps_the_door_shut_and_is_kept(
    home, hass, hass_storage, damage
):
    await home.expect()
    await hass.config_entries.async_unload(home.entry.entry_id)
    stored = hass_storage[f"h2auth.{home.entry.entry_id}"]
    stored.update(damage)
    await hass.config_entries.async_setup(home.entry.entry_id)

    assert home.entry.state is ConfigEntryState.SETUP_ERROR
    assert hass_storage[f"h2auth.{home.entry.entry_id}"] is stored


async def test_removing_a_door_deletes_its_keys(home, hass, hass_storage):
    await home.expect()
    assert any(key.startswith("h2auth") for key in hass_storage)
    await hass.config_entries.async_remove(home.entry.entry_id)

    assert not any(key.startswith("h2auth") for key in hass_storage)


async def test_an_edited_blueprint_is_not_overwritten(home, hass):
    path = Path(hass.config.path("blueprints/automation/h2auth/open_box.yaml"))
    await hass.async_add_executor_job(path.write_text, "edited")
    await async_install_blueprints(hass)

    assert await hass.async_add_executor_job(path.read_text) == "edited"


def test_the_triggers_load_before_the_requirements_are_installed():
    missing = "import sys; sys.modules.update(scipy=None, cbor2=None); "
    command = [sys.executable, "-c", missing + "import custom_components.h2auth.trigger"]

    assert subprocess.run(command, check=False).returncode == 0


async def test_every_action_and_trigger_has_a_form_words_and_an_icon(home, hass):
    actions = (await service.async_get_all_descriptions(hass))["h2auth"]
    triggers = {
        name.removeprefix("h2auth."): description
        for name, description in (await trigger.async_get_all_descriptions(hass)).items()
        if name.startswith("h2auth.")
    }

    assert set(triggers) == set(Trigger)
    for kind, described in (("services", actions), ("triggers", triggers)):
        assert set(described) == set(TEXTS[kind]) == set(ICONS[kind])
        for name, description in described.items():
            assert set(description["fields"]) == set(TEXTS[kind][name]["fields"])


def test_every_status_and_microphone_fault_has_words():
    assert set(TEXTS["entity"]["sensor"]["status"]["state"]) == set(Status)
    assert set(TEXTS["config"]["error"]) >= set(MicrophoneFault)
