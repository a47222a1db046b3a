"""The lid of a dock."""

from typing import Any, override

from homeassistant.components.cover import CoverEntity, CoverEntityDescription
from homeassistant.components.cover.const import CoverDeviceClass, CoverEntityFeature
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .dock import Dock
from .entity import DoorEntity
from .errors import translated_errors
from .h2auth_core.protocol.dock import LidState
from .runtime import DoorRuntime, H2AuthConfigEntry

PARALLEL_UPDATES = 1

_LID = CoverEntityDescription(key="lid", device_class=CoverDeviceClass.DOOR)


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the lid, if the door is a dock."""
    if dock := entry.runtime_data.dock:
        async_add_entities([LidCover(entry.runtime_data, dock)])


class LidCover(DoorEntity, CoverEntity):
    """The box to choose in the blueprint. It is unavailable while the dock does not answer."""

    _attr_supported_features = CoverEntityFeature.OPEN | CoverEntityFeature.CLOSE

    def __init__(self, runtime: DoorRuntime, dock: Dock) -> None:
        super().__init__(runtime, _LID)
        self._dock = dock

    @override
    async def async_open_cover(self, **kwargs: Any) -> None:
        """Open the lid."""
        with translated_errors():
            await self._dock.async_move_lid(to_open=True)

    @override
    async def async_close_cover(self, **kwargs: Any) -> None:
        """Close the lid."""
        with translated_errors():
            await self._dock.async_move_lid(to_open=False)

    @callback
    @override
    def _show(self) -> None:
        state = self._dock.state
        lid = state.lid if state else None
        self._attr_available = state is not None
        self._attr_assumed_state = state is not None and not state.sensed
        self._attr_is_closed = lid is LidState.CLOSED
        self._attr_is_opening = lid is LidState.OPENING
        self._attr_is_closing = lid is LidState.CLOSING
