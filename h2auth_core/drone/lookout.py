"""Follows the ground track through every flight, while the agent does other things."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ..witnesses.ground_track import PICTURES_HZ, Finding, GroundTrack, Lens
from .autopilot import ANSWER_S, Autopilot
from .camera import Camera
from .errors import FlightError, UnansweredError
from .poses import Poses

_LOGGER = logging.getLogger(__name__)

DEFAULT_DELAY_S = 0.05
"""About that of a USB camera at 30 pictures a second."""
NO_PICTURE_S = 10.0


class Lookout:
    """A camera, beside an autopilot's idea of where it is."""

    def __init__(
        self,
        autopilot: Autopilot,
        camera: Camera,
        lens: Lens,
        *,
        delay_s: float = DEFAULT_DELAY_S,
        gimbal: bool = False,
    ) -> None:
        """`delay_s` is how old a picture is on arrival. A `gimbal` must turn with the nose."""
        self._autopilot = autopilot
        self._camera = camera
        self._lens = lens
        self._delay_s = delay_s
        self._poses = Poses(autopilot, gimbal=gimbal)
        self._track = GroundTrack(lens)
        self._size_px: tuple[int, int] | None = None
        self._complain_at = autopilot.now() + NO_PICTURE_S

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """Look for as long as the block lasts."""
        task = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    def finding(self, since_s: float) -> Finding:
        """Return what the camera makes of GPS, from shortly before a time until now."""
        return self._track.finding(self._autopilot.now(), since_s=since_s)

    async def check(self) -> str:
        """Raise unless pictures and poses arrive, and otherwise describe the camera."""
        autopilot = self._autopilot
        if not await autopilot.until(lambda: self._size_px, NO_PICTURE_S):
            raise FlightError(self._blindness)
        if not await autopilot.until(lambda: self._poses.at(autopilot.now() - 0.5), 2 * ANSWER_S):
            raise FlightError("the flight controller gives no steady position and attitude")
        return "pictures of {} by {} pixels".format(*self._size_px or ())

    @property
    def _blindness(self) -> str:
        return f"the camera gives no picture: {self._camera.fault}"

    async def _watch(self) -> None:
        autopilot, asked_after = self._autopilot, None
        while True:
            try:
                # An autopilot that has restarted has forgotten our rates.
                if asked_after != (outages := autopilot.outages):
                    await self._poses.start()
                    asked_after = outages
                await self._look()
            except UnansweredError:
                continue
            except FlightError as error:
                _LOGGER.warning("The ground track is no longer followed: %s", error)
                return
            except Exception:
                _LOGGER.exception("The ground track is no longer followed")
                return

    async def _look(self) -> None:
        autopilot = self._autopilot
        due = autopilot.now() + 1 / PICTURES_HZ
        shot = await asyncio.to_thread(self._camera.newest)
        # Meanwhile the poses from just after the picture come in.
        await asyncio.sleep(0.5 / PICTURES_HZ)
        if shot:
            self._size_px, self._complain_at = shot[0].size, shot[1] + NO_PICTURE_S
        elif autopilot.now() > self._complain_at:
            self._size_px, self._complain_at = None, math.inf
            _LOGGER.warning("%s", self._blindness)
        if not autopilot.armed:
            self._track = GroundTrack(self._lens)
        elif shot and (pose := self._poses.at(shot[1] - self._delay_s)):
            await asyncio.to_thread(self._track.add, shot[0], pose)
        await asyncio.sleep(max(due - autopilot.now(), 0))
