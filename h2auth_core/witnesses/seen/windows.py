"""Slides square windows of every size over a picture, and keeps those that frame something.

A window frames something if its middle has edges and its rim has none. That test costs a few
operations a pixel, so the costly features are computed only for the few windows that pass it best.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...audio.spectra import Floats

SMALLEST = 18
"""The side of the smallest window, in pixels. It suits an object of about ten."""
KEPT = 24

_GROWTH = 1.3
_CELLS = 14
"""The picture is shrunk until a window is this many pixels wide."""
_RIM = 2
_NOISE = 2.0
"""The edge strength of plain sky, in grey levels. Fainter edges count for little."""
_LEAST_SALIENCE = 0.7
_PEAKS_A_SIZE = 40
_SAME_THING = 0.45
"""Two windows that overlap by more than this frame the same thing."""


@dataclass(frozen=True)
class Box:
    """A rectangle, in pixels from the top left corner."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, side: float) -> "Box":
        """Return the square with a centre and a side."""
        return cls(x - side / 2, y - side / 2, side, side)

    @property
    def corners(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        return self.x, self.y, self.x + self.width, self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        """Across and down."""
        return self.x + self.width / 2, self.y + self.height / 2

    def within(self, size: tuple[int, int]) -> "Box":
        """Return the part that lies in a picture."""
        left, top, right, bottom = self.corners
        left, top = max(left, 0), max(top, 0)
        return Box(left, top, min(right, size[0]) - left, min(bottom, size[1]) - top)

    def shared_area(self, other: "Box") -> float:
        """Return the area that lies in both."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0)

    def overlap(self, other: "Box") -> float:
        """Return the intersection over the union."""
        shared = self.shared_area(other)
        return shared / (self.width * self.height + other.width * other.height - shared)


def find_windows(picture: Image.Image) -> list[Box]:
    """Return up to `KEPT` windows of an RGB picture, the most salient first."""
    found: list[tuple[float, Box]] = []
    side = float(SMALLEST)
    while side < min(picture.size):
        found += _peaks(picture, side)
        side *= _GROWTH
    kept: list[Box] = []
    for _, box in sorted(found, key=lambda each: -each[0]):
        if len(kept) < KEPT and all(box.overlap(other) < _SAME_THING for other in kept):
            kept.append(box)
    return kept


def middle_of(window: Box) -> Box:
    """Return the part of a window that holds its thing, with half of the rim."""
    return Box.around(*window.centre, window.width * (_CELLS - _RIM) / _CELLS)


def _peaks(picture: Image.Image, side: float) -> list[tuple[float, Box]]:
    width, height = (round(length * _CELLS / side) for length in picture.size)
    small = picture.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)
    colours = np.array([np.asarray(band) for band in small.split()], np.int16)
    down = np.abs(colours[:, 1:, 1:] - colours[:, :-1, 1:]).max(axis=0)
    across = np.abs(colours[:, 1:, 1:] - colours[:, 1:, :-1]).max(axis=0)
    # The rim may reach past the picture, where the last edges are taken to go on.
    edges = np.pad(np.square(down + across, dtype=np.float64), _RIM, "edge")
    sums = np.pad(edges.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    inner = _CELLS - 2 * _RIM
    whole, middle = _window_sums(sums, _CELLS), _window_sums(sums, inner)[_RIM:-_RIM, _RIM:-_RIM]
    rim = (whole - middle) / (_CELLS**2 - inner**2)
    salience = np.sqrt(middle / inner**2 / (rim + _NOISE**2))
    around = np.pad(salience, 1)
    around = np.maximum(np.maximum(around[:-2], around[1:-1]), around[2:])
    around = np.maximum(np.maximum(around[:, :-2], around[:, 1:-1]), around[:, 2:])
    rows, columns = np.nonzero((salience == around) & (salience > _LEAST_SALIENCE))
    best = np.argsort(-salience[rows, columns])[:_PEAKS_A_SIZE]
    peaks = []
    for row, column in zip(rows[best], columns[best], strict=True):
        # An object that is smaller than the middle passes at several places. Centre it.
        weights = edges[row : row + _CELLS, column : column + _CELLS]
        steps = np.arange(_CELLS) + 1 - _RIM
        x = (column + (weights.sum(axis=0) * steps).sum() / weights.sum()) * picture.width / width
        y = (row + (weights.sum(axis=1) * steps).sum() / weights.sum()) * picture.height / height
        peaks.append((float(salience[row, column]), Box.around(float(x), float(y), side)))
    return peaks


def _window_sums(sums: Floats, side: int) -> Floats:
    return sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side] + sums[:-side, :-side]
