"""What the drone says of itself with its recording."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import H2AuthError
from .beacon import BeaconHeard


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
            levels_db = float(fields["level_db"]), float(fields["expected_level_db"])
            beacon = BeaconHeard(**fields["beacon"]) if fields.get("beacon") else None
            if (speeds := fields.get("rotor_speeds")) is None:
                return cls(*levels_db, beacon=beacon)
            blade_pass_hz = np.array(speeds["blade_pass_hz"], np.float32)
            if blade_pass_hz.ndim != 2:
                raise ValueError("blade_pass_hz needs one list of readings per rotor")
            return cls(*levels_db, RotorSpeeds(blade_pass_hz, float(speeds["rate_hz"])), beacon)
        except OSError as error:
            raise H2AuthError(f"{path}: {error.strerror}") from error
        except KeyError as error:
            raise H2AuthError(f"{path}: the report has no {error}") from error
        except (TypeError, ValueError) as error:
            raise H2AuthError(f"{path}: not a report: {error}") from error
