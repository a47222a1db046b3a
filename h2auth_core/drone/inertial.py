"""The biases of a flight controller's first gyroscope and accelerometer."""

import math
import re
from dataclasses import dataclass

import numpy as np

from ..checks.report import Testimony
from ..errors import H2AuthError
from ..witnesses.airframe import Correction, Number, Readings, bias_of
from ..witnesses.airframe.bias import GRAVITY_M_S2, Array
from .autopilot import Autopilot
from .dialect import Message, mavlink, name_of
from .errors import FlightError

READING_S = 5.0
RATE_HZ = 50

_IDLE_HZ = 1
_PX4 = "CAL_GYRO{imu}_{axis}OFF", "CAL_ACC{imu}_{axis}OFF", "CAL_ACC{imu}_{axis}SCALE"
_ARDUPILOT = "INS_GYROFFS_{axis}", "INS_ACCOFFS_{axis}", "INS_ACCSCAL_{axis}"
_UNITS = np.repeat([1e-3, GRAVITY_M_S2 / 1000], 3)
"""SCALED_IMU is in mrad/s and thousandths of gravity."""


@dataclass(frozen=True)
class Identification:
    """Whether this is the airframe that was enrolled."""

    testimony: Testimony
    detail: str

    @classmethod
    def of(cls, enrolled: Number, bias: Array) -> "Identification":
        """Compare a reading with the enrolment."""
        share = f"its biases are off by {enrolled.distance(bias):.1f} times their tolerance"
        if enrolled.read_again(bias) == enrolled:
            return cls(Testimony.AGREES, f"this is the enrolled airframe: {share}")
        return cls(Testimony.DISAGREES, f"this is not the enrolled airframe: {share}")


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


def parameter_names(*, px4: bool, imu: int = 0) -> list[str]:
    """Return the parameters whose values `correction_of` takes. Only PX4's have another `imu`."""
    forms, turn = (_PX4, "SENS_BOARD_ROT") if px4 else (_ARDUPILOT, "AHRS_ORIENTATION")
    return [*(form.format(imu=imu, axis=axis) for form in forms for axis in "XYZ"), turn]


def correction_of(values: list[float]) -> Correction:
    """Return what those parameters make the autopilot do."""
    gyro_offsets, accel_offsets, accel_scales = np.reshape(values[:-1], (3, 3))
    return Correction(gyro_offsets, accel_offsets, accel_scales, _board_to_body(int(values[-1])))


def _board_to_body(orientation: int) -> Array:
    """Both autopilots number orientations as MAVLink does, whose names spell out the angles."""
    name = name_of("MAV_SENSOR_ORIENTATION", orientation)
    angles = dict(re.findall(r"(ROLL|PITCH|YAW)_(\d+)", name))
    if orientation and not angles:
        raise FlightError("the flight controller is mounted at a custom angle")
    # After `dialect`, which says what to install.
    from pymavlink.rotmat import Matrix3

    turn = Matrix3()
    turn.from_euler(*(math.radians(int(angles.get(axis, 0))) for axis in ("ROLL", "PITCH", "YAW")))
    return np.array([[row.x, row.y, row.z] for row in (turn.a, turn.b, turn.c)])
