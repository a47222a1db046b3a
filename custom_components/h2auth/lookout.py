"""Listens for drones between visits. Only a door whose owner opted in imports this."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers.event import async_call_later

from .const import ATTR_PROBABILITY, TRIGGER_UNANNOUNCED
from .deliveries import expected
from .h2auth_core.audio.microphone import opened
from .h2auth_core.errors import MicrophoneError, MicrophoneFault
from .h2auth_core.visit.events import Status
from .h2auth_core.witnesses.heard.detector import Presence, hear
from .microphone import create_ear
from .trigger import async_fire

if TYPE_CHECKING:
    from .runtime import DoorRuntime

_LOGGER = logging.getLogger(__name__)

CALLS_WITHIN_S = 30.0
"""While a delivery's window is open, a drone that is heard has this long to call."""
LEAVES_WITHIN_S = 60.0
"""After a visit, a drone that is heard is taken for the one that is leaving."""
SETTLE_S = 1.0
"""A source that serves one listener needs a moment to notice that the last one has left."""
FIRST_RETRY_S = 5.0
LONGEST_RETRY_S = 300.0

_NEEDS_MICROPHONE = {Status.APPROACHING, Status.AWAITING_APPROVAL, Status.VERIFYING}


class Lookout:
    """Judges each second of sound and drops it. Visits and tests take the microphone from it."""

    def __init__(self, runtime: DoorRuntime) -> None:
        self.drone: bool | None = None
        """None while the microphone gives no sound."""
        self._runtime = runtime
        self._presence = Presence()
        self._task: asyncio.Task[None] | None = None
        self._borrowers = 0
        self._failing = False
        self._told = False
        self._excused_until = -math.inf
        self._cancel_alert: CALLBACK_TYPE | None = None
        self._unsubscribe: CALLBACK_TYPE | None = None

    @callback
    def async_start(self) -> None:
        """Listen whenever the door is idle."""
        self._unsubscribe = self._runtime.async_add_listener(self._follow_door)
        self._follow_door()

    async def async_stop(self) -> None:
        """Let go of the microphone for good."""
        if self._unsubscribe:
            self._unsubscribe()
            self._unsubscribe = None
        self._drop_alert()
        await self.give_way()()

    def note_call(self) -> None:
        """Take whatever is heard now, and for a while, for the drone that has called."""
        self._drop_alert()
        self._told = False
        self._excused_until = self._runtime.hass.loop.time() + LEAVES_WITHIN_S

    def give_way(self) -> Callable[[], Awaitable[None]]:
        """Stop listening, since some microphones serve one listener. Returns how to wait."""
        if (task := self._task) and not task.cancelling():
            task.cancel()

        async def freed() -> None:
            if task:
                await asyncio.wait([task])

        return freed

    @asynccontextmanager
    async def async_lend(self) -> AsyncIterator[None]:
        """Keep off the microphone during a test."""
        self._borrowers += 1
        try:
            await self.give_way()()
            yield
        finally:
            self._borrowers -= 1
            self._follow_door()

    @callback
    def _follow_door(self, _ended: object = None) -> None:
        runtime = self._runtime
        busy = self._borrowers or runtime.door.status in _NEEDS_MICROPHONE
        if self._unsubscribe and not busy and (self._task is None or self._task.cancelled()):
            self._task = runtime.entry.async_create_background_task(
                runtime.hass, self._keep_listening(), "listen for drones", eager_start=False
            )
            self._task.add_done_callback(self._follow_door)

    async def _keep_listening(self) -> None:
        title, retry_s = self._runtime.entry.title, FIRST_RETRY_S
        await asyncio.sleep(SETTLE_S)
        while True:
            try:
                await self._listen()
            except MicrophoneError as error:
                if not self._failing:
                    _LOGGER.info("%s cannot listen for drones: %s", title, error)
                    retry_s = FIRST_RETRY_S
                self._failing, self._presence = True, Presence()
                self._show(None)
                # Cameras lock an account after a few wrong passwords.
                if error.fault is MicrophoneFault.INVALID_AUTH:
                    await asyncio.Event().wait()
            await asyncio.sleep(retry_s)
            retry_s = min(2 * retry_s, LONGEST_RETRY_S)

    async def _listen(self) -> None:
        hass, entry = self._runtime.hass, self._runtime.entry
        async with opened(create_ear(hass, entry.data)) as ear:
            while True:
                heard = await ear.listen(1.0, None)
                self._presence.add(await hass.async_add_executor_job(hear, heard.recording))
                if self._failing:
                    _LOGGER.info("%s listens for drones again", entry.title)
                    self._failing = False
                self._show(self._presence.drone)
                self._consider_alert()

    def _show(self, drone: bool | None) -> None:
        if drone != self.drone:
            self.drone = drone
            self._runtime.changed()

    def _consider_alert(self) -> None:
        runtime = self._runtime
        excused = runtime.door.visitor or runtime.hass.loop.time() < self._excused_until
        if not self.drone:
            self._told = False
        elif not (self._told or excused or self._cancel_alert):
            self._told = True
            data = {ATTR_PROBABILITY: round(self._presence.probability, 2)}

            @callback
            def alert(_now: object) -> None:
                self._cancel_alert = None
                async_fire(runtime.hass, runtime.device_id, TRIGGER_UNANNOUNCED, data)

            may_call = any(each.ticket.start <= time.time() for each in expected(runtime.door))
            wait_s = CALLS_WITHIN_S if may_call else 0
            self._cancel_alert = async_call_later(runtime.hass, wait_s, alert)

    def _drop_alert(self) -> None:
        if self._cancel_alert:
            self._cancel_alert()
            self._cancel_alert = None
