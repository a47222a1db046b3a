"""Whether a picture shows a drone, and where."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from ...audio.spectra import Floats
from ...models.network import SHIPPED, load
from ..svm import Svm, probability
from .features import cut_out, describe
from .windows import Box, find_windows, middle_of

MODEL = "seen"
LAYERS = "seen_layers"
LONGEST = 640
"""A larger picture is shrunk to this many pixels, which bounds the time."""
NOTHING = -10.0
"""The score of a picture in which nothing stands out."""


@dataclass(frozen=True)
class Sighting:
    """What most resembles a drone in a picture."""

    score: float
    """The log of the odds that it is one."""
    box: Box | None
    """Where it is, if it counts as a drone."""

    @property
    def drone(self) -> bool:
        """Whether a drone is seen."""
        return self.box is not None

    @property
    def probability(self) -> float:
        """From 0 to 1."""
        return probability(self.score)


def see_drone(picture: Image.Image, *, models: Path = SHIPPED) -> Sighting:
    """Look for a drone in a picture of any size and mode."""
    small = shrunk(picture)
    windows = find_windows(small)
    if not windows:
        return Sighting(NOTHING, None)
    views = both_ways(describer(models), small, windows)
    scores = window_scores(Svm.load(models, MODEL), views)
    best, factor = int(scores.argmax()), picture.width / small.width
    box = Box(*(factor * length for length in astuple(middle_of(windows[best]))))
    return Sighting(float(scores[best]), box.within(picture.size) if scores[best] > 0 else None)


def shrunk(picture: Image.Image) -> Image.Image:
    """Return a picture as it is searched."""
    small = picture.convert("RGB")
    small.thumbnail((LONGEST, LONGEST))
    return small


def describer(models: Path) -> Callable[[Floats], Floats]:
    """Return the function from cut-outs to their features."""
    return partial(describe, load(models, LAYERS).layers)


def both_ways(
    features: Callable[[Floats], Floats], picture: Image.Image, windows: list[Box]
) -> Floats:
    """Return the features of windows and of their mirror images, shape (2, windows, features)."""
    cut_outs = np.array([cut_out(picture, box) for box in windows])
    return np.array([features(cut_outs), features(cut_outs[:, :, ::-1])])


def window_scores(svm: Callable[[Floats], Floats], views: Floats) -> Floats:
    """Return each window's score, from what `both_ways` gave."""
    return (svm(views[0]) + svm(views[1])) / 2
