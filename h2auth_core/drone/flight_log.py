"""Inertial readings from one of PX4's logs."""

from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import numpy as np

from ..errors import H2AuthError
from ..witnesses.airframe import Correction, Readings
from .corrections import correction_of, parameter_names
from .errors import NEEDS_EXTRA

try:
    from pyulog import ULog
except ImportError:
    raise H2AuthError(f"a flight log {NEEDS_EXTRA}") from None

_COLUMNS = [f"{name}[{axis}]" for name in ("gyro_rad", "accelerometer_m_s2") for axis in range(3)]
_MAX_IMUS = 4


@dataclass(frozen=True)
class FlightLog:
    """The IMU that the autopilot flew by, and the stored calibration of each that it has."""

    readings: Readings
    corrections: list[Correction]
    """The first is that of the readings."""

    @classmethod
    def read(cls, path: Path) -> "FlightLog":
        """Read a ULog file."""
        try:
            # pyulog prints its complaints, and standard output holds our results.
            with path.open("rb") as file, redirect_stdout(StringIO()):
                log = ULog(file, ["sensor_combined", "sensor_selection"])
        except OSError as error:
            raise H2AuthError(f"{path}: {error.strerror}") from None
        except Exception:  # noqa: BLE001 (pyulog raises whatever damage leads it into)
            raise H2AuthError(f"{path} is no ULog file of PX4") from None
        topics, parameters = (
            {each.name: each.data for each in log.data_list},
            log.initial_parameters,
        )
        try:
            data = topics["sensor_combined"]
            values = np.column_stack([data[name] for name in _COLUMNS]).astype(float)
            corrections = [
                correction_of([parameters[name] for name in parameter_names(px4=True, imu=imu)])
                for imu in range(_MAX_IMUS)
                if not imu or parameters.get(f"CAL_GYRO{imu}_ID")
            ]
        except KeyError as error:
            raise H2AuthError(f"{path} has no {error.args[0]}") from None
        chosen = topics.get("sensor_selection", {}).get("gyro_device_id", [])
        used = {*chosen} or {parameters.get("CAL_GYRO_PRIME")}
        if used - {None, 0, parameters.get("CAL_GYRO0_ID")}:
            raise H2AuthError(f"{path} is of another IMU than the first: read the airframe live")
        return cls(Readings(data["timestamp"] / 1e6, values), corrections)
