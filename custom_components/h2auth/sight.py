"""The camera that must see a visiting drone. Only a door whose owner asked for that imports it."""

import io
from collections.abc import Awaitable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from .cameras import async_picture
from .h2auth_core.checks.verdict import Reason
from .h2auth_core.errors import H2AuthError
from .h2auth_core.witnesses.seen.detector import Sighting, see_drone
from .h2auth_core.witnesses.seen.snapshot import marked, read_picture
from .issues import Issue

if TYPE_CHECKING:
    from .runtime import DoorRuntime


PICTURE_WITHIN_S = 6.0
"""In an attempt. A later picture would not be of the moment that was heard."""
FIRST_PICTURE_WITHIN_S = 15.0
"""Where the camera's stream may first have to start."""


class Sight:
    """A door's `Eye`. It keeps the last snapshot, in memory only."""

    def __init__(self, runtime: DoorRuntime, camera: str) -> None:
        self.picture: tuple[datetime, bytes] | None = None
        self.sighting: Sighting | None = None
        self.fault: str | None = None
        """Why the camera failed its last test or attempt, if it did."""
        self._runtime = runtime
        self._camera = camera
        self._last_digest: int | None = None

    def wake(self) -> None:
        """Have the camera's stream start while the drone is still on its way.

        This first picture also shows up a camera that only repeats an old one.
        """
        self._runtime.entry.async_create_background_task(self._runtime.hass, self._wake(), "wake")

    def look(self) -> Awaitable[Reason | None]:
        """Take a picture now, and object unless it shows a drone."""
        runtime = self._runtime
        return runtime.entry.async_create_background_task(runtime.hass, self._look(), "look")

    async def async_test(self) -> None:
        """Find out, with no drone, whether the camera gives a picture."""
        try:
            await async_sees_drone(self._runtime.hass, self._camera)
        except H2AuthError as error:
            self._set_fault(str(error))
        else:
            self._set_fault(None)

    def _set_fault(self, fault: str | None) -> None:
        self.fault = fault
        if fault:
            self._runtime.issues.set(Issue.CAMERA, cause=fault)
        else:
            self._runtime.issues.clear(Issue.CAMERA)

    async def _wake(self) -> None:
        with suppress(H2AuthError):
            await self._fresh_picture(FIRST_PICTURE_WITHIN_S)

    async def _fresh_picture(self, within_s: float) -> bytes:
        before = self._last_digest
        content = await async_picture(self._runtime.hass, self._camera, within_s)
        self._last_digest = hash(content)
        # Some integrations answer with their last picture when the camera is out of reach.
        if self._last_digest == before:
            raise H2AuthError("the camera gave the same picture twice")
        return content

    async def _look(self) -> Reason | None:
        runtime = self._runtime
        try:
            content = await self._fresh_picture(PICTURE_WITHIN_S)
            sighting, jpeg = await runtime.hass.async_add_executor_job(_examine, content)
        except H2AuthError as error:
            self._set_fault(str(error))
            self.sighting = self.picture = None
            return Reason.NO_PICTURE
        else:
            self._set_fault(None)
            self.sighting, self.picture = sighting, (dt_util.utcnow(), jpeg)
            return None if sighting.drone else Reason.NOT_SEEN
        finally:
            runtime.changed()


async def async_sees_drone(hass: HomeAssistant, camera: str) -> bool:
    """Tell whether a camera shows a drone now, or raise `H2AuthError`."""
    content = await async_picture(hass, camera, FIRST_PICTURE_WITHIN_S)
    sighting, _ = await hass.async_add_executor_job(_examine, content)
    return sighting.drone


def _examine(content: bytes) -> tuple[Sighting, bytes]:
    picture = read_picture(io.BytesIO(content))
    sighting = see_drone(picture)
    return sighting, marked(picture, sighting)
