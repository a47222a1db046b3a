"""Installs the shipped blueprints, since HACS does not, and keeps the unedited ones current."""

import asyncio
import hashlib
from contextlib import suppress
from pathlib import Path

from homeassistant.components.automation.config import AUTOMATION_BLUEPRINT_SCHEMA
from homeassistant.components.automation.helpers import async_get_blueprints
from homeassistant.components.blueprint.errors import BlueprintInUse
from homeassistant.components.blueprint.models import Blueprint
from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store
from homeassistant.util.hass_dict import HassKey
from homeassistant.util.yaml import load_yaml_dict

from .const import DOMAIN

_LOCK: HassKey[asyncio.Lock] = HassKey(f"{DOMAIN}_blueprints")


async def async_install_blueprints(hass: HomeAssistant) -> None:
    """Write each blueprint that is missing, or outdated and still as we wrote it."""
    async with hass.data.setdefault(_LOCK, asyncio.Lock()):
        store = _digest_store(hass)
        written = await store.async_load() or {}
        installed = await hass.async_add_executor_job(_installed_digests, _folder(hass))
        for name, (blueprint, digest) in (await hass.async_add_executor_job(_shipped)).items():
            if installed.get(name) in {None, written.get(name)} - {digest}:
                await async_get_blueprints(hass).async_add_blueprint(
                    blueprint, f"{DOMAIN}/{name}", allow_override=True
                )
                written[name] = digest
                await store.async_save(written)


async def async_remove_blueprints(hass: HomeAssistant) -> None:
    """Delete our blueprints, except those that the owner has edited or still uses."""
    store, folder = _digest_store(hass), _folder(hass)
    written = await store.async_load() or {}
    installed = await hass.async_add_executor_job(_installed_digests, folder)
    for name, _ in installed.items() & written.items():
        with suppress(BlueprintInUse):
            await async_get_blueprints(hass).async_remove_blueprint(f"{DOMAIN}/{name}")
    with suppress(OSError):
        await hass.async_add_executor_job(folder.rmdir)
    await store.async_remove()


def _digest_store(hass: HomeAssistant) -> Store[dict[str, str]]:
    return Store(hass, 1, f"{DOMAIN}.blueprints")


def _folder(hass: HomeAssistant) -> Path:
    return async_get_blueprints(hass).blueprint_folder / DOMAIN


def _shipped() -> dict[str, tuple[Blueprint, str]]:
    shipped = {}
    for path in Path(__file__).with_name("blueprints").glob("*.yaml"):
        blueprint = Blueprint(load_yaml_dict(path), schema=AUTOMATION_BLUEPRINT_SCHEMA)
        shipped[path.name] = blueprint, _digest(blueprint.yaml().encode())
    return shipped


def _installed_digests(folder: Path) -> dict[str, str]:
    return {path.name: _digest(path.read_bytes()) for path in folder.glob("*.yaml")}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
