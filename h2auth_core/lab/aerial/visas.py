"""The paper's method: a line from two pictures' correlation to the distance between them."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ...witnesses.earth import Array
from ...witnesses.ground_track import PICTURES_HZ

WINDOW = 5
"""The pictures that a line is fitted to. The paper finds 4 to 6 best."""
AHEAD = 3
REDUCTIONS = 1, 4, 16
"""The paper does not say how it correlates, so pictures are tried at each of these sizes."""
ALARM_M = 4.0
"""The paper's own threshold at 50 m."""


def correlations(pictures: Sequence[Image.Image]) -> Array:
    """Return Pearson's correlation of each two pictures, one a second, for each reduction."""
    each_second = pictures[::PICTURES_HZ]
    return np.array(
        [
            np.corrcoef([np.asarray(picture.reduce(by)).ravel() for picture in each_second])
            for by in REDUCTIONS
        ]
    )


def worst_error_m(alike: Array, places_m: Array) -> Array:
    """Return, for each reduction, the flight's largest gap between predicted and GPS distance."""
    places_m = places_m[::PICTURES_HZ]
    first = np.arange(len(places_m) - WINDOW - AHEAD)[:, None]
    later = first + np.arange(1, WINDOW + AHEAD + 1)
    distances_m = np.linalg.norm(places_m[later] - places_m[first], axis=-1)
    x, y = (
        each - each[..., :WINDOW].mean(-1, keepdims=True)
        for each in (alike[:, first, later], distances_m)
    )
    slope = np.sum((x * y)[..., :WINDOW], -1) / np.sum(x[..., :WINDOW] ** 2, -1)
    return np.asarray(np.abs(slope[..., None] * x - y)[..., WINDOW:].max(axis=(1, 2)))
