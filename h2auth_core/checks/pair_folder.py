"""The folder in which one attempt is kept, by the simulator and by a home alike."""

from pathlib import Path

from ..audio.recording import Recording
from ..errors import H2AuthError
from .report import Report

DRONE_FILE = "drone.wav"
VERIFIER_FILE = "verifier.wav"
REPORT_FILE = "report.json"


def save_pair(directory: Path, drone: Recording, verifier: Recording, report: Report) -> None:
    """Write the three files, creating the folder if need be."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for name, recording in ((DRONE_FILE, drone), (VERIFIER_FILE, verifier)):
            with (directory / name).open("wb") as file:
                recording.encode(file)
        report.save(directory / REPORT_FILE)
    except OSError as error:
        raise H2AuthError(f"cannot write to {directory}: {error.strerror}") from error
