"""The gripper and the winch."""

import asyncio
import math
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from ..errors import H2AuthError
from .autopilot import ANSWER_S, RESEND_S, Autopilot, Guard
from .dialect import Message, mavlink
from .errors import FlightError, SetbackError, UnansweredError
from .mission import Hold

DEFAULT_DELAY_S = 3.0
"""A parcel falls 7 m in 1.2 s. The rest is for a slow servo, or a hook to let go."""
GRIPPER_S = 6.0
"""PX4 confirms only once its gripper's own timer has run."""
STEP_M = 0.5
"""The most line that one command moves, and so the most that runs out when the link is lost."""
DEFAULT_SPEED_M_S = 0.35
"""ArduPilot's default gain of 1 winds such steps at just under 0.5 m/s. The rest is spare."""
LENGTH_TOLERANCE_M = 0.1
SLACK_SHARE = 0.5
"""A line that bears less than this share of its load on the way down has no parcel on it."""

_INSTANCE = 1
_STATUS_HZ = 10
_STATUS_STALE_S = 1.0
_LAST_STEP_S = 3.0
"""ArduPilot slows the winch as it nears its length."""
_MAX_UNANSWERED = 3


class Cargo(Protocol):
    """What lets go of the parcel. Its failures are `FlightError`."""

    @property
    def hand_over_s(self) -> float:
        """The longest that `release` and `clear_line` take together."""

    async def prepare(self) -> None:
        """Raise if it is known not to work. Moves nothing."""

    async def release(self, hold: Hold) -> None:
        """Put the parcel in the box."""

    async def clear_line(self, hold: Hold) -> None:
        """Return once nothing of the drone is in the box."""

    async def secure(self) -> None:
        """Stop whatever still moves, and raise unless the aircraft may fly on."""


class Gripper:
    """Opens, and counts the box as clear after a delay. Nothing senses the parcel."""

    def __init__(self, autopilot: Autopilot, *, delay_s: float = DEFAULT_DELAY_S) -> None:
        self.hand_over_s = GRIPPER_S + _not_negative(delay_s)
        self._autopilot = autopilot
        self._delay_s = delay_s

    async def prepare(self) -> None:
        """Return at once, since a gripper can be tested only by moving it."""

    async def release(self, hold: Hold) -> None:
        """Open the gripper."""
        try:
            await self._autopilot.command(
                mavlink.MAV_CMD_DO_GRIPPER,
                _INSTANCE,
                mavlink.GRIPPER_ACTION_RELEASE,
                within_s=GRIPPER_S,
                guard=hold.guard_position,
            )
        except UnansweredError as error:
            raise UnansweredError(f"{error}, so the gripper may be open") from None

    async def clear_line(self, hold: Hold) -> None:  # noqa: ARG002
        """Wait for the parcel to land, which it does whoever flies the aircraft."""
        await asyncio.sleep(self._delay_s)

    async def secure(self) -> None:
        """Return at once."""


class Winch:
    """Lowers the parcel on a hook that lets go when it lands, or on a gripper. ArduPilot only."""

    def __init__(
        self,
        autopilot: Autopilot,
        length_m: float,
        *,
        speed_m_s: float = DEFAULT_SPEED_M_S,
        delay_s: float = DEFAULT_DELAY_S,
        gripper: Gripper | None = None,
    ) -> None:
        """`speed_m_s` is the least that the winch manages. It sets the lease, not the speed."""
        if autopilot.is_px4:
            raise FlightError("PX4 has no driver for a winch: use a gripper")
        if not (STEP_M <= length_m < math.inf and speed_m_s > 0):
            raise H2AuthError(f"a winch needs a speed, and at least {STEP_M} m of line")
        self._one_way_s = length_m / speed_m_s + _LAST_STEP_S
        self._delay_s = _not_negative(delay_s)
        self.hand_over_s = 2 * self._one_way_s + delay_s + (GRIPPER_S if gripper else 0)
        self._autopilot = autopilot
        self._length_m = length_m
        self._gripper = gripper
        self._stowed_m = math.nan
        self._load_kg = math.nan
        self._line_out = False

    async def prepare(self) -> None:
        """Ask for the winch's status, and take its present length as stowed."""
        await self._autopilot.stream(mavlink.MAVLINK_MSG_ID_WINCH_STATUS, _STATUS_HZ)
        await self._autopilot.next("WINCH_STATUS", ANSWER_S)
        self._stowed_m, self._line_out = self._status().line_length, False

    async def release(self, hold: Hold) -> None:
        """Lower the parcel. If it cannot be set down, bring it back while the lease lasts."""
        try:
            self._load_kg = await self._wind(self._length_m, hold.guard_position, self._one_way_s)
            if self._gripper:
                await self._gripper.release(hold)
            await self._autopilot.until(lambda: False, self._delay_s, hold.guard)
            if self._bears_parcel(self._status().tension):
                raise SetbackError("the line's tension did not fall, so the parcel did not land")
        except SetbackError:
            await self._stow(hold)
            raise

    async def clear_line(self, hold: Hold) -> None:
        """Wind in, until the winch says that it is stowed or the lease ends."""
        if self._bears_parcel(await self._stow(hold)):
            raise SetbackError("the hook did not let go, so the parcel came back up")

    async def secure(self) -> None:
        """Make sure that a winch with its line out has stopped."""
        if self._line_out:
            await self._autopilot.command(*self._stop)
            raise FlightError("the winch is stopped with its line out")

    @property
    def _stop(self) -> tuple[int, int, int]:
        # Rate 0. ArduPilot refuses WINCH_HOLD, and WINCH_RELAXED would drop the parcel.
        return mavlink.MAV_CMD_DO_WINCH, _INSTANCE, mavlink.WINCH_RATE_CONTROL

    def _bears_parcel(self, tension_kg: float) -> bool:
        # False with no sensor, which gives NaN. A gripper may well outweigh its parcel.
        return not self._gripper and tension_kg >= SLACK_SHARE * self._load_kg

    async def _stow(self, hold: Hold) -> float:
        tension_kg = await self._wind(0, hold.guard, math.inf)
        self._line_out = False
        return tension_kg

    def _status(self) -> Message:
        status = self._autopilot.latest("WINCH_STATUS", _STATUS_STALE_S)
        if status is None:
            raise FlightError("the flight controller sends no WINCH_STATUS")
        if not status.status & mavlink.MAV_WINCH_STATUS_HEALTHY:
            raise FlightError("the winch says that it is not healthy")
        if not math.isfinite(status.line_length):
            raise FlightError("the winch does not know its line's length")
        return status

    async def _wind(self, out_m: float, guard: Guard, within_s: float) -> float:
        """Move to a length in short steps, and return the usual tension on the way, or NaN."""
        autopilot, loads_kg, unanswered = self._autopilot, [], 0
        deadline = autopilot.now() + within_s
        with self._stopping():
            while True:
                guard()
                status = self._status()
                if math.isfinite(status.tension):
                    loads_kg.append(status.tension)
                left_m = self._stowed_m + out_m - status.line_length
                at_stop = status.status & mavlink.MAV_WINCH_STATUS_FULLY_RETRACTED
                # A measured length slips a little, so near the top the end stop has the last word.
                if abs(left_m) <= LENGTH_TOLERANCE_M or (
                    not out_m and at_stop and left_m > -STEP_M
                ):
                    break
                if autopilot.now() > deadline:
                    raise SetbackError("the winch is too slow to finish within the lease")
                try:
                    await self._step(max(-STEP_M, min(left_m, STEP_M)))
                    unanswered = 0
                except UnansweredError:
                    if (unanswered := unanswered + 1) == _MAX_UNANSWERED:
                        raise
                await autopilot.next("WINCH_STATUS", _STATUS_STALE_S, guard)
            await autopilot.command(*self._stop)
        return float(statistics.median(loads_kg or [math.nan]))

    async def _step(self, length_m: float) -> None:
        was_out, self._line_out = self._line_out, True
        try:
            # Sent only once: the length is relative, so a repeat would overshoot.
            await self._autopilot.command(
                mavlink.MAV_CMD_DO_WINCH,
                _INSTANCE,
                mavlink.WINCH_RELATIVE_LENGTH_CONTROL,
                length_m,
                within_s=RESEND_S,
            )
        except FlightError as error:
            self._line_out = was_out or isinstance(error, UnansweredError)
            raise

    @contextmanager
    def _stopping(self) -> Iterator[None]:
        """Send a stop on any failure. A cancelled step cannot wait, so `secure` confirms it."""
        try:
            yield
        except BaseException:
            self._autopilot.send_command(*self._stop)
            raise


def _not_negative(delay_s: float) -> float:
    if not delay_s >= 0:
        raise H2AuthError("the delay after a release cannot be negative")
    return delay_s
