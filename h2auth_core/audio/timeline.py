"""Puts the chunks of a live stream on one sample clock, and ties that clock to the present.

A chunk's *lag* is its arrival time minus its place in the stream. In a live stream the least lag is
steady. It falls during the burst of old audio with which many cameras open, and it drifts without
end if the stream misstates its rate. The least lag also tells which sample is arriving *now*, so
that a capture never begins with audio that was merely held up.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Under the 20 ms of one lost packet. Smaller steps are jitter, and following them would splice.
_JITTER_S = 0.015
# A timestamp this far from what the time passed allows belongs to a clock that was reset.
_RESET_S = 1.0
_HISTORY_S = 2.0
# Longer than the 0.33 s between the bursts of an AAC stream.
_RECENT_S = 0.5
_STEADY_S = 0.1
# Any stream looks steady for a moment, as it catches up after a hiccup.
_HELD_S = 0.2


@dataclass(frozen=True)
class _Arrival:
    at_s: float
    lag_s: float


class Timeline:
    """Keeps samples only during a capture. Arrival times are seconds on one monotonic clock."""

    def __init__(self, rate_hz: int) -> None:
        self.rate_hz = rate_hz
        self.live = False
        """Whether the stream has yet kept pace with the clock for a second."""
        self._steady_since_s = math.inf
        self._next = 0
        self._timestamp_origin: int | None = None
        self._arrivals: deque[_Arrival] = deque()
        self._capture: NDArray[np.float32] | None = None
        self._capture_start = 0

    def add(self, samples: NDArray[np.float32], timestamp_s: float | None, now_s: float) -> None:
        """Place a chunk by its timestamp, or after the last one if it has none."""
        start = self._next if timestamp_s is None else self._place(timestamp_s, now_s)
        self._next = start + len(samples)
        self._arrivals.append(_Arrival(now_s, now_s - self._next / self.rate_hz))
        while self._arrivals[0].at_s < now_s - _HISTORY_S:
            self._arrivals.popleft()
        if not self.live:
            self._steady_since_s = min(self._steady_since_s, now_s) if self._steady else math.inf
            self.live = now_s - self._steady_since_s >= _HELD_S
        if self._capture is not None:
            offset = start - self._capture_start
            low, high = max(offset, 0), min(offset + len(samples), len(self._capture))
            if low < high:
                self._capture[low:high] = samples[low - offset : high - offset]

    @property
    def speed(self) -> float | None:
        """Seconds of audio per second of late, if enough has arrived to tell."""
        if self._span_s < 2 * _RECENT_S:
            return None
        return 1 - (self._arrivals[-1].lag_s - self._arrivals[0].lag_s) / self._span_s

    def start_capture(self, duration_s: float, now_s: float) -> None:
        """Keep the samples that are due from now on. Those that never come stay zero."""
        due = round((now_s - min(arrival.lag_s for arrival in self._arrivals)) * self.rate_hz)
        self._capture_start = max(due, self._next)
        self._capture = np.zeros(round(duration_s * self.rate_hz), np.float32)

    def take_capture(self) -> NDArray[np.float32] | None:
        """Hand over the capture once the stream has passed its end."""
        if self._capture is None or self._next < self._capture_start + len(self._capture):
            return None
        capture, self._capture = self._capture, None
        return capture

    def abandon_capture(self) -> NDArray[np.float32]:
        """Hand over the capture as far as it got."""
        assert self._capture is not None
        capture, self._capture = self._capture, None
        return capture

    @property
    def _span_s(self) -> float:
        return self._arrivals[-1].at_s - self._arrivals[0].at_s if self._arrivals else 0.0

    @property
    def _steady(self) -> bool:
        if self._span_s < 2 * _RECENT_S - _HELD_S:
            return False
        split_s = self._arrivals[-1].at_s - _RECENT_S
        before = min(arrival.lag_s for arrival in self._arrivals if arrival.at_s < split_s)
        recent = min(arrival.lag_s for arrival in self._arrivals if arrival.at_s >= split_s)
        return abs(recent - before) < _STEADY_S

    def _place(self, timestamp_s: float, now_s: float) -> int:
        stamped = round(timestamp_s * self.rate_hz)
        if self._timestamp_origin is not None:
            start = stamped - self._timestamp_origin
            step_s = (start - self._next) / self.rate_hz
            if abs(step_s) < _JITTER_S:
                return self._next
            if -_RESET_S < step_s < now_s - self._arrivals[-1].at_s + _RESET_S:
                return start
        self._timestamp_origin = stamped - self._next
        return self._next
