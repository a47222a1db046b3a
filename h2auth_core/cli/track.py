"""`h2auth track`: compare the movement in a flight's photographs with their GPS tags."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..checks.report import Testimony
from ..errors import H2AuthError
from ..witnesses.ground_track import Lens
from ..witnesses.ground_track.geometry import describe
from ..witnesses.ground_track.odometry import MIN_HEIGHT_M
from ..witnesses.ground_track.photos import Photo, follow
from .options import between

MAX_PHOTOS = 2000


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = (
        "Exits with 0 if the camera agrees with GPS, 1 if it disagrees or cannot tell,"
        " and 2 for unusable input."
    )
    parser.add_argument(
        "photos",
        metavar="PHOTO",
        type=Path,
        nargs="+",
        help="taken straight down in level flight, with time and position in their EXIF",
    )
    parser.add_argument(
        "--height",
        metavar="METRES",
        type=between(MIN_HEIGHT_M, 1000),
        required=True,
        help="above the ground",
    )
    parser.add_argument(
        "--heading",
        metavar="DEGREES",
        type=between(-360, 360),
        help="the camera's, clockwise from north (default: from EXIF)",
    )
    parser.add_argument(
        "--turn",
        metavar="DEGREES",
        type=between(-360, 360),
        default=0,
        help="where the pictures' tops point, clockwise from that heading (default: 0)",
    )
    parser.add_argument(
        "--view",
        metavar="DEGREES",
        type=float,
        help="the angle of view across a picture's width (default: from EXIF)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> int:
    """Print each step, and the finding."""
    if not 2 <= len(arguments.photos) <= MAX_PHOTOS:
        raise H2AuthError(f"a track takes 2 to {MAX_PHOTOS} photographs")
    photos = sorted(map(Photo.read, arguments.photos), key=lambda photo: photo.time_s)
    if (view_deg := photos[0].view_deg if arguments.view is None else arguments.view) is None:
        raise H2AuthError(f"{photos[0].path}: its EXIF has no focal length, so add --view")
    lens = Lens(view_deg, arguments.turn)
    steps, finding = follow(photos, lens, arguments.height, arguments.heading)
    offset = finding.offset
    if arguments.json:
        rows = [
            {
                "photo": str(photo.path),
                "seen_m": step and step.seen_m.round(2).tolist(),
                "gps_m": step and step.gps_m.round(2).tolist(),
            }
            for photo, step in zip(photos[1:], steps, strict=True)
        ]
        offset_m = offset and [round(offset.north_m, 2), round(offset.east_m, 2)]
        print(json.dumps({"ground_track": finding.testimony, "offset_m": offset_m, "steps": rows}))
    else:
        for photo, step in zip(photos[1:], steps, strict=True):
            told = step and f"camera {describe(*step.seen_m)}, GPS {describe(*step.gps_m)}"
            print(f"{photo.path.name}: {told or 'the camera could not follow the ground'}")
        print(f"Ground track: {finding}")
    return 0 if finding.testimony is Testimony.AGREES else 1
