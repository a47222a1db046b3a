"""The config entries, deliveries and kept recordings of every release still make doors."""

import json
import shutil
from pathlib import Path

import pytest
from homeassistant.config_entries import ConfigEntryState
from pytest_homeassistant.common import MockConfigEntry

from custom_components.h2auth.diagnostics import async_get_config_entry_diagnostics

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=sorted(FIXTURES.glob("*.*.*/home")), ids=lambda path: path.parent.name)
def entries(request, hass, hass_storage):
    shutil.copytree(request.param, hass.config.path(".storage"), dirs_exist_ok=True)
    hass_storage["h2auth.fixture"] = json.loads((request.param / "h2auth.fixture").read_text())
    stored = json.loads((request.param / "config_entries.json").read_text())
    return [MockConfigEntry(**fields) for fields in stored]


async def test_each_kind_of_door_loads_with_its_settings_and_deliveries(hass, ready, entries):
    for entry in entries:
        entry.add_to_hass(hass)
        await hass.config_entries.async_setup(entry.entry_id)
    told = [await async_get_config_entry_diagnostics(hass, entry) for entry in entries]
    runtime = entries[0].runtime_data

    assert {entry.state for entry in entries} == {ConfigEntryState.LOADED}
    kinds = [each["microphone"]["kind"] for each in told]
    assert kinds == ["camera", "url", "sound_card", "dock_keys"]
    assert all(told[0]["settings"][name] for name in entries[0].options)
    assert {
        each.name: (each.used, each.cancelled) for each in runtime.door.deliveries.values()
    } == {
        **dict.fromkeys(["Tea", "Crème brûlée", "Rehearsal"], (False, False)),
        "Books": (True, False),
        "Shoes": (False, True),
    }
    assert (runtime.door.visitor.name, await runtime.recordings.async_count()) == ("Books", 1)
    for entry in entries:
        await hass.config_entries.async_unload(entry.entry_id)
