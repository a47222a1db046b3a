"""The triggers of a door. They fire once for each event, and never from a change of state."""

from typing import Any, cast, override

import probatio
from homeassistant.const import CONF_DEVICE_ID, CONF_OPTIONS
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.trigger import (
    Trigger,
    TriggerActionRunner,
    TriggerConfig,
    TriggerNotTriggeredReporter,
)
from homeassistant.helpers.typing import ConfigType
from homeassistant.util.hass_dict import HassKey

from .const import DOMAIN

# Kept apart from the config entry, since automations attach before it loads and outlive a reload.
_RUNNERS: HassKey[dict[tuple[str, str], list[TriggerActionRunner]]] = HassKey(DOMAIN)
_SCHEMA = probatio.Schema(
    {probatio.Required(CONF_OPTIONS): {probatio.Required(CONF_DEVICE_ID): cv.string}}
)


@callback
def async_is_heard(hass: HomeAssistant, device_id: str, trigger: str) -> bool:
    """Tell whether any automation listens for a trigger of a door."""
    return bool(_runners(hass, device_id, trigger))


@callback
def async_fire(hass: HomeAssistant, device_id: str, trigger: str, data: dict[str, Any]) -> None:
    """Run the automations that listen for a trigger of a door."""
    for run in list(_runners(hass, device_id, trigger)):
        run({CONF_DEVICE_ID: device_id, **data}, f"H2Auth {trigger.replace('_', ' ')}")


def _runners(hass: HomeAssistant, device_id: str, trigger: str) -> list[TriggerActionRunner]:
    return hass.data.setdefault(_RUNNERS, {}).setdefault((device_id, trigger), [])


class DoorTrigger(Trigger):
    """Any trigger of one door. The key that it was configured under says which."""

    @override
    @classmethod
    async def async_validate_config(cls, hass: HomeAssistant, config: ConfigType) -> ConfigType:
        """Require a door."""
        return cast(ConfigType, _SCHEMA(config))

    def __init__(self, hass: HomeAssistant, config: TriggerConfig) -> None:
        super().__init__(hass, config)
        assert config.options
        trigger = config.key.removeprefix(f"{DOMAIN}.")
        self._runners = _runners(hass, config.options[CONF_DEVICE_ID], trigger)

    @override
    async def async_attach_runner(
        self,
        run_action: TriggerActionRunner,
        did_not_trigger: TriggerNotTriggeredReporter | None = None,
    ) -> CALLBACK_TYPE:
        """Listen until the returned function is called."""
        self._runners.append(run_action)
        return lambda: self._runners.remove(run_action)


async def async_get_triggers(_hass: HomeAssistant) -> dict[str, type[Trigger]]:
    """Return the triggers by name."""
    return dict.fromkeys(("approaching", "open_box", "close_box", "finished"), DoorTrigger)
