"""Tests what a visit needs ahead of each delivery, and never idly."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from homeassistant.components import mqtt
from homeassistant.const import CONF_URL
from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers.event import async_call_later

from .h2auth_core.errors import MicrophoneError, MicrophoneFault, TransportError
from .h2auth_core.protocol.delivery import Delivery
from .h2auth_core.protocol.endings import Ending, VisitReason
from .h2auth_core.protocol.roles import Role
from .h2auth_core.visit.events import Event
from .h2auth_core.visit.self_test import TRUSTED_FOR_S, Hearing, try_messaging
from .issues import Issue
from .microphone import create_ear
from .words import advice_for

if TYPE_CHECKING:
    from .runtime import DoorRuntime

LEAD_S = 30 * 60
"""How long before a window the door is tested, which leaves time to mend it."""
SETTLE_S = 10.0
"""The least wait before a test: after a start, cameras and the broker need a moment."""
FIRST_RETRY_S = 60.0
LONGEST_RETRY_S = 15 * 60

_DEAD_MICROPHONE = Ending.because(VisitReason.MICROPHONE_FAULT, Role.HOME)
_WATCHED = (Issue.MICROPHONE, Issue.MESSAGING, Issue.CAMERA, Issue.NO_AUTOMATION)


class Health:
    """What is known of a door's microphone and broker."""

    def __init__(self, runtime: DoorRuntime) -> None:
        self.microphone_works: bool | None = None
        self.microphone_fault: MicrophoneFault | None = None
        self.microphone_advice: str | None = None
        self.hearing: Hearing | None = None
        self.round_trip_s: float | None = None
        self._runtime = runtime
        self._echo_failed = False
        self._listened_at = -math.inf
        self._tested_for: set[str] = set()
        self._retry_s = FIRST_RETRY_S
        self._retry_at = math.inf
        self._timer: tuple[float, CALLBACK_TYPE] | None = None
        self._test: asyncio.Task[None] | None = None
        self._listening: asyncio.Task[Hearing] | None = None
        self._subscriptions: list[CALLBACK_TYPE] = []

    @property
    def messaging_works(self) -> bool:
        """Whether the broker is connected, and passed the last test message on."""
        return self._runtime.transport.connected and not self._echo_failed

    @callback
    def async_start(self) -> None:
        """Plan the tests."""
        self._subscriptions = [
            self._runtime.async_add_listener(self._plan),
            mqtt.async_subscribe_connection_status(self._runtime.hass, self._connection_changed),
        ]
        self._runtime.changed()

    async def async_stop(self) -> None:
        """Stop testing."""
        while self._subscriptions:
            self._subscriptions.pop()()
        self._set_timer(math.inf)
        if self._test:
            self._test.cancel()
            await asyncio.wait([self._test])

    async def async_test(self) -> None:
        """Test everything now, or wait for the test that is running."""
        await asyncio.wait([self._start_test(listen=True)])

    async def async_hears(self) -> bool:
        """Tell a drone whether the microphone works, and test it if that is not known of late."""
        if time.time() > self._listened_at + TRUSTED_FOR_S:
            await self.async_test()
        return self.microphone_works is not False

    def give_way(self) -> Callable[[], Awaitable[None]]:
        """Free the microphone for a visit, since some serve one listener. Returns how to wait."""
        if listening := self._listening:
            listening.cancel()

        async def freed() -> None:
            if listening:
                await asyncio.wait([listening])

        return freed

    def note_heard(self) -> None:
        """Take a visit's recording as proof that the microphone works."""
        self._set_microphone(None)

    def note_ending(self, event: Event) -> None:
        """Find out what is wrong with a microphone that failed a visit."""
        if event.ending == _DEAD_MICROPHONE:
            self.microphone_works = False
            self._start_test(listen=True)

    @callback
    def _connection_changed(self, connected: bool) -> None:
        if connected:
            self._echo_failed = False
            self._runtime.issues.clear(Issue.MESSAGING)
        self._retry_at = min(self._retry_at, time.time() + FIRST_RETRY_S)
        self._runtime.changed()

    def _expected(self, within_s: float = math.inf) -> list[Delivery]:
        now = time.time()
        return [
            delivery
            for delivery in self._runtime.door.deliveries.values()
            if delivery.is_expected(now) and delivery.ticket.start <= now + within_s
        ]

    @callback
    def _plan(self) -> None:
        door, due = self._runtime.door, [math.inf]
        if door.enabled and not door.visitor and not self._test:
            untested = (each for each in self._expected() if each.id not in self._tested_for)
            due += [delivery.ticket.start - LEAD_S for delivery in untested]
            if self._expected(LEAD_S):
                due.append(self._retry_at)
        self._set_timer(min(due))

    def _set_timer(self, unix_s: float) -> None:
        if self._timer and self._timer[0] != unix_s:
            self._timer[1]()
            self._timer = None
        if self._timer is None and unix_s < math.inf:
            wait_s = max(unix_s - time.time(), SETTLE_S)
            self._timer = unix_s, async_call_later(self._runtime.hass, wait_s, self._due)

    @callback
    def _due(self, _now: object) -> None:
        self._timer = None
        if soon := {delivery.id for delivery in self._expected(LEAD_S)}:
            # A microphone that has passed for these deliveries is left in peace.
            self._start_test(listen=not (self.microphone_works and soon <= self._tested_for))
        else:
            self._plan()

    def _start_test(self, *, listen: bool) -> asyncio.Task[None]:
        if self._test is None:
            self._test = self._runtime.entry.async_create_background_task(
                self._runtime.hass, self._async_run_test(listen=listen), "test", eager_start=False
            )
        return self._test

    async def _async_run_test(self, *, listen: bool) -> None:
        runtime, soon = self._runtime, self._expected(LEAD_S)
        try:
            await self._async_test_messaging()
            if not runtime.door.visitor:
                # Side by side, since a drone that asks before take-off waits only 25 s.
                async with asyncio.TaskGroup() as tests:
                    if listen:
                        tests.create_task(self._async_test_microphone())
                    if runtime.eye and (listen or runtime.eye.fault):
                        tests.create_task(runtime.eye.async_test())
        finally:
            self._test = None
        if runtime.door.moves_box or all(delivery.ticket.rehearsal for delivery in soon):
            runtime.issues.clear(Issue.NO_AUTOMATION)
        else:
            runtime.issues.set(Issue.NO_AUTOMATION)

        self._tested_for = {delivery.id for delivery in soon}
        if any(map(runtime.issues.has, _WATCHED)):
            self._retry_at = time.time() + self._retry_s
            self._retry_s = min(2 * self._retry_s, LONGEST_RETRY_S)
        else:
            self._retry_at, self._retry_s = math.inf, FIRST_RETRY_S
        runtime.changed()

    async def _async_test_messaging(self) -> None:
        try:
            self.round_trip_s = await try_messaging(self._runtime.transport)
        except TransportError:
            self.round_trip_s = None
            self._runtime.issues.set(Issue.MESSAGING)
        else:
            self._runtime.issues.clear(Issue.MESSAGING)
        self._echo_failed = self.round_trip_s is None

    async def _async_test_microphone(self) -> None:
        microphone = create_ear(self._runtime.hass, self._runtime.entry.data)
        self._listening = listening = asyncio.create_task(
            self._runtime.async_try_microphone(microphone)
        )
        try:
            await asyncio.gather(listening, return_exceptions=True)
        finally:
            self._listening = None
        if not listening.cancelled():
            try:
                self.hearing = listening.result()
            except MicrophoneError as error:
                self._set_microphone(error)
            else:
                self._set_microphone(None)

    def _set_microphone(self, error: MicrophoneError | None) -> None:
        hass, entry, issues = self._runtime.hass, self._runtime.entry, self._runtime.issues
        self.microphone_works, self._listened_at = error is None, time.time()
        if error is None:
            self.microphone_fault = self.microphone_advice = None
            issues.clear(Issue.MICROPHONE)
            return
        self.hearing, self.microphone_fault = None, error.fault
        self.microphone_advice = advice_for(hass, entry.data, error)
        issues.set(Issue.MICROPHONE, advice=self.microphone_advice)
        if error.fault is MicrophoneFault.INVALID_AUTH and CONF_URL in entry.data:
            entry.async_start_reauth(hass)
