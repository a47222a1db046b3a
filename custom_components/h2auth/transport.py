"""The library's `Transport`, on Home Assistant's own MQTT client."""

import logging
from collections.abc import Callable
from typing import cast

from homeassistant.components import mqtt
from homeassistant.components.mqtt.models import ReceiveMessage
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError

from .h2auth_core.errors import TransportError

_LOGGER = logging.getLogger(__name__)
_QOS = 1


class MqttTransport:
    """Carries frames."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass

    @property
    def connected(self) -> bool:
        """Whether Home Assistant has a connection to its broker."""
        entries = self._hass.config_entries.async_loaded_entries(mqtt.DOMAIN)
        return bool(entries) and mqtt.is_connected(self._hass)

    async def subscribe(
        self, topic: str, receive: Callable[[bytes], None], *, retained: bool = False
    ) -> Callable[[], None]:
        """Subscribe without waiting for the broker, since a drone calls until it is answered."""

        @callback
        def on_message(message: ReceiveMessage) -> None:
            if retained or not message.retain:
                receive(cast(bytes, message.payload))

        try:
            return await mqtt.async_subscribe(self._hass, topic, on_message, _QOS, encoding=None)
        except HomeAssistantError as error:
            raise TransportError("the MQTT integration is not running") from error

    def publish(self, topic: str, payload: bytes) -> None:
        """Send a frame."""
        self._hass.async_create_background_task(self._publish(topic, payload), "H2Auth publishes")

    async def _publish(self, topic: str, payload: bytes) -> None:
        try:
            await mqtt.async_publish(self._hass, topic, payload, _QOS)
        except HomeAssistantError as error:
            _LOGGER.debug("A frame was not sent, and will be repeated: %s", error)
