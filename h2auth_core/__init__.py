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

__all__ = [
    "CheckResult",
    "H2AuthError",
    "Outcome",
    "Policy",
    "Reason",
    "Recording",
    "Report",
    "RotorSpeeds",
    "UnusableAudioError",
    "Verdict",
    "judge",
]

_MODULES = (
    ".errors",
    ".checks.verdict",
    ".checks.policy",
    ".checks.report",
    ".audio.recording",
    ".checks.judge",
)
"""Where the public names live, the quickest to import first."""


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that a subpackage pays only for what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(module, __name__) for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
