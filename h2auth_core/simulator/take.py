"""The two recordings of a scene, with what the drone reports of it."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from ..audio.recording import Recording
from ..audio.spectra import decibels
from ..checks.level import LOUDNESS_EXPONENT, weighted_level_db
from ..checks.pair_folder import DRONE_FILE, REPORT_FILE, VERIFIER_FILE, save_pair
from ..checks.report import Report, RotorSpeeds

SCENE_FILE = "scene.json"


@dataclass(frozen=True)
class Take:
    """What the drone and the doorbell recorded."""

    drone: Recording
    verifier: Recording
    whole_report: Report
    """The drone's report on all of its recording."""
    distance_m: float | None = None
    """From the door to the keyed drone, or None if that drone is elsewhere."""

    def report(self, start_s: float, duration_s: float) -> Report:
        """Return what the drone would report on a part of its recording."""
        whole = self.whole_report
        part = self.drone.cut(start_s, duration_s)
        level_db = whole.level_db + weighted_level_db(part) - weighted_level_db(self.drone)
        if (speeds := whole.rotor_speeds) is None:
            return Report(level_db, whole.expected_level_db)
        readings = np.arange(speeds.blade_pass_hz.shape[1])
        wanted = start_s * speeds.rate_hz + np.arange(int(part.duration_s * speeds.rate_hz) + 1)
        blade_pass_hz = np.array(
            [np.interp(wanted, readings, rotor) for rotor in speeds.blade_pass_hz], np.float32
        )
        speed_db = decibels(float(blade_pass_hz.mean() / speeds.blade_pass_hz.mean()) ** 2)
        return Report(
            level_db,
            whole.expected_level_db + LOUDNESS_EXPONENT * speed_db,
            RotorSpeeds(blade_pass_hz, speeds.rate_hz),
        )

    def save(self, directory: str | PathLike[str]) -> None:
        """Write both recordings, the report and the distance, creating the folder if need be."""
        save_pair(Path(directory), self.drone, self.verifier, self.whole_report)
        Path(directory, SCENE_FILE).write_text(json.dumps({"distance_m": self.distance_m}))

    @classmethod
    def load(cls, directory: str | PathLike[str]) -> "Take":
        """Read what `save` wrote."""
        folder = Path(directory)
        scene = folder / SCENE_FILE
        return cls(
            Recording.from_file(folder / DRONE_FILE),
            Recording.from_file(folder / VERIFIER_FILE),
            Report.load(folder / REPORT_FILE),
            json.loads(scene.read_bytes())["distance_m"] if scene.exists() else None,
        )
