"""The corpus's video frames, each with a box around one flying thing."""

import csv
from dataclasses import dataclass, fields
from pathlib import Path

from PIL import Image

from ...errors import H2AuthError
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
    try:
        with (corpus / INDEX).open(encoding="utf-8-sig", newline="") as file:
            return [
                Frame(
                    corpus / row["path"],
                    row["label"],
                    row["group"],
                    Box(*(float(row[field.name]) for field in fields(Box))),
                )
                for row in csv.DictReader(file)
            ]
    except OSError as error:
        raise H2AuthError(f"{corpus / INDEX}: {error.strerror}") from error
    except (KeyError, TypeError, ValueError) as error:
        message = "needs the columns path, label, group, x, y, width and height"
        raise H2AuthError(f"{corpus / INDEX} {message}") from error


def frames_it(window: Box, box: Box) -> bool:
    """Tell whether a window is centred within a box, and of about its size. Boxes are loose."""
    (x, y), (left, top, right, bottom) = window.centre, box.corners
    fits = 0.45 < window.width / max(box.width, box.height) < 2.5
    return fits and left < x < right and top < y < bottom


def best_window(windows: list[Box], box: Box) -> Box:
    """Return the most salient window on a box, or else a square in its place."""
    square = Box.around(*box.centre, max(box.width, box.height))
    return next((window for window in windows if frames_it(window, box)), square)
