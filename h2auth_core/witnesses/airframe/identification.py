"""The witness's word on one reading of an airframe."""

from dataclasses import dataclass

from ...checks.report import Testimony
from ..earth import Array
from .number import Number


@dataclass(frozen=True)
class Identification:
    """Whether this is the airframe that was enrolled."""

    testimony: Testimony
    detail: str

    @classmethod
    def of(cls, enrolled: Number, bias: Array) -> "Identification":
        """Compare a reading with the enrolment."""
        share = f"its biases are off by {enrolled.distance(bias):.1f} times their tolerance"
        if enrolled.read_again(bias) == enrolled:
            return cls(Testimony.AGREES, f"this is the enrolled airframe: {share}")
        return cls(Testimony.DISAGREES, f"this is not the enrolled airframe: {share}")
