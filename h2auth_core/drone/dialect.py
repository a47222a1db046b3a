"""pymavlink's MAVLink 2 messages, and the one of PX4's that it lacks."""

import struct
from collections.abc import Sequence
from typing import Any, ClassVar

from .errors import NEEDS_EXTRA, FlightError

try:
    from pymavlink.dialects.v20 import ardupilotmega
except ImportError:
    raise FlightError(f"a flight controller {NEEDS_EXTRA}") from None

mavlink: Any = ardupilotmega
Message = Any


class EscStatus(mavlink.MAVLink_message):  # type: ignore[misc]
    """ESC_STATUS, laid out as in MAVLink's C library. pymavlink's dialects leave it out."""

    id = 291
    msgname = "ESC_STATUS"
    crc_extra = 10
    unpacker = struct.Struct("<Q4i4f4fB")
    lengths: ClassVar = [1, 4, 4, 4, 1]
    orders: ClassVar = [4, 0, 1, 2, 3]

    def __init__(self, index: int, _time_us: int, rpm: Sequence[int], *_power: object) -> None:
        super().__init__(self.id, self.msgname)
        self.index = index
        self.rpm = rpm


mavlink.mavlink_map.setdefault(EscStatus.id, EscStatus)


def degrees(latitude: int, longitude: int) -> tuple[float, float]:
    """Convert a place from MAVLink's integers."""
    return latitude / 1e7, longitude / 1e7


def name_of(enum: str, value: int) -> str:
    """Return the specification's name for a value, without the name of its enum."""
    entry = mavlink.enums[enum].get(value)
    return str(entry.name).removeprefix(f"{enum}_") if entry else str(value)
