"""How loud an airframe is at its own microphone, against which the `level` check compares."""

import json
import math
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path

import voluptuous as vol

from ..checks.level import LOUDNESS_EXPONENT
from ..checks.quantities.following import BLADE_PASS_RANGE_HZ
from ..protocol.encoding import number
from .errors import CalibrationError

VERSION = 1
MAX_BLADES = 8
MAX_SPEED_RATIO = 1.5
"""The speed of a drone with 2.25 times the weight. The level is not predicted any further."""

_MAX_BYTES = 4096
_SCHEMA = vol.Schema(
    {
        "version": VERSION,
        "level_db": number(-120, 6),
        "blade_pass_hz": vol.Any(None, number(*BLADE_PASS_RANGE_HZ)),
        "blades": vol.All(int, vol.Range(1, MAX_BLADES)),
    },
    required=True,
)


@dataclass(frozen=True)
class Calibration:
    """Holds for one airframe, with one microphone in one place at one gain."""

    level_db: float
    """A-weighted, relative to full scale, in a hover."""
    blade_pass_hz: float | None = None
    """The mean over the rotors in that hover, if they have telemetry."""
    blades: int = 2
    """Of each propeller."""

    def expected_level_db(self, blade_pass_hz: float) -> float:
        """Return the level at another rotor speed."""
        assert self.blade_pass_hz
        ratio = blade_pass_hz / self.blade_pass_hz
        if not 1 / MAX_SPEED_RATIO <= ratio <= MAX_SPEED_RATIO:
            raise CalibrationError(
                f"the rotors turn at {ratio:.1f} times their calibrated speed: calibrate again"
            )
        return self.level_db + 20 * LOUDNESS_EXPONENT * math.log10(ratio)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the calibration as JSON."""
        try:
            Path(path).write_text(json.dumps({"version": VERSION} | asdict(self), indent=2) + "\n")
        except OSError as error:
            raise CalibrationError(f"cannot write {path}: {error.strerror}") from None

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Calibration":
        """Read what `save` wrote."""
        try:
            with Path(path).open("rb") as file:
                fields = json.loads(file.read(_MAX_BYTES))
            if isinstance(fields, dict) and fields.get("version", VERSION) != VERSION:
                raise CalibrationError(f"{path} is from another version of H2Auth: calibrate again")
            fields = _SCHEMA(fields)
        except OSError as error:
            raise CalibrationError(f"cannot read {path}: {error.strerror}") from None
        except (ValueError, RecursionError, vol.Invalid) as error:
            raise CalibrationError(f"{path} is no calibration: {error}") from None
        return cls(fields["level_db"], fields["blade_pass_hz"], fields["blades"])
