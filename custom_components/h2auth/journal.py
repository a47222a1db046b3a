"""What a door shows of its last visit: the result, the scores and a picture. It keeps no sound."""

import io
import logging
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any

from homeassistant.components import persistent_notification
from homeassistant.const import ATTR_DEVICE_ID
from homeassistant.util import dt as dt_util

from .const import ATTR_DISTANCE, ATTR_MESSAGE, DOMAIN, EVENT_VISIT_FINISHED
from .h2auth_core.checks.report import WITNESSES, Testimony
from .h2auth_core.checks.verdict import Verdict
from .h2auth_core.picture import draw
from .h2auth_core.visit.events import Event, Purpose, Trigger, Visitor
from .h2auth_core.visit.judging import Attempt, margins
from .results import describe
from .words import say

if TYPE_CHECKING:
    from .runtime import DoorRuntime

_LOGGER = logging.getLogger(__name__)


class Journal:
    """Follows a door's events."""

    def __init__(self, runtime: DoorRuntime) -> None:
        self.last_visit: dict[str, Any] | None = None
        self.verdict: Verdict | None = None
        """Of the last attempt."""
        self.picture: tuple[datetime, bytes] | None = None
        self.on_event: Callable[[str, dict[str, Any]], None] | None = None
        self._runtime = runtime
        self._hass = runtime.hass
        self._judged: Visitor | None = None
        self._testimony: dict[str, str | None] = {}

    def describe(self, event: Event) -> dict[str, Any]:
        """Return an event's data, with what this visit measured and what its drone testified."""
        verdict = self.verdict if self._judged == event.visitor else None
        distance_m = verdict.checks["beacon"].score if verdict else None
        data = describe(self._hass, event)
        data[ATTR_DISTANCE] = distance_m and round(distance_m, 2)
        data |= self._testimony if verdict else dict.fromkeys(WITNESSES)
        if data["airframe"] == Testimony.DISAGREES and ATTR_MESSAGE in data:
            data[ATTR_MESSAGE] += f" {say(self._hass, 'common.other_airframe')}"
        return data

    def note(self, event: Event) -> None:
        """Record the start or the end of a drone's visit."""
        purpose, finished = event.visitor.purpose, event.trigger is Trigger.FINISHED
        if purpose is Purpose.BOX_TEST or not (finished or event.trigger is Trigger.APPROACHING):
            return
        data = self.describe(event)
        if purpose is Purpose.DELIVERY and self.on_event:
            self.on_event(data["result"] if finished else event.trigger.value, data)
        if finished:
            self.last_visit = data
            self._hass.bus.async_fire(
                EVENT_VISIT_FINISHED, {ATTR_DEVICE_ID: self._runtime.device_id, **data}
            )
            self._runtime.changed()
            if data["airframe"] == Testimony.DISAGREES:
                _LOGGER.warning("Visit %s: the key is another airframe's", event.visitor.visit_id)
                self.notify("other_airframe", say(self._hass, "common.other_airframe"))
            if purpose is Purpose.REHEARSAL:
                self._report_rehearsal(event, data)

    def note_attempt(self, attempt: Attempt) -> None:
        """Take an attempt's scores, and draw it now, so that its sound can be dropped."""
        self.verdict, self._judged = attempt.verdict, self._runtime.door.visitor
        told = {name: getattr(attempt.report, name) for name in WITNESSES}
        self._testimony = {name: word and word.value for name, word in told.items()}
        self._runtime.entry.async_create_background_task(self._hass, self._draw(attempt), "draw")

    def notify(self, topic: str, message: str) -> None:
        """Show the owner a report, in place of the last one on that topic."""
        entry = self._runtime.entry
        title = say(self._hass, f"common.{topic}_title", door=entry.title)
        persistent_notification.async_create(
            self._hass, message, title, f"{DOMAIN}_{topic}_{entry.entry_id}"
        )

    async def _draw(self, attempt: Attempt) -> None:
        jpeg = await self._hass.async_add_executor_job(_jpeg, attempt)
        self.picture = dt_util.utcnow(), jpeg
        self._runtime.changed()

    def _report_rehearsal(self, event: Event, data: dict[str, Any]) -> None:
        found = margins(self.verdict) if self.verdict and self._judged == event.visitor else {}

        def finding(check: str) -> str:
            if check not in found:
                return say(self._hass, "common.check_not_assessed")
            key = "check_passed" if found[check] >= 0 else "check_failed"
            return say(self._hass, f"common.{key}", margin=f"{abs(found[check]):.1f}")

        report = say(
            self._hass,
            "common.rehearsal_report",
            match=finding("match"),
            loudspeaker=finding("liveness"),
            title=data["title"],
            message=data[ATTR_MESSAGE],
        )
        self.notify("rehearsal", report)


def _jpeg(attempt: Attempt) -> bytes:
    # A PNG is no smaller, and takes longer to write than the verdict took.
    draw(attempt.examination).save(file := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return file.getvalue()
