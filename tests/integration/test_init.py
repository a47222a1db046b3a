import hashlib
import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from homeassistant.config_entries import ConfigEntryState
from homeassistant.helpers import service, trigger
from pytest_homeassistant.common import MockConfigEntry

from custom_components.h2auth.blueprint_setup import async_install_blueprints
from custom_components.h2auth.h2auth_core.checks.verdict import Reason
from custom_components.h2auth.h2auth_core.errors import MicrophoneFault
from custom_components.h2auth.h2auth_core.protocol.delivery import DeliveryState
from custom_components.h2auth.h2auth_core.protocol.endings import VisitReason
from custom_components.h2auth.h2auth_core.visit.events import Status, Trigger
from custom_components.h2auth.issues import Issue
from custom_components.h2auth.results import REASONS, Result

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
    assert list(home.repairs) == ["storage"]
    assert hass_storage[f"h2auth.{home.entry.entry_id}"] is stored


def files_of(hass):
    return sorted(
        path.name
        for path in Path(hass.config.config_dir).rglob("*")
        if "h2auth" in path.as_posix().removeprefix(hass.config.config_dir)
    )


async def test_removing_the_last_door_leaves_no_key_file_or_repair(home, hass, hass_storage):
    await home.options("settings", {"keep_recordings": True})
    await home.listen("open_box")
    home.air.scene = "impostor"
    await home.deliver()
    await home.entry.runtime_data.health.async_test()
    await home.entry.runtime_data.recordings.async_settle()
    set_aside = Path(hass.config.path(".storage", f"h2auth.{home.entry.entry_id}.corrupt.2027"))
    await hass.async_add_executor_job(set_aside.touch)
    assert {"verifier.wav", "open_box.yaml"} <= set(files_of(hass))
    assert home.repairs

    await hass.config_entries.async_remove(home.entry.entry_id)

    assert not any(key.startswith("h2auth") for key in hass_storage)
    assert (files_of(hass), home.repairs) == ([], {})


async def test_a_blueprint_that_is_edited_or_in_use_outlives_the_door(home, hass, new_box):
    await new_box()
    await hass.async_add_executor_job(blueprint_path(hass, "notify").write_text, "edited")
    await hass.config_entries.async_remove(home.entry.entry_id)

    assert files_of(hass) == ["h2auth", "notify.yaml", "open_box.yaml"]


def blueprint_path(hass, name):
    return Path(hass.config.path(f"blueprints/automation/h2auth/{name}.yaml"))


async def test_an_update_replaces_unedited_blueprints_only(home, hass, hass_storage):
    edited, outdated = blueprint_path(hass, "open_box"), blueprint_path(hass, "notify")
    shipped = await hass.async_add_executor_job(outdated.read_text)
    for path in (edited, outdated):
        await hass.async_add_executor_job(path.write_text, "older")
    hass_storage["h2auth.blueprints"]["data"]["notify.yaml"] = hashlib.sha256(b"older").hexdigest()
    with patch("homeassistant.config.load_yaml_config_file", return_value={}):
        await async_install_blueprints(hass)

    assert await hass.async_add_executor_job(edited.read_text) == "older"
    assert await hass.async_add_executor_job(outdated.read_text) == shipped


def test_the_triggers_load_before_the_requirements_are_installed():
    missing = "import sys; sys.modules.update(cbor2=None); "
    command = [sys.executable, "-c", missing + "import custom_components.h2auth.trigger"]

    assert subprocess.run(command, check=False).returncode == 0


async def test_every_action_and_trigger_has_a_form_words_and_an_icon(home, hass):
    actions = (await service.async_get_all_descriptions(hass))["h2auth"]
    triggers = {
        name.removeprefix("h2auth."): description
        for name, description in (await trigger.async_get_all_descriptions(hass)).items()
        if name.startswith("h2auth.")
    }

    assert set(triggers) == {*Trigger, "unannounced_drone"}
    for kind, described in (("services", actions), ("triggers", triggers)):
        assert set(described) == set(TEXTS[kind]) == set(ICONS[kind])
        for name, description in described.items():
            assert set(description["fields"]) == set(TEXTS[kind][name].get("fields", ()))


def test_every_status_and_microphone_fault_has_words():
    assert set(TEXTS["entity"]["sensor"]["status"]["state"]) == set(Status)
    assert set(TEXTS["config"]["error"]) >= set(MicrophoneFault)


def test_every_reason_has_one_result_and_advice():
    sorted_reasons = " ".join(REASONS.values()).split()

    assert len(sorted_reasons) == len(set(sorted_reasons))
    assert {*Reason, *VisitReason} - set(sorted_reasons) == {Reason.VERIFIED}
    assert {f"reason_{reason}" for reason in sorted_reasons} <= set(TEXTS["common"])
    assert set(TEXTS["entity"]["sensor"]["last_result"]["state"]) == set(Result)


def test_every_repair_and_delivery_state_has_words():
    assert set(TEXTS["issues"]) == set(Issue)
    assert {f"delivery_{state}" for state in DeliveryState} <= set(TEXTS["common"])


async def test_every_entity_has_a_translated_name(home, entity_registry):
    entities = entity_registry.entities.get_entries_for_config_entry_id(home.entry.entry_id)

    assert {(each.domain, each.translation_key) for each in entities} == {
        (platform, key) for platform, keys in TEXTS["entity"].items() for key in keys
    } - {
        ("cover", "lid"),
        ("sensor", "beacon_score"),
        ("binary_sensor", "drone_heard"),
        ("image", "last_snapshot"),
    }
