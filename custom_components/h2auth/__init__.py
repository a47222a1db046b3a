"""H2Auth lets a doorbell verify a delivery drone by the sound of its rotors.

Home Assistant imports this package for an automation's triggers without waiting for the manifest's
requirements, which are missing after each update of its container. An import error then would
disable the automation that closes the box. So neither this module nor `trigger` imports the
library until Home Assistant sets the integration up.
"""

from typing import TYPE_CHECKING

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.typing import ConfigType

from .blueprint_setup import async_install_blueprints
from .const import DOMAIN

if TYPE_CHECKING:
    from .door import H2AuthConfigEntry

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
PLATFORMS = [Platform.SENSOR]


async def async_setup(hass: HomeAssistant, _config: ConfigType) -> bool:
    """Register the actions and commands, and offer the blueprints."""
    for name in ("services", "websocket"):
        module = await async_import_module(hass, f"{__package__}.{name}")
        module.async_register(hass)
    await async_install_blueprints(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: H2AuthConfigEntry) -> bool:
    """Set up one door."""
    from .door import async_create_door  # Loaded by now, for the actions.

    entry.runtime_data = await async_create_door(hass, entry)
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: H2AuthConfigEntry) -> bool:
    """Stop a door."""
    await entry.runtime_data.stop()
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: H2AuthConfigEntry) -> None:
    """Delete a door's deliveries, and with them its keys."""
    store = await async_import_module(hass, f"{__package__}.store")
    await store.DoorStore(hass, entry.entry_id).remove()
