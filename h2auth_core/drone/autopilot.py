"""A PX4 or ArduPilot multicopter over MAVLink 2: what it last said, and commands that it obeys."""

import asyncio
import itertools
import math
import struct
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from enum import Enum, auto

from .dialect import Message, mavlink, name_of
from .errors import FlightError, UnansweredError, UnsupportedError
from .wire import Wire, open_wire

LINK_LOST_S = 3.0
"""Heartbeats come once a second, so two in a row may go missing."""
RESEND_S = 0.5
"""The specification leaves it open. An answer over a cable takes a few milliseconds."""
ANSWER_S = 2.0
"""Four tries."""

Guard = Callable[[], None]
"""Raises `FlightError` when the agent must not go on."""

_FIRST_HEARTBEAT_S = 10.0
_POLL_S = 0.05
_MAX_READS = 200
_COPTERS = {
    "TRICOPTER",
    "QUADROTOR",
    "HEXAROTOR",
    "OCTOROTOR",
    "DECAROTOR",
    "DODECAROTOR",
    "GENERIC_MULTIROTOR",
}


class Mode(Enum):
    """The two flight modes in which the agent has a say."""

    MISSION = auto()
    GUIDED = auto()
    """Follows our setpoints. PX4 calls it Offboard."""


_MODES = {
    mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA: {Mode.MISSION: (3, 0), Mode.GUIDED: (4, 0)},
    mavlink.MAV_AUTOPILOT_PX4: {Mode.MISSION: (4, 4), Mode.GUIDED: (6, 0)},
}
"""Each autopilot's own numbers for a mode and its sub-mode."""


class Autopilot:
    """The first autopilot that is heard on a wire. We are its onboard computer."""

    def __init__(self, wire: Wire) -> None:
        self.listeners: list[Callable[[Message], None]] = []
        """Each is given every message of the autopilot, as it arrives."""
        self.outages = 0
        """How often the link came back after it was lost."""
        self.now = asyncio.get_running_loop().time
        self._wire = wire
        self._broken: OSError | None = None
        self._codec = mavlink.MAVLink(self, 1, mavlink.MAV_COMP_ID_ONBOARD_COMPUTER)
        self._codec.robust_parsing = True
        self._target: tuple[int, int] | None = None
        self._latest: dict[str, tuple[Message, float]] = {}
        self._results: dict[int, int] = {}
        self._asking_rate = asyncio.Lock()

    @classmethod
    @asynccontextmanager
    async def connect(cls, address: str) -> AsyncIterator["Autopilot"]:
        """Open an address as `open_wire` does, and wait for a heartbeat."""
        wire = await asyncio.to_thread(open_wire, address)
        autopilot, loop = cls(wire), asyncio.get_running_loop()
        loop.add_reader(wire.fileno, autopilot._read)
        beating = loop.create_task(autopilot._beat())
        try:
            if not await autopilot.until(lambda: autopilot.linked, _FIRST_HEARTBEAT_S):
                raise FlightError(f"no heartbeat of PX4 or ArduPilot came from {address}")
            if (kind := name_of("MAV_TYPE", autopilot.latest("HEARTBEAT").type)) not in _COPTERS:
                raise FlightError(f"the aircraft is no multicopter: {kind}")
            yield autopilot
        finally:
            beating.cancel()
            loop.remove_reader(wire.fileno)
            wire.close()

    @property
    def is_px4(self) -> bool:
        """Whether it runs PX4, and not ArduPilot."""
        return bool(self.latest("HEARTBEAT").autopilot == mavlink.MAV_AUTOPILOT_PX4)

    @property
    def linked(self) -> bool:
        """Whether heartbeats arrive."""
        return self.latest("HEARTBEAT", LINK_LOST_S) is not None

    @property
    def armed(self) -> bool:
        """Whether the motors were armed at the last heartbeat."""
        return bool(self.latest("HEARTBEAT").base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)

    @property
    def mode(self) -> Mode | None:
        """The mode at the last heartbeat, or None for any of a pilot or a failsafe."""
        beat = self.latest("HEARTBEAT")
        custom = beat.custom_mode
        numbers = (custom >> 16 & 0xFF, custom >> 24) if self.is_px4 else (custom, 0)
        return next((mode for mode, its in _MODES[beat.autopilot].items() if its == numbers), None)

    def latest(self, kind: str, within_s: float = math.inf) -> Message:
        """Return the last message of a kind, or None if there is none that recent."""
        message, at = self._latest.get(kind, (None, 0.0))
        return message if self.now() - at <= within_s else None

    async def until(
        self, done: Callable[[], object], within_s: float = math.inf, guard: Guard | None = None
    ) -> bool:
        """Wait for a condition, and tell whether it came in time."""
        deadline = self.now() + within_s
        while True:
            if self._broken:
                raise FlightError(f"the line to the flight controller broke: {self._broken}")
            if guard:
                guard()
            if done():
                return True
            if self.now() >= deadline:
                return False
            await asyncio.sleep(_POLL_S)

    async def next(self, kind: str, within_s: float, guard: Guard | None = None) -> Message:
        """Return a message of a kind that arrives from now on, or None."""
        last = self.latest(kind)
        arrived = await self.until(lambda: self.latest(kind) is not last, within_s, guard)
        return self.latest(kind) if arrived else None

    def send(self, kind: str, **fields: object) -> None:
        """Send one message to the autopilot, with no retry."""
        assert self._target
        system, component = self._target
        encode = getattr(self._codec, f"{kind.lower()}_encode")
        self._codec.send(encode(target_system=system, target_component=component, **fields))

    async def ask(
        self, kind: str, answer: str, fits: Callable[[Message], bool], **fields: object
    ) -> Message:
        """Send a message until an answer of the right kind arrives that fits."""
        answers: list[Message] = []

        def collect(message: Message) -> None:
            if message.get_type() == answer and fits(message):
                answers.append(message)

        self.listeners.append(collect)
        try:
            for _ in range(round(ANSWER_S / RESEND_S)):
                self.send(kind, **fields)
                if await self.until(lambda: answers, RESEND_S):
                    return answers[0]
        finally:
            self.listeners.remove(collect)
        raise UnansweredError(f"the flight controller did not answer {kind}")

    def send_command(self, command: int, *parameters: float, confirmation: int = 0) -> None:
        """Send a command once, and do not wait."""
        fields = {f"param{n + 1}": (*parameters, *[0] * 7)[n] for n in range(7)}
        self.send("COMMAND_LONG", command=command, confirmation=confirmation, **fields)

    async def command(
        self,
        command: int,
        *parameters: float,
        within_s: float = ANSWER_S,
        guard: Guard | None = None,
    ) -> None:
        """Send a command until it is accepted. The guard is asked before each sending."""
        name, deadline = name_of("MAV_CMD", command), self.now() + within_s
        pending = (None, mavlink.MAV_RESULT_IN_PROGRESS, mavlink.MAV_RESULT_TEMPORARILY_REJECTED)
        self._results.pop(command, None)
        for confirmation in itertools.count():
            if self._results.get(command) != mavlink.MAV_RESULT_IN_PROGRESS:
                if guard:
                    guard()
                self.send_command(command, *parameters, confirmation=confirmation)
            if await self.until(lambda: self._results.get(command) not in pending, RESEND_S):
                break
            if self.now() >= deadline:
                raise UnansweredError(f"the flight controller did not confirm {name}")
        if (result := self._results[command]) != mavlink.MAV_RESULT_ACCEPTED:
            error = UnsupportedError if result == mavlink.MAV_RESULT_UNSUPPORTED else FlightError
            raise error(f"the flight controller refused {name}: {name_of('MAV_RESULT', result)}")

    async def stream(self, message_id: int, rate_hz: float) -> None:
        """Ask for a message at a rate, which lasts until the autopilot restarts."""
        # One at a time, since an answer does not say which message it is about.
        async with self._asking_rate:
            await self.command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, message_id, 1e6 / rate_hz)

    async def set_mode(self, mode: Mode, guard: Guard) -> None:
        """Change the mode, and return once a heartbeat shows it."""
        numbers = _MODES[self.latest("HEARTBEAT").autopilot][mode]
        custom = mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED
        await self.command(mavlink.MAV_CMD_DO_SET_MODE, custom, *numbers, guard=guard)
        if not await self.until(lambda: self.mode is mode, LINK_LOST_S, guard):
            raise FlightError(f"the flight controller did not enter {mode.name.lower()} mode")

    async def parameter(self, name: str) -> float:
        """Read a parameter."""
        try:
            answer = await self.ask(
                "PARAM_REQUEST_READ",
                "PARAM_VALUE",
                lambda value: value.param_id == name,
                param_id=name.encode(),
                param_index=-1,
            )
        except UnansweredError:
            raise UnansweredError(f"the flight controller did not give its {name}") from None
        # The field is a float. ArduPilot converts an integer to it, and PX4 copies the bytes.
        if self.is_px4 and answer.param_type == mavlink.MAV_PARAM_TYPE_INT32:
            return float(struct.unpack("<i", struct.pack("<f", answer.param_value))[0])
        return float(answer.param_value)

    def write(self, frame: bytes) -> None:
        """Take a frame from pymavlink. One that cannot be sent counts as lost."""
        with suppress(OSError):
            self._wire.write(frame)

    async def _beat(self) -> None:
        while True:
            self._codec.heartbeat_send(
                mavlink.MAV_TYPE_ONBOARD_CONTROLLER,
                mavlink.MAV_AUTOPILOT_INVALID,
                base_mode=0,
                custom_mode=0,
                system_status=mavlink.MAV_STATE_ACTIVE,
            )
            await asyncio.sleep(1)

    def _read(self) -> None:
        # All that has queued up, or a pause of our own would look like a lost link.
        for _ in range(_MAX_READS):
            try:
                data = self._wire.read()
            except BlockingIOError:
                return
            except OSError as error:
                self._broken = error
                asyncio.get_running_loop().remove_reader(self._wire.fileno)
                return
            if not data:
                return
            for message in self._codec.parse_buffer(data) or ():
                self._take(message)

    def _take(self, message: Message) -> None:
        kind, sender = message.get_type(), (message.get_srcSystem(), message.get_srcComponent())
        if kind == "HEARTBEAT" and message.autopilot not in _MODES:
            return
        if kind == "HEARTBEAT" and self._target is None:
            self._target, self._codec.srcSystem = sender, sender[0]
        # A router also passes on the autopilot's answers to the ground station.
        to = getattr(message, "target_system", 0), getattr(message, "target_component", 0)
        ours = to[0] in {0, self._codec.srcSystem} and to[1] in {0, self._codec.srcComponent}
        if sender != self._target or not ours:
            return
        if kind == "HEARTBEAT" and self.latest(kind) and not self.linked:
            self.outages += 1
        if kind == "COMMAND_ACK":
            self._results[message.command] = message.result
        self._latest[kind] = message, self.now()
        for listener in self.listeners:
            listener(message)
