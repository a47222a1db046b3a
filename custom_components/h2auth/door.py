"""Puts the library's door into Home Assistant."""

from dataclasses import asdict

from homeassistant.components import mqtt
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HassJob, HomeAssistant
from homeassistant.exceptions import ConfigEntryError, ConfigEntryNotReady
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.start import async_at_started
from homeassistant.util.signal_type import SignalTypeFormat

from .const import CONF_ASK_FIRST, DOMAIN
from .h2auth_core.audio.microphone import Microphone
from .h2auth_core.errors import StorageError
from .h2auth_core.visit.door import Door
from .h2auth_core.visit.events import Event, Trigger
from .microphone import create_microphone
from .store import DoorStore
from .transport import MqttTransport
from .trigger import async_fire, async_is_heard

type H2AuthConfigEntry = ConfigEntry[Door]

SIGNAL_STATUS = SignalTypeFormat[()]("h2auth_status_{}")


async def async_create_door(hass: HomeAssistant, entry: H2AuthConfigEntry) -> Door:
    """Load an entry's door, and have it run for as long as Home Assistant does."""
    if not await mqtt.async_wait_for_mqtt_client(hass):
        raise ConfigEntryNotReady(translation_domain=DOMAIN, translation_key="mqtt_unavailable")
    device = dr.async_get(hass).async_get_or_create(
        config_entry_id=entry.entry_id,
        identifiers={(DOMAIN, entry.entry_id)},
        name=entry.title,
        manufacturer="H2Auth",
        model="Drone delivery door",
    )
    host = _Host(hass, entry, device.id)
    door = Door(host, MqttTransport(hass, entry), DoorStore(hass, entry.entry_id))
    try:
        await door.load()
    except StorageError as error:
        raise ConfigEntryError(
            translation_domain=DOMAIN,
            translation_key="storage_unreadable",
            translation_placeholders={"cause": str(error)},
        ) from error

    async def start(_hass: HomeAssistant) -> None:
        await door.start()

    # A trigger that fires before Home Assistant has started is lost.
    entry.async_on_unload(async_at_started(hass, start))
    # Shutdown jobs run while MQTT and storage still work.
    entry.async_on_unload(hass.async_add_shutdown_job(HassJob(door.stop)))
    return door


def loaded_doors(hass: HomeAssistant) -> list[Door]:
    """Return the doors that are running."""
    entries: list[H2AuthConfigEntry] = hass.config_entries.async_loaded_entries(DOMAIN)
    return [entry.runtime_data for entry in entries]


class _Host:
    """The library's `Host`."""

    def __init__(self, hass: HomeAssistant, entry: H2AuthConfigEntry, device_id: str) -> None:
        self._hass = hass
        self._entry = entry
        self._device_id = device_id

    @property
    def asks_first(self) -> bool:
        return bool(self._entry.options.get(CONF_ASK_FIRST))

    def microphone(self) -> Microphone:
        return create_microphone(self._hass, self._entry.data)

    def listens(self, trigger: Trigger) -> bool:
        return async_is_heard(self._hass, self._device_id, trigger)

    def fire(self, event: Event) -> None:
        ending = event.ending
        data = asdict(event.visitor) | {
            "outcome": ending and ending.outcome.value,
            "reason": ending and ending.reason.value,
            "decided_by": ending and ending.by.value,
        }
        async_fire(self._hass, self._device_id, event.trigger, data)

    def status_changed(self) -> None:
        async_dispatcher_send(self._hass, SIGNAL_STATUS.format(self._entry.entry_id))
