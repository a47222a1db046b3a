"""Reads a camera's picture, and draws on it where the drone is."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageDraw, ImageOps

from ...errors import H2AuthError
from .detector import Sighting

FORMATS = ("JPEG", "PNG", "WEBP", "BMP")
MAX_PIXELS = 50_000_000

_TOO_LARGE = f"the picture has more than the limit of {MAX_PIXELS // 10**6} megapixels"
_LONGEST = 1280
_GREEN = (0, 230, 90)


def open_picture(path: Path) -> Image.Image:
    """Read a picture from a file."""
    try:
        with path.open("rb") as file:
            return read_picture(file)
    except OSError as error:
        raise H2AuthError(f"{path}: {error.strerror}") from error
    except H2AuthError as error:
        raise H2AuthError(f"{path}: {error}") from error


def read_picture(file: BinaryIO) -> Image.Image:
    """Decode a picture, the right way up."""
    try:
        picture = Image.open(file, formats=FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise H2AuthError(_TOO_LARGE)
        ImageOps.exif_transpose(picture, in_place=True)
    except Image.DecompressionBombError as error:
        raise H2AuthError(_TOO_LARGE) from error
    except (OSError, SyntaxError, ValueError) as error:
        raise H2AuthError("the picture is damaged, or not a JPEG, PNG, WebP or BMP") from error
    return picture


def marked(picture: Image.Image, sighting: Sighting) -> bytes:
    """Return a JPEG for a phone or a dashboard, with a box around the drone if there is one."""
    shown = picture.convert("RGB")
    shown.thumbnail((_LONGEST, _LONGEST))
    if sighting.box:
        factor, line = shown.width / picture.width, max(shown.width // 320, 1)
        left, top, right, bottom = (factor * edge for edge in sighting.box.corners)
        pen = ImageDraw.Draw(shown)
        # The line lies outside the box, to hide no small drone. Its dark rim shows on a lawn too.
        for colour, out, width in (("black", line + 2, line + 2), (_GREEN, line + 1, line)):
            pen.rectangle((left - out, top - out, right + out, bottom + out), None, colour, width)
    shown.save(file := BytesIO(), "JPEG", quality=90, subsampling=0)
    return file.getvalue()
