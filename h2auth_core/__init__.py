"""Verify a delivery drone by the sound of its rotors."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .audio.recording import Recording
    from .checks.judge import judge
    from .checks.policy import Policy
    from .checks.report import Report, RotorSpeeds
    from .checks.verdict import CheckResult, Outcome, Reason, Verdict
    from .errors import H2AuthError, UnusableAudioError
    from .witnesses.heard.detector import detect_drone
    from .witnesses.seen.detector import Sighting, see_drone

__all__ = [
    "CheckResult",
    "H2AuthError",
    "Outcome",
    "Policy",
    "Reason",
    "Recording",
    "Report",
    "RotorSpeeds",
    "Sighting",
    "UnusableAudioError",
    "Verdict",
    "detect_drone",
    "judge",
    "see_drone",
]

_MODULES = {
    ".audio.recording": ("Recording",),
    ".checks.judge": ("judge",),
    ".checks.policy": ("Policy",),
    ".checks.report": ("Report", "RotorSpeeds"),
    ".checks.verdict": ("CheckResult", "Outcome", "Reason", "Verdict"),
    ".errors": ("H2AuthError", "UnusableAudioError"),
    ".witnesses.heard.detector": ("detect_drone",),
    ".witnesses.seen.detector": ("Sighting", "see_drone"),
}


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that a subpackage pays only for what it needs."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
