"""What can go wrong between the agent and the aircraft."""

from ..errors import H2AuthError

NEEDS_EXTRA = "needs the drone extra: in the checkout, pip install '.[drone]'"


class CalibrationError(H2AuthError):
    """A calibration is missing, cannot be made or read, or does not fit."""


class FlightError(H2AuthError):
    """The flight controller cannot be reached, or no longer does as the agent asks."""


class UnansweredError(FlightError):
    """A command got no final answer, so it may or may not have been carried out."""


class UnsupportedError(FlightError):
    """The flight controller does not know a command."""


class SetbackError(FlightError):
    """The hand-over cannot go on, but the aircraft still obeys, so a line can be wound in."""
