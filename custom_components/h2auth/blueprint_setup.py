"""Installs the shipped blueprints, since HACS does not."""

from contextlib import suppress
from pathlib import Path

from homeassistant.components.automation.config import AUTOMATION_BLUEPRINT_SCHEMA
from homeassistant.components.automation.helpers import async_get_blueprints
from homeassistant.components.blueprint.errors import FileAlreadyExists
from homeassistant.components.blueprint.models import Blueprint
from homeassistant.core import HomeAssistant
from homeassistant.util.yaml import load_yaml_dict

from .const import DOMAIN


async def async_install_blueprints(hass: HomeAssistant) -> None:
    """Add each blueprint that is missing. One that exists may hold the owner's edits."""
    for name, blueprint in (await hass.async_add_executor_job(_load)).items():
        with suppress(FileAlreadyExists):
            await async_get_blueprints(hass).async_add_blueprint(blueprint, f"{DOMAIN}/{name}")


def _load() -> dict[str, Blueprint]:
    return {
        path.name: Blueprint(load_yaml_dict(path), schema=AUTOMATION_BLUEPRINT_SCHEMA)
        for path in Path(__file__).with_name("blueprints").glob("*.yaml")
    }
