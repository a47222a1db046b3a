"""The cut-outs that the witness learns from."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter

from ...audio.spectra import Floats
from ...simulator import pictures
from ...simulator.signals import log_uniform
from ...witnesses.seen.features import cut_out
from ...witnesses.seen.windows import Box, find_windows
from .frames import Frame, best_window, frames_it

Example = tuple[Floats, bool]
"""A cut-out, and whether it shows a drone."""

_VIEWS = 8
_PATCH = 128


def from_frame(rng: Generator, frame: Frame) -> Iterator[Example]:
    """Yield several views of a frame's thing, and its other windows."""
    windows = find_windows(picture := frame.picture())
    best = best_window(windows, frame.box)
    # A drone that the search misses is mostly lost in trees, which must not come to count as one.
    if not frame.drone or best in windows:
        for _ in range(_VIEWS):
            yield _jittered(rng, picture, best), frame.drone
    for window in windows:
        if not (frame.drone and window.shared_area(frame.box)):
            yield _jittered(rng, picture, window), False


def drawn_on(rng: Generator, backdrop: Image.Image, *, drone: bool) -> Iterator[Example]:
    """Yield a drawn drone or decoy in front of a part of a picture, and some windows beside it."""
    side = round(log_uniform(rng, 26, 80))
    patch, box = staged(rng, part_of(rng, backdrop, _PATCH), side, drone=drone)
    windows = find_windows(patch)
    for window in [window for window in windows if frames_it(window, box)][:2]:
        if not drone or window.shared_area(box) > 0.6 * side**2:
            yield _jittered(rng, patch, window), drone
    for window in windows[:6]:
        if not (drone and window.shared_area(box) > 0.15 * side**2):
            yield _jittered(rng, patch, window), False


def clutter(rng: Generator, photograph: Image.Image) -> Iterator[Example]:
    """Yield the windows of a part of a photograph without a drone."""
    patch = part_of(rng, photograph, 2 * _PATCH)
    for window in find_windows(patch):
        yield _jittered(rng, patch, window), False


def lettering(rng: Generator, backdrop: Image.Image) -> Iterator[Example]:
    """Yield the windows that stand out most in a part of a picture with a caption."""
    patch = pictures.captioned(rng, part_of(rng, backdrop, _PATCH))
    for window in find_windows(patch)[:8]:
        yield _jittered(rng, patch, window), False


def staged(
    rng: Generator, backdrop: Image.Image, side: int, *, drone: bool
) -> tuple[Image.Image, Box]:
    """Return a picture with a drawn thing in its upper part, as a camera would give it."""
    draw = pictures.drone if drone else pictures.DECOYS[rng.integers(len(pictures.DECOYS))]
    x, y = (
        side / 2 + rng.random() * max(room - side, 0)
        for room in (backdrop.width, 0.7 * backdrop.height)
    )
    picture = pictures.placed(backdrop, draw(rng), (x, y), side)
    picture = picture.filter(ImageFilter.GaussianBlur(rng.uniform(0, 0.8)))
    picture.save(file := BytesIO(), "JPEG", quality=int(rng.integers(50, 95)))
    return Image.open(file), Box.around(x, y, side)


def part_of(rng: Generator, picture: Image.Image, side: int) -> Image.Image:
    """Return a square of any size from a picture, scaled to `side` pixels."""
    length = log_uniform(rng, min(side, *picture.size), min(picture.size) - 1)
    x, y = (rng.random() * max(room - length, 0) for room in picture.size)
    corners = Box(x, y, length, length).within(picture.size).corners
    return picture.resize((side, side), Image.Resampling.BICUBIC, corners, reducing_gap=2)


def _jittered(rng: Generator, picture: Image.Image, window: Box) -> Floats:
    """Cut a window out, a little moved, scaled and tilted, and perhaps mirrored."""
    x, y = np.array(window.centre) + rng.uniform(-0.04, 0.04, 2) * window.width
    box = Box.around(x, y, window.width * log_uniform(rng, 0.85, 1.18))
    wide = Box.around(x, y, 1.3 * box.width)
    if wide.shared_area(Box(0, 0, *picture.size)) > 0.999 * wide.width**2:
        left, top, right, bottom = (round(edge) for edge in wide.corners)
        tilt = rng.uniform(-15, 15)
        picture = picture.crop((left, top, right, bottom)).rotate(tilt, Image.Resampling.BICUBIC)
        box = Box(box.x - left, box.y - top, box.width, box.height)
    pixels = cut_out(picture, box) * np.float32(log_uniform(rng, 0.8, 1.25))
    return pixels[:, ::-1] if rng.random() < 0.5 else pixels
