"""The parameters by which PX4 and ArduPilot correct a gyroscope and an accelerometer."""

import math
import re

import numpy as np

from ..witnesses.airframe import Correction
from ..witnesses.earth import Array, rotation
from .errors import FlightError

_PX4 = "CAL_GYRO{imu}_{axis}OFF", "CAL_ACC{imu}_{axis}OFF", "CAL_ACC{imu}_{axis}SCALE"
_ARDUPILOT = "INS_GYROFFS_{axis}", "INS_ACCOFFS_{axis}", "INS_ACCSCAL_{axis}"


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
    if not orientation:
        return np.eye(3)
    # Most boards are not turned, and pymavlink takes longer to import than a log to read.
    from .dialect import name_of

    name = name_of("MAV_SENSOR_ORIENTATION", orientation)
    if not (angles := dict(re.findall(r"(ROLL|PITCH|YAW)_(\d+)", name))):
        raise FlightError("the flight controller is mounted at a custom angle")
    return rotation(*(math.radians(int(angles.get(axis, 0))) for axis in ("ROLL", "PITCH", "YAW")))
