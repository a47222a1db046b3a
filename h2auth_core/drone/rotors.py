"""Rotor speeds from the ESCs' telemetry, on the clock of a recording."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..protocol.messages import MAX_ROTORS
from .autopilot import Autopilot
from .dialect import EscStatus, Message, mavlink
from .errors import FlightError

RATE_HZ = 50
"""Asked of the autopilot, and reported. It takes 3.5 kB/s for four rotors."""
MIN_RATE_HZ = 10
MAX_GAP_S = 0.3
"""With fewer readings, or a longer gap, a third of a nudge's swing would be guessed."""

_KEPT = 30 * RATE_HZ
_ARDUPILOT_GROUP = re.compile(r"ESC_TELEMETRY_(\d+)_TO_\d+")


@dataclass(frozen=True, eq=False)
class Trace:
    """The rotors over a stretch of time."""

    turns_hz: NDArray[np.float32]
    """Revolutions per second of each rotor that turned throughout: shape (rotors, readings)."""
    rate_hz: float
    """Of `turns_hz`, which is resampled."""
    measured_hz: float
    """How many readings a second really came."""
    longest_gap_s: float

    @property
    def shortfall(self) -> str | None:
        """Why the readings cannot follow a nudge, if so."""
        if self.measured_hz >= MIN_RATE_HZ and self.longest_gap_s <= MAX_GAP_S:
            return None
        return (
            f"rotor speeds came {self.measured_hz:.0f} times a second with gaps of up to"
            f" {self.longest_gap_s:.1f} s, and need {MIN_RATE_HZ} with none over {MAX_GAP_S} s"
        )


class Rotors:
    """Keeps the last readings, each with the time of its arrival."""

    def __init__(self, autopilot: Autopilot) -> None:
        self._autopilot = autopilot
        self._readings: dict[int, deque[tuple[float, float]]] = defaultdict(
            lambda: deque(maxlen=_KEPT)
        )
        autopilot.listeners.append(self._take)

    async def start(self) -> None:
        """Ask for fast telemetry. ArduPilot sends all its groups of four under the first's id."""
        px4 = self._autopilot.is_px4
        message_id = EscStatus.id if px4 else mavlink.MAVLINK_MSG_ID_ESC_TELEMETRY_1_TO_4
        await self._autopilot.stream(message_id, RATE_HZ)

    def trace(self, start: float, duration_s: float) -> Trace:
        """Return the speeds from a time on the event loop's clock."""
        wanted_s = np.arange(int(duration_s * RATE_HZ) + 1) / RATE_HZ
        rows, counts, gaps_s = [], [], []
        for _, readings in sorted(self._readings.items()):
            at_s, turns_hz = (np.array(readings) - (start, 0)).T
            inside = (at_s >= 0) & (at_s <= duration_s)
            if not inside.any():
                continue
            counts.append(int(inside.sum()))
            gaps_s.append(float(np.diff([0, *at_s[inside], duration_s]).max()))
            if turns_hz[inside].all():
                rows.append(np.interp(wanted_s, at_s, turns_hz))
        if not counts:
            raise FlightError("the flight controller sends no rotor speeds")
        table = np.array(rows[:MAX_ROTORS], np.float32).reshape(-1, len(wanted_s))
        # A stream at just the least rate may have one reading fall outside.
        return Trace(table, RATE_HZ, (min(counts) + 1) / duration_s, max(gaps_s))

    def _take(self, message: Message) -> None:
        if message.get_type() == EscStatus.msgname:
            first = message.index
        elif group := _ARDUPILOT_GROUP.fullmatch(message.get_type()):
            first = int(group[1]) - 1
        else:
            return
        for rotor, rpm in enumerate(message.rpm, first):
            self._readings[rotor].append((self._autopilot.now(), abs(rpm) / 60))
