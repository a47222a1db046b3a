"""The corpus's aerial photographs, grouped by the line that the drone flew."""

import math
from functools import cache
from itertools import pairwise
from pathlib import Path

from PIL import Image

from ...witnesses.ground_track.photos import Photo
from .scenery import Land

FOLDER = Path("licensed/aerial")
HEIGHT_M = 40.0
"""Their EXIF has only the height above the sea. This one is assumed."""

_TURN_DEG = 90


def flight_lines(corpus: Path) -> list[list[Photo]]:
    """Return the photographs in order, with a new line after each turn."""
    photos = [Photo.read(path) for path in sorted((corpus / FOLDER).glob("*.jpg"))]
    lines = [photos[:1]] if photos else []
    for before, photo in pairwise(photos):
        turn_deg = math.remainder((photo.heading_deg or 0) - (before.heading_deg or 0), 360)
        if abs(turn_deg) > _TURN_DEG:
            lines.append([])
        lines[-1].append(photo)
    return lines


@cache
def land_of(paths: tuple[Path, ...]) -> Land:
    """Lay one line's photographs out at their true size, once per process."""
    stills = []
    for path in paths:
        with Image.open(path) as file:
            stills.append(file.convert("L"))
    view_deg = Photo.read(paths[0]).view_deg or 80
    width_m = 2 * HEIGHT_M * math.tan(math.radians(view_deg) / 2)
    return Land.of_stills(stills, width_m / stills[0].width)
