"""The triggers of a door. They fire once for each event, and never from a change of state."""

from dataclasses import dataclass
from typing import Any, cast, override

import probatio
from homeassistant.const import CONF_DEVICE_ID, CONF_OPTIONS, CONF_TARGET
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids
from homeassistant.helpers.trigger import (
    Trigger,
    TriggerActionRunner,
    TriggerConfig,
    TriggerNotTriggeredReporter,
)
from homeassistant.helpers.typing import ConfigType
from homeassistant.util.hass_dict import HassKey

from .const import CONF_ASK_FIRST, DOMAIN, TRIGGER_UNANNOUNCED


@dataclass(frozen=True, eq=False)
class Listener:
    """An automation's trigger."""

    trigger: str
    target: TargetSelection
    run: TriggerActionRunner
    asks: bool
    """Whether visits must wait for this automation's answer."""


# Kept apart from the config entry, since automations attach before it loads and outlive a reload.
_LISTENERS: HassKey[list[Listener]] = HassKey(DOMAIN)


@callback
def async_listeners(hass: HomeAssistant, device_id: str, trigger: str) -> list[Listener]:
    """Return who listens for a trigger of a door, by its device, an entity, area or label."""
    own = {
        entity.entity_id for entity in er.async_entries_for_device(er.async_get(hass), device_id)
    }

    def aims_here(target: TargetSelection) -> bool:
        selected = async_extract_referenced_entity_ids(hass, target)
        entities = selected.referenced | selected.indirectly_referenced
        return device_id in selected.referenced_devices or not own.isdisjoint(entities)

    listeners = hass.data.get(_LISTENERS, [])
    return [each for each in listeners if each.trigger == trigger and aims_here(each.target)]


@callback
def async_fire(hass: HomeAssistant, device_id: str, trigger: str, data: dict[str, Any]) -> None:
    """Run the automations that listen for a trigger of a door."""
    for listener in async_listeners(hass, device_id, trigger):
        listener.run({CONF_DEVICE_ID: device_id, **data}, f"H2Auth {trigger.replace('_', ' ')}")


class DoorTrigger(Trigger):
    """Any trigger of the targeted doors. The key that it was configured under says which."""

    _options_schema = probatio.Schema({})

    @override
    @classmethod
    async def async_validate_config(cls, hass: HomeAssistant, config: ConfigType) -> ConfigType:
        """Require a target."""
        schema = {
            probatio.Required(CONF_TARGET): cv.TARGET_FIELDS,
            probatio.Optional(CONF_OPTIONS): cls._options_schema,
        }
        return cast(ConfigType, probatio.Schema(schema)(config))

    def __init__(self, hass: HomeAssistant, config: TriggerConfig) -> None:
        super().__init__(hass, config)
        self._config = config

    @override
    async def async_attach_runner(
        self,
        run_action: TriggerActionRunner,
        did_not_trigger: TriggerNotTriggeredReporter | None = None,
    ) -> CALLBACK_TYPE:
        """Listen until the returned function is called."""
        config, listeners = self._config, self._hass.data.setdefault(_LISTENERS, [])
        listener = Listener(
            config.key.removeprefix(f"{DOMAIN}."),
            TargetSelection(config.target or {}),
            run_action,
            (config.options or {}).get(CONF_ASK_FIRST, False),
        )
        listeners.append(listener)
        return lambda: listeners.remove(listener)


class ApproachingTrigger(DoorTrigger):
    """Can also make each visit wait for `approve`."""

    _options_schema = probatio.Schema({probatio.Optional(CONF_ASK_FIRST): cv.boolean})


async def async_get_triggers(_hass: HomeAssistant) -> dict[str, type[Trigger]]:
    """Return the triggers by name."""
    return {
        "approaching": ApproachingTrigger,
        "open_box": DoorTrigger,
        "close_box": DoorTrigger,
        "finished": DoorTrigger,
        TRIGGER_UNANNOUNCED: DoorTrigger,
    }
