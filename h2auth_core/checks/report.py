"""What the drone says of itself with its recording."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import H2AuthError
from .beacon import BeaconHeard

WITNESSES = ("ground_track", "airframe")
"""The fields of a report that hold a `Testimony`."""


class Testimony(StrEnum):
    """What a witness on the drone says. Agreeing never stands in for a check."""

    AGREES = "agrees"
    DISAGREES = "disagrees"
    CANNOT_TELL = "cannot_tell"


@dataclass(frozen=True, eq=False)
class RotorSpeeds:
    """Rotor telemetry over the drone's recording, starting at its first sample."""

    blade_pass_hz: NDArray[np.float32]
    """Shape (rotors, readings): revolutions per second times the number of blades."""
    rate_hz: float
    """Readings per second."""


@dataclass(frozen=True)
class Report:
    """The drone's own measurements during one recording."""

    level_db: float
    """The sound level at the drone's microphone."""
    expected_level_db: float
    """This airframe's calibrated level at its present rotor speed, on the same scale."""
    rotor_speeds: RotorSpeeds | None = None
    beacon: BeaconHeard | None = None
    """What the drone heard of the verifier's beacon."""
    ground_track: Testimony | None = None
    """Whether its camera saw it move as its GPS says. None without a camera."""
    airframe: Testimony | None = None
    """Whether it is the airframe that its certificate names. None if that was not compared."""

    def save(self, path: Path) -> None:
        """Write the report as JSON, with the names of its fields."""
        path.write_text(
            json.dumps(asdict(self), default=lambda array: array.astype(float).round(2).tolist())
        )

    @classmethod
    def load(cls, path: Path) -> "Report":
        """Read what `save` wrote."""
        try:
            fields = json.loads(path.read_bytes())
            level_db, expected_db = float(fields["level_db"]), float(fields["expected_level_db"])
            beacon = BeaconHeard(**fields["beacon"]) if fields.get("beacon") else None
            speeds = fields.get("rotor_speeds")
            return cls(
                level_db,
                expected_db,
                None if speeds is None else _rotor_speeds(speeds),
                beacon,
                **{name: Testimony(fields[name]) for name in WITNESSES if fields.get(name)},
            )
        except OSError as error:
            raise H2AuthError(f"{path}: {error.strerror}") from error
        except KeyError as error:
            raise H2AuthError(f"{path}: the report has no {error}") from error
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise H2AuthError(f"{path}: not a report: {error}") from error


def _rotor_speeds(fields: dict[str, Any]) -> RotorSpeeds:
    blade_pass_hz = np.array(fields["blade_pass_hz"], np.float32)
    if blade_pass_hz.ndim != 2:
        raise ValueError("blade_pass_hz needs one list of readings per rotor")
    return RotorSpeeds(blade_pass_hz, float(fields["rate_hz"]))
