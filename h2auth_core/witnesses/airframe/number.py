"""An airframe's number: its biases at enrolment, which later readings are rounded back to."""

import re
import zlib
from dataclasses import dataclass

import numpy as np

from ...errors import H2AuthError
from ..earth import Array

TOLERANCES = np.repeat([0.012, 0.25], 3)
"""In rad/s and m/s². The corpus's sensors moved by up to 0.007 and 0.19 since their calibration."""

_UNITS = np.repeat([1e-4, 1e-3], 3)
_WORD = np.dtype(">i2")


@dataclass(frozen=True)
class Number:
    """Six biases and a checksum, written as seven groups of four hex digits. It is no secret."""

    words: bytes

    @classmethod
    def of(cls, bias: Array) -> "Number":
        """Enrol an airframe."""
        counts = np.round(bias / _UNITS)
        if not (np.abs(counts) <= np.iinfo(_WORD).max).all():
            raise H2AuthError("no working gyroscope or accelerometer has such a bias")
        return cls(counts.astype(_WORD).tobytes())

    @classmethod
    def parse(cls, text: str) -> "Number":
        """Read a number, whatever its case and spacing."""
        digits = re.sub(r"[\s-]", "", text).lower()
        if not re.fullmatch("[0-9a-f]{28}", digits):
            raise H2AuthError("an airframe's number has seven groups of four hex digits")
        number = cls(bytes.fromhex(digits[:-4]))
        if not str(number).endswith(digits[-4:]):
            raise H2AuthError("the airframe's number is mistyped")
        return number

    def __str__(self) -> str:
        return (self.words + zlib.crc32(self.words).to_bytes(4)[2:]).hex("-", 2)

    @property
    def bias(self) -> Array:
        """What was enrolled."""
        return np.asarray(np.frombuffer(self.words, _WORD) * _UNITS)

    def distance(self, bias: Array) -> float:
        """Return how far off the worst of the six is, as a share of its tolerance."""
        return float(np.max(np.abs(bias - self.bias) / TOLERANCES))

    def read_again(self, bias: Array) -> "Number":
        """Return this same number on the same airframe, and another on any other.

        Rounding to a fixed grid would flip whenever a bias lay near a line of it. So the grid is
        centred on the enrolled biases.
        """
        cells = np.round((bias - self.bias) / (2 * TOLERANCES))
        return self.of(self.bias + cells * 2 * TOLERANCES)
