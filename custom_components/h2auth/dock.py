"""Follows the dock that a door is paired with."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from homeassistant.components import mqtt
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback

from .const import CONF_DOCK_KEYS
from .h2auth_core.errors import DockError, TransportError
from .h2auth_core.protocol.dock import HUB, Describe, DockKeys, DockState, announcement_topic
from .h2auth_core.visit.dock_client import DockClient
from .transport import MqttTransport

_LOGGER = logging.getLogger(__name__)

_BETWEEN_ASKS_S = 0.2
"""Bounds what a flood of forged announcements costs."""
_ASK_AGAIN_S = 60.0


def dock_client(hass: HomeAssistant, settings: Mapping[str, Any]) -> DockClient:
    """Return the client for the dock that a door's settings name."""
    return DockClient(DockKeys.from_text(settings[CONF_DOCK_KEYS], HUB), MqttTransport(hass))


class Dock:
    """An announcement is only a hint to ask. The state comes over the paired channel."""

    def __init__(
        self, hass: HomeAssistant, entry: ConfigEntry, on_change: Callable[[], None]
    ) -> None:
        self.state: DockState | None = None
        """None while the dock does not answer."""
        self._hass = hass
        self._entry = entry
        self._on_change = on_change
        self._client = dock_client(hass, entry.data)
        self._stale = asyncio.Event()
        self._lost = False

    async def async_start(self) -> None:
        """Follow the dock for as long as the entry is loaded."""

        @callback
        def hint(_: object) -> None:
            self._stale.set()

        hass, entry, topic = self._hass, self._entry, announcement_topic(self._client.dock_id)
        entry.async_on_unload(await MqttTransport(hass).subscribe(topic, hint, retained=True))
        entry.async_on_unload(mqtt.async_subscribe_connection_status(hass, hint))
        entry.async_create_background_task(hass, self._follow(), "follow the dock")

    async def async_move_lid(self, *, to_open: bool) -> None:
        """Start the lid."""
        try:
            await self._client.move_lid(to_open=to_open)
        finally:
            self._stale.set()

    async def _follow(self) -> None:
        while True:
            self._stale.clear()
            try:
                self.state = await self._client.request(Describe())
            except DockError, TransportError:
                self.state = None
            if self._lost != (self.state is None):
                self._lost = self.state is None
                _LOGGER.info(
                    "%s %s", self._entry.title, "does not answer" if self._lost else "is back"
                )
            self._on_change()
            await asyncio.sleep(_BETWEEN_ASKS_S)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stale.wait(), _ASK_AGAIN_S if self._lost else None)
