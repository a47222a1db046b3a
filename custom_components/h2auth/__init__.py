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

from .blueprint_setup import async_install_blueprints, async_remove_blueprints
from .const import DOMAIN

if TYPE_CHECKING:
    from .runtime import H2AuthConfigEntry

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
PLATFORMS = [
    Platform.BINARY_SENSOR,
    Platform.BUTTON,
    Platform.CALENDAR,
    Platform.COVER,
    Platform.EVENT,
    Platform.IMAGE,
    Platform.SENSOR,
    Platform.SWITCH,
]


async def async_setup(hass: HomeAssistant, _config: ConfigType) -> bool:
    """Register the actions, the WebSocket commands and the download."""
    for name in ("services", "websocket", "recordings"):
        module = await async_import_module(hass, f"{__package__}.{name}")
        module.async_register(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: H2AuthConfigEntry) -> bool:
    """Set up one door."""
    from .runtime import DoorRuntime  # Loaded by now, for the actions.

    await async_install_blueprints(hass)
    entry.runtime_data = DoorRuntime(hass, entry)
    await entry.runtime_data.async_load()
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    entry.runtime_data.async_run()
    return True


async def async_unload_entry(hass: HomeAssistant, entry: H2AuthConfigEntry) -> bool:
    """Stop a door."""
    await entry.runtime_data.async_stop()
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: H2AuthConfigEntry) -> None:
    """Delete a door's keys and recordings, and with the last door the unused blueprints."""
    runtime = await async_import_module(hass, f"{__package__}.runtime")
    await runtime.async_erase(hass, entry)
    if all(other is entry for other in hass.config_entries.async_entries(DOMAIN)):
        await async_remove_blueprints(hass)
