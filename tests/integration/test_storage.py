"""A door's files on a real disk: damaged, restored from a backup, or left by a killed process."""

import subprocess
import sys
from pathlib import Path

import pytest
from homeassistant.config_entries import ConfigEntryState

from custom_components.h2auth.backup import async_post_backup, async_pre_backup


@pytest.fixture
def hass_storage():
    """Take the place of the plugin's storage, which is only in memory."""
    return {}


def files_of(home):
    folder = Path(home.hass.config.path(".storage"))
    return {path: path.read_bytes() for path in folder.glob(f"h2auth.{home.entry.entry_id}*")}


def put_back(files):
    for path, content in files.items():
        path.write_bytes(content)


async def restart(home, files):
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    put_back(files)
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.hass.async_block_till_done()


async def back_up(home):
    await async_pre_backup(home.hass)
    files = files_of(home)
    await async_post_backup(home.hass)
    return files


DAMAGE = {
    "cut short": lambda whole: whole[:200],
    "empty": lambda whole: b"",
    "zeros": lambda whole: bytes(len(whole)),
    "an empty map": lambda whole: b"{}",
    "a list": lambda whole: b"[1]",
    "no envelope": lambda whole: b'{"enabled": true}',
    "no data": lambda whole: b'{"version": 1, "data": null}',
    "an unknown older version": lambda whole: whole.replace(b'"version": 1', b'"version": 0'),
    "a changed ticket": lambda whole: whole.replace(b"H2AUTH1-A", b"H2AUTH1-AB"),
}


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_file_keeps_the_door_shut_until_a_whole_one_is_back(home, hass, damage):
    ticket = await home.expect()
    ((path, whole),) = files_of(home).items()
    await restart(home, {path: (damaged := DAMAGE[damage](whole))})
    await hass.config_entries.async_reload(home.entry.entry_id)

    assert home.entry.state is ConfigEntryState.SETUP_ERROR
    assert list(home.repairs) == ["storage"]
    assert list(files_of(home).values()) == [damaged]

    await restart(home, {path: whole})
    assert (list(home.door.deliveries), home.repairs) == ([ticket.delivery_id], {})


async def test_a_restored_backup_does_not_arm_a_used_delivery_again(home, hass, new_box):
    box, ticket = await new_box(), await home.expect()
    backup = await back_up(home)
    assert (await home.visit(ticket)).released
    await home.until(lambda: home.door.status == "idle")
    await restart(home, backup)
    await restart(home, {})

    assert (await home.visit(ticket)).ending.reason == "switched_off"
    assert (box.commands, list(home.repairs)) == (["unlock", "lock"], ["restored"])

    await home.door.switch(enabled=True)
    await restart(home, {})
    assert (home.door.enabled, home.repairs) == (True, {})


async def test_making_a_backup_or_restoring_one_that_expects_nothing_changes_nothing(home, hass):
    await restart(home, await back_up(home))
    await home.expect()
    await async_pre_backup(hass)
    await restart(home, {})
    await async_post_backup(hass)
    await restart(home, {})

    assert (home.door.enabled, home.repairs, len(files_of(home))) == (True, {}, 1)


async def test_a_later_backup_does_not_hide_a_restore_from_a_door_that_was_not_running(home, hass):
    await home.expect()
    backup = await back_up(home)
    await hass.config_entries.async_unload(home.entry.entry_id)
    put_back(backup)
    await back_up(home)
    await restart(home, {})

    assert not home.door.enabled


def test_the_deliveries_survive_being_killed_at_any_moment(tmp_path):
    subprocess.run([sys.executable, "-m", "tests.support.killing", "home", tmp_path], check=True)
