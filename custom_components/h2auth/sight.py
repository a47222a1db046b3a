"""The camera that must see a visiting drone. Only a door whose owner asked for that imports it."""

import asyncio
import io
import logging
from collections.abc import Awaitable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from homeassistant.components.camera.helper import (
    async_get_stream_image,
    get_camera_from_entity_id,
)
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from .h2auth_core.checks.verdict import Reason
from .h2auth_core.errors import H2AuthError
from .h2auth_core.witnesses.seen.detector import Sighting, see_drone
from .h2auth_core.witnesses.seen.snapshot import marked, read_picture

if TYPE_CHECKING:
    from .runtime import DoorRuntime

_LOGGER = logging.getLogger(__name__)

PICTURE_WITHIN_S = 6.0
"""In an attempt. A later picture would not be of the moment that was heard."""
FIRST_PICTURE_WITHIN_S = 15.0
"""Where the camera's stream may first have to start."""


class Sight:
    """A door's `Eye`. It keeps the last snapshot, in memory only."""

    def __init__(self, runtime: DoorRuntime, camera: str) -> None:
        self.picture: tuple[datetime, bytes] | None = None
        self.sighting: Sighting | None = None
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

    async def _wake(self) -> None:
        with suppress(H2AuthError):
            await self._fresh_picture(FIRST_PICTURE_WITHIN_S)

    async def _fresh_picture(self, within_s: float) -> bytes:
        before = self._last_digest
        content = await _async_picture(self._runtime.hass, self._camera, within_s)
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
            _LOGGER.warning("%s cannot see the drone: %s", runtime.entry.title, error)
            self.sighting = self.picture = None
            return Reason.NO_PICTURE
        else:
            self.sighting, self.picture = sighting, (dt_util.utcnow(), jpeg)
            return None if sighting.drone else Reason.NOT_SEEN
        finally:
            runtime.changed()


async def async_sees_drone(hass: HomeAssistant, camera: str) -> bool:
    """Tell whether a camera shows a drone now, or raise `H2AuthError`."""
    content = await _async_picture(hass, camera, FIRST_PICTURE_WITHIN_S)
    sighting, _ = await hass.async_add_executor_job(_examine, content)
    return sighting.drone


async def _async_picture(hass: HomeAssistant, entity: str, within_s: float) -> bytes:
    content, cause = None, "the camera gave no picture"
    try:
        entity_id = er.async_validate_entity_id(er.async_get(hass), entity)
        camera = get_camera_from_entity_id(hass, entity_id)
        async with asyncio.timeout(within_s):
            if camera.use_stream_for_stills:
                # A stream's last keyframe may be hours old, and show an earlier drone.
                content = await async_get_stream_image(camera, wait_for_next_keyframe=True)
            else:
                content = await camera.async_camera_image()
    except TimeoutError:
        cause = f"the camera gave no picture within {within_s:.0f} s"
    except Exception as error:  # noqa: BLE001
        # Another integration's error may be of any class, and may quote the camera's password.
        cause = f"the camera is off or missing, or failed with {type(error).__name__}"
    if not content:
        raise H2AuthError(cause)
    return content


def _examine(content: bytes) -> tuple[Sighting, bytes]:
    picture = read_picture(io.BytesIO(content))
    sighting = see_drone(picture)
    return sighting, marked(picture, sighting)
