"""The corpus's video frames, each with a box around one flying thing."""

from dataclasses import dataclass, fields
from pathlib import Path

from PIL import Image

from ...table import Table
from ...witnesses.seen.snapshot import open_picture
from ...witnesses.seen.windows import Box

INDEX = "images.csv"


@dataclass(frozen=True)
class Frame:
    """One picture. The frames of one video share a group."""

    path: Path
    label: str
    group: str
    box: Box

    @property
    def drone(self) -> bool:
        """Whether its publisher calls it a drone."""
        return self.label == "drone"

    def picture(self) -> Image.Image:
        """Read it."""
        return open_picture(self.path).convert("RGB")

    def empty_part(self) -> Image.Image:
        """Return the wider of the two parts to the left and the right of the box."""
        picture, (left, _, right, _) = self.picture(), self.box.corners
        sides = (0, left) if left > picture.width - right else (right, picture.width)
        return picture.crop((sides[0], 0, sides[1], picture.height))


def load_frames(corpus: Path) -> list[Frame]:
    """Read the list of frames."""
    index = Table.read(corpus / INDEX)
    boxes = index.numbers([field.name for field in fields(Box)]).tolist()
    rows = zip(*map(index.texts, ("path", "label", "group")), boxes, strict=True)
    return [Frame(corpus / path, label, group, Box(*box)) for path, label, group, box in rows]


def frames_it(window: Box, box: Box) -> bool:
    """Tell whether a window is centred within a box, and of about its size. Boxes are loose."""
    (x, y), (left, top, right, bottom) = window.centre, box.corners
    fits = 0.45 < window.width / max(box.width, box.height) < 2.5
    return fits and left < x < right and top < y < bottom


def best_window(windows: list[Box], box: Box) -> Box:
    """Return the most salient window on a box, or else a square in its place."""
    square = Box.around(*box.centre, max(box.width, box.height))
    return next((window for window in windows if frames_it(window, box)), square)
