"""The biases of a flight controller's first gyroscope and accelerometer."""

import numpy as np

from ..checks.report import Testimony
from ..errors import H2AuthError
from ..witnesses.airframe import Number, Readings, bias_of
from ..witnesses.airframe.identification import Identification
from ..witnesses.earth import GRAVITY_M_S2, Array
from .autopilot import Autopilot
from .corrections import correction_of, parameter_names
from .dialect import Message, mavlink
from .errors import FlightError

READING_S = 5.0
RATE_HZ = 50

_IDLE_HZ = 1
_UNITS = np.repeat([1e-3, GRAVITY_M_S2 / 1000], 3)
"""SCALED_IMU is in mrad/s and thousandths of gravity."""


async def identify(autopilot: Autopilot, enrolled: Number) -> Identification:
    """Compare the airframe with its enrolment. Whatever hinders that does not hinder a flight."""
    try:
        return Identification.of(enrolled, await read_bias(autopilot))
    except H2AuthError as error:
        return Identification(Testimony.CANNOT_TELL, f"cannot tell which airframe this is: {error}")


async def read_bias(autopilot: Autopilot) -> Array:
    """Listen to an aircraft that stands disarmed."""
    rows = []

    def collect(message: Message) -> None:
        if message.get_type() == "SCALED_IMU":
            fields = "time_boot_ms", "xgyro", "ygyro", "zgyro", "xacc", "yacc", "zacc"
            rows.append([getattr(message, name) for name in fields])

    def disarmed() -> None:
        if autopilot.armed:
            raise FlightError("the aircraft is armed")

    disarmed()
    await autopilot.stream(mavlink.MAVLINK_MSG_ID_SCALED_IMU, RATE_HZ)
    autopilot.listeners.append(collect)
    try:
        await autopilot.until(lambda: False, READING_S, disarmed)
    finally:
        autopilot.listeners.remove(collect)
        # Not its default rate: ArduPilot refuses that for a message that is in no stream.
        await autopilot.stream(mavlink.MAVLINK_MSG_ID_SCALED_IMU, _IDLE_HZ)
    if not rows:
        raise FlightError("the flight controller sends no SCALED_IMU")
    values = [await autopilot.parameter(name) for name in parameter_names(px4=autopilot.is_px4)]
    table = np.array(rows, float)
    return bias_of(Readings(table[:, 0] / 1000, table[:, 1:] * _UNITS), correction_of(values))
