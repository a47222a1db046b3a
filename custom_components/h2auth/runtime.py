"""One running door: the library's `Door`, and the `Host` that Home Assistant is to it."""

from contextlib import AbstractAsyncContextManager, nullcontext
from types import ModuleType
from typing import TYPE_CHECKING

from homeassistant.components import mqtt
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.exceptions import ConfigEntryError, ConfigEntryNotReady
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.service import async_get_device_and_config_entry
from homeassistant.helpers.start import async_at_started

from .backup import async_hold_if_restored
from .const import (
    CONF_ASK_FIRST,
    CONF_DOCK_KEYS,
    CONF_KEEP_RECORDINGS,
    CONF_LISTEN,
    CONF_MUST_SEE,
    DOMAIN,
)
from .dock import Dock
from .h2auth_core.errors import StorageError
from .h2auth_core.visit.door import Door
from .h2auth_core.visit.ear import Ear
from .h2auth_core.visit.events import Event, Purpose, Status, Trigger
from .h2auth_core.visit.judging import Attempt
from .h2auth_core.visit.self_test import Hearing, try_microphone
from .health import Health
from .issues import Issue, Issues
from .journal import Journal
from .microphone import create_ear
from .recordings import Recordings
from .store import DoorStore
from .transport import MqttTransport
from .trigger import async_fire, async_listeners

if TYPE_CHECKING:
    from .lookout import Lookout
    from .sight import Sight

type H2AuthConfigEntry = ConfigEntry[DoorRuntime]


class DoorRuntime:
    """All that belongs to a config entry."""

    def __init__(self, hass: HomeAssistant, entry: H2AuthConfigEntry) -> None:
        self.hass = hass
        self.entry = entry
        self.device_id = (
            dr.async_get(hass)
            .async_get_or_create(
                config_entry_id=entry.entry_id,
                identifiers={(DOMAIN, entry.entry_id)},
                name=entry.title,
                manufacturer="H2Auth",
                model="Dock" if CONF_DOCK_KEYS in entry.data else "Drone delivery door",
            )
            .id
        )
        self.transport = MqttTransport(hass)
        self.issues = Issues(hass, entry)
        self.door = Door(self, self.transport, DoorStore(hass, entry.entry_id))
        self.health = Health(self)
        self.dock = Dock(hass, entry, self.changed) if CONF_DOCK_KEYS in entry.data else None
        self.journal = Journal(self)
        self.recordings = Recordings(hass, entry.entry_id)
        self.lookout: Lookout | None = None
        self.eye: Sight | None = None
        self._listeners: list[CALLBACK_TYPE] = []

    async def async_load(self) -> None:
        """Read the stored deliveries, or say why the door cannot run."""
        if self.entry.options.get(CONF_LISTEN):
            self.lookout = (await self._async_import("lookout")).Lookout(self)
        if camera := self.entry.options.get(CONF_MUST_SEE):
            self.eye = (await self._async_import("sight")).Sight(self, camera)
        else:
            self.issues.clear(Issue.CAMERA)
        try:
            await self.door.load()
            await async_hold_if_restored(self)
        except StorageError as error:
            self.issues.set(Issue.STORAGE, cause=str(error))
            raise ConfigEntryError(
                translation_domain=DOMAIN,
                translation_key="storage_unreadable",
                translation_placeholders={"cause": str(error)},
            ) from error
        self.issues.clear(Issue.STORAGE)
        # A close that is owed does not wait for MQTT, since the box may not need that.
        if not self.door.visitor and not await mqtt.async_wait_for_mqtt_client(self.hass):
            raise ConfigEntryNotReady(translation_domain=DOMAIN, translation_key="mqtt_unavailable")

    @callback
    def async_run(self) -> None:
        """Have the door run for as long as Home Assistant does."""
        # A trigger that fires before Home Assistant has started is lost.
        self.entry.async_on_unload(async_at_started(self.hass, self._async_start))
        # Shutdown jobs run while MQTT and storage still work.
        self.entry.async_on_unload(self.hass.async_add_shutdown_job(HassJob(self.async_stop)))

    async def async_stop(self) -> None:
        """Break off any visit or test, and let go of the microphone."""
        if self.lookout:
            await self.lookout.async_stop()
        await self.health.async_stop()
        await self.door.stop()
        await self.recordings.async_settle()

    @callback
    def async_add_listener(self, listener: CALLBACK_TYPE) -> CALLBACK_TYPE:
        """Call a listener after each change, until the returned function is called."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    @property
    def asks_first(self) -> bool:
        """Whether the door's settings or an automation want each visit approved."""
        asking = async_listeners(self.hass, self.device_id, Trigger.APPROACHING)
        return bool(self.entry.options.get(CONF_ASK_FIRST)) or any(each.asks for each in asking)

    def ear(self) -> Ear:
        """Return the ear for a visit, which takes the microphone away from all others."""
        waits = [user.give_way() for user in (self.health, self.lookout) if user]

        async def freed() -> None:
            for wait in waits:
                await wait()

        return create_ear(self.hass, self.entry.data, after=freed)

    def microphone_free(self) -> AbstractAsyncContextManager[None]:
        """Return a context in which the door does not listen for drones."""
        return self.lookout.async_lend() if self.lookout else nullcontext()

    async def async_try_microphone(self, ear: Ear) -> Hearing:
        """Test the door's microphone."""
        async with self.microphone_free():
            return await try_microphone(ear)

    async def hears(self) -> bool:
        """Tell whether the microphone works."""
        return await self.health.async_hears()

    def listens(self, trigger: Trigger) -> bool:
        """Tell whether an automation would receive a trigger."""
        return bool(async_listeners(self.hass, self.device_id, trigger))

    def fire(self, event: Event) -> None:
        """Note an event, and pass it to the automations. Tests reach them only to move the box."""
        self.journal.note(event)
        if self.lookout and event.visitor.delivery_id:
            self.lookout.note_call()
        if event.trigger is Trigger.APPROACHING and self.eye:
            self.eye.wake()
        if event.trigger is Trigger.FINISHED:
            self.health.note_ending(event)
        moves_box = event.trigger in {Trigger.OPEN_BOX, Trigger.CLOSE_BOX}
        if moves_box or event.visitor.purpose is Purpose.DELIVERY:
            async_fire(self.hass, self.device_id, event.trigger, self.journal.describe(event))

    def attempted(self, attempt: Attempt) -> None:
        """Show an attempt, and keep its sound only if the owner opted in."""
        self.health.note_heard()
        self.journal.note_attempt(attempt)
        if self.entry.options.get(CONF_KEEP_RECORDINGS):
            self.recordings.keep(attempt)

    def changed(self) -> None:
        """Bring the repairs and the entities up to date."""
        if self.door.status is Status.NOT_CLOSED:
            self.issues.set(Issue.BOX_NOT_CLOSED)
        elif self.door.status is Status.IDLE:
            self.issues.clear(Issue.BOX_NOT_CLOSED)
        if faults := self.door.carrier_faults:
            self.issues.set(Issue.CARRIER, cause=faults[0])
        else:
            self.issues.clear(Issue.CARRIER)
        for listener in list(self._listeners):
            listener()

    async def _async_import(self, name: str) -> ModuleType:
        return await async_import_module(self.hass, f"{__package__}.{name}")

    async def _async_start(self, _hass: HomeAssistant) -> None:
        self.health.async_start()
        if self.dock:
            await self.dock.async_start()
        if self.lookout:
            self.lookout.async_start()
        await self.door.start()


def loaded_doors(hass: HomeAssistant) -> list[Door]:
    """Return the doors that are running."""
    entries: list[H2AuthConfigEntry] = hass.config_entries.async_loaded_entries(DOMAIN)
    return [entry.runtime_data.door for entry in entries]


def runtime_of_device(hass: HomeAssistant, device_id: str) -> DoorRuntime:
    """Return a running door, or raise the error that an action should."""
    entry: H2AuthConfigEntry = async_get_device_and_config_entry(hass, DOMAIN, device_id)[1]
    return entry.runtime_data


async def async_erase(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Delete everything that a removed door has stored or raised."""
    await DoorStore(hass, entry.entry_id).remove()
    await Recordings(hass, entry.entry_id).async_delete()
    for issue in Issue:
        Issues(hass, entry).clear(issue)
