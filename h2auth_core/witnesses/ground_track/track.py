"""The witness: takes a flight's pictures one by one, and says whether to believe GPS."""

import math
from dataclasses import astuple, dataclass

from PIL import Image

from ...checks.report import Testimony
from .comparison import Offset, likeliest_offset
from .geometry import Lens, Pose, describe
from .odometry import Step, View, measure

PICTURES_HZ = 2
"""The rate that the figures were measured at."""
WINDOW_S = 30.0
SIGNIFICANCE = 5.0
"""Chosen on the first flight line of the corpus."""
GROSS_M = 5.0
"""An offset of this size, at twice that significance, stands for the rest of the flight."""
RECENT_S = 10.0
MIN_SEEN_SHARE = 0.7
"""Agreeing takes a camera that followed the ground for this much of the recent time."""

_MAX_STEPS = round(WINDOW_S * PICTURES_HZ)


@dataclass(frozen=True)
class Finding:
    """What the camera makes of GPS."""

    testimony: Testimony
    offset: Offset | None = None
    """Present when it disagrees."""

    def __str__(self) -> str:
        if self.offset:
            moved = describe(self.offset.north_m, self.offset.east_m)
            return f"GPS has moved {moved} against the ground"
        if self.testimony is Testimony.AGREES:
            return "the camera agrees with GPS"
        return "cannot tell, since the camera did not follow the ground"


class GroundTrack:
    """One flight. One thread may add to it while another asks for its finding."""

    def __init__(self, lens: Lens) -> None:
        self._lens = lens
        self._view: View | None = None
        self._steps: list[Step] = []
        self._seen_s: list[tuple[float, float]] = []
        """From when to when the camera followed the ground."""
        self._doubt: tuple[Offset, float] | None = None
        """The last offset that was found, and until when it stands."""

    def add(self, picture: Image.Image, pose: Pose) -> Step | None:
        """Take the next picture, and return the step from the last one, if that could be seen."""
        known = all(map(math.isfinite, astuple(pose)))
        before, self._view = self._view, View.of(picture, pose, self._lens) if known else None
        if not (before and self._view and before.pose.time_s < pose.time_s):
            return None
        if step := measure(before, self._view):
            self.add_step(step)
        return step

    def add_step(self, step: Step) -> None:
        """Take a step that was measured elsewhere."""
        start_s, now_s = step.start.time_s, step.end.time_s
        if self._seen_s and self._seen_s[-1][1] == start_s:
            self._seen_s[-1] = self._seen_s[-1][0], now_s
        else:
            self._seen_s.append((start_s, now_s))
        kept = [each for each in self._steps if each.end.time_s > now_s - WINDOW_S]
        self._steps = [*kept, step][-_MAX_STEPS:]
        if self._doubt and self._doubt[1] == math.inf:
            return
        offset = likeliest_offset(self._steps)
        if offset.significance >= SIGNIFICANCE:
            gross = offset.length_m >= GROSS_M and offset.significance >= 2 * SIGNIFICANCE
            self._doubt = offset, math.inf if gross else now_s

    def finding(
        self, now_s: float, *, since_s: float = -math.inf, recent_s: float = RECENT_S
    ) -> Finding:
        """Disagree if it did at any time since `since_s`. Each look goes back `WINDOW_S`."""
        if (doubt := self._doubt) and doubt[1] >= since_s:
            return Finding(Testimony.DISAGREES, doubt[0])
        seen_s = sum(max(end - max(start, now_s - recent_s), 0) for start, end in self._seen_s)
        seen = seen_s > MIN_SEEN_SHARE * recent_s
        return Finding(Testimony.AGREES if seen else Testimony.CANNOT_TELL)
