"""Notices that a backup was restored, which forgets every use and cancellation since it was made.

While Home Assistant makes a backup, a marker lies beside each door's deliveries. So a marker that
is found at any other time came out of a backup.
"""

import time
from typing import TYPE_CHECKING

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store
from homeassistant.util.hass_dict import HassKey

from .const import DOMAIN
from .issues import Issue

if TYPE_CHECKING:
    from .runtime import DoorRuntime

_MARKED: HassKey[set[str]] = HassKey(f"{DOMAIN}.backup")
"""The doors whose marker belongs to the backup that is being made."""


def marker(hass: HomeAssistant, entry_id: str) -> Store[dict[str, bool]]:
    """Return a door's marker."""
    return Store(hass, 1, f"{DOMAIN}.{entry_id}.backup")


async def async_pre_backup(hass: HomeAssistant) -> None:
    """Mark each door, unless an earlier restore has yet to be noticed."""
    for entry in hass.config_entries.async_entries(DOMAIN):
        if not await (store := marker(hass, entry.entry_id)).async_load():
            hass.data.setdefault(_MARKED, set()).add(entry.entry_id)
            await store.async_save({"in_backup": True})


async def async_post_backup(hass: HomeAssistant) -> None:
    """Take the markers away again."""
    for entry_id in list(marked := hass.data.get(_MARKED, set())):
        await marker(hass, entry_id).async_remove()
        marked.discard(entry_id)


async def async_hold_if_restored(runtime: DoorRuntime) -> None:
    """Switch a restored door off, until its owner has looked at what it expects."""
    hass, door, entry_id = runtime.hass, runtime.door, runtime.entry.entry_id
    store = marker(hass, entry_id)
    if entry_id not in hass.data.get(_MARKED, ()) and await store.async_load():
        if any(delivery.is_expected(time.time()) for delivery in door.deliveries.values()):
            await door.switch(enabled=False)
            runtime.issues.set(Issue.RESTORED)
        await store.async_remove()

    def clear_once_on() -> None:
        if door.enabled:
            runtime.issues.clear(Issue.RESTORED)

    runtime.async_add_listener(clear_once_on)
