"""The library's `Transport`, on Home Assistant's own MQTT client."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from homeassistant.components import mqtt
from homeassistant.components.mqtt.models import ReceiveMessage
from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntry, ConfigEntryChange
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.dispatcher import async_dispatcher_connect

_LOGGER = logging.getLogger(__name__)
_QOS = 1


class MqttTransport:
    """Carries frames."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass

    @property
    def connected(self) -> bool:
        """Whether Home Assistant has a connection to its broker."""
        return self._mqtt_loaded and mqtt.is_connected(self._hass)

    @property
    def _mqtt_loaded(self) -> bool:
        return bool(self._hass.config_entries.async_loaded_entries(mqtt.DOMAIN))

    async def subscribe(
        self, topic: str, receive: Callable[[bytes], None], *, retained: bool = False
    ) -> Callable[[], None]:
        """Subscribe without waiting for the broker, since a drone calls until it is answered.

        The subscription is made whenever the MQTT integration is loaded, and undone before that
        unloads. One that it carried over a reload could never be undone, and a stopped door would
        go on answering drones from deliveries that are out of date.
        """
        undo: list[CALLBACK_TYPE] = []

        @callback
        def on_message(message: ReceiveMessage) -> None:
            if retained or not message.retain:
                receive(cast(bytes, message.payload))

        def leave() -> None:
            while undo:
                undo.pop()()

        async def follow_mqtt() -> None:
            if not self._mqtt_loaded:
                leave()
            elif not undo:
                # It refuses from the moment that it is disabled, just ahead of its unloading.
                with suppress(HomeAssistantError):
                    undo.append(
                        await mqtt.async_subscribe(self._hass, topic, on_message, _QOS, None)
                    )

        @callback
        def on_entry_changed(_change: ConfigEntryChange, entry: ConfigEntry) -> None:
            if entry.domain == mqtt.DOMAIN:
                self._hass.async_create_task(follow_mqtt(), eager_start=True)

        def unsubscribe() -> None:
            stop_following()
            leave()

        stop_following = async_dispatcher_connect(
            self._hass, SIGNAL_CONFIG_ENTRY_CHANGED, on_entry_changed
        )
        await follow_mqtt()
        return unsubscribe

    def publish(self, topic: str, payload: bytes) -> None:
        """Send a frame, or lose it while the broker is away, when paho would hoard it."""
        if self.connected:
            self._hass.async_create_background_task(self._publish(topic, payload), "H2Auth sends")

    async def _publish(self, topic: str, payload: bytes) -> None:
        try:
            await mqtt.async_publish(self._hass, topic, payload, _QOS)
        except HomeAssistantError as error:
            _LOGGER.debug("A frame was not sent, and will be repeated: %s", error)
