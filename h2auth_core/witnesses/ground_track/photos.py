"""Down-looking photographs whose EXIF says where and when they were taken."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from ...errors import H2AuthError
from ..earth import local_m
from .geometry import Lens, Pose
from .odometry import PICTURE_PX, Step
from .track import Finding, GroundTrack

_FILM_MM = 36.0
"""The width that a focal length in 35 mm terms refers to."""
_HEIGHT_ERROR_M = 2.0
"""Of a height that was typed in."""
_DJI_ENTRY = struct.Struct("<HHIf")
_DJI_CAMERA_YAW = 10


@dataclass(frozen=True)
class Photo:
    """One file."""

    path: Path
    picture: Image.Image = field(repr=False)
    time_s: float
    place_deg: tuple[float, float]
    heading_deg: float | None
    view_deg: float | None

    @classmethod
    def read(cls, path: Path) -> "Photo":
        """Read a file, and keep its picture small."""
        try:
            with Image.open(path) as file:
                tags = file.getexif()
                exif, gps = tags.get_ifd(IFD.Exif), tags.get_ifd(IFD.GPSInfo)
                file.thumbnail((PICTURE_PX, PICTURE_PX))
                picture = file.convert("L")
        except (OSError, Image.DecompressionBombError) as error:
            cause = getattr(error, "strerror", None) or "not a picture that can be read"
            raise H2AuthError(f"{path}: {cause}") from None
        try:
            focal_mm = exif.get(Base.FocalLengthIn35mmFilm)
            view_deg = math.degrees(2 * math.atan(_FILM_MM / 2 / focal_mm)) if focal_mm else None
            return cls(path, picture, _time_s(exif), _place(gps), _heading(exif, gps), view_deg)
        except (KeyError, TypeError, ValueError):
            raise H2AuthError(f"{path}: its EXIF has no time and GPS position") from None


def follow(
    photos: Sequence[Photo], lens: Lens, height_m: float, heading_deg: float | None = None
) -> tuple[list[Step | None], Finding]:
    """Return the steps between a level flight's photos, and the finding on them all."""
    track, poses = GroundTrack(lens), _poses(photos, height_m, heading_deg)
    steps = [track.add(photo.picture, pose) for photo, pose in zip(photos, poses, strict=True)]
    return steps[1:], track.finding(poses[-1].time_s, recent_s=poses[-1].time_s - poses[0].time_s)


def _poses(photos: Sequence[Photo], height_m: float, heading_deg: float | None) -> list[Pose]:
    poses = []
    for photo in photos:
        if (heading := photo.heading_deg if heading_deg is None else heading_deg) is None:
            raise H2AuthError(f"{photo.path}: its EXIF has no heading, so one must be given")
        place_m = local_m(photo.place_deg, photos[0].place_deg)
        poses.append(Pose(photo.time_s, *place_m, height_m, _HEIGHT_ERROR_M, math.radians(heading)))
    return poses


def _time_s(exif: dict[int, Any]) -> float:
    moment = datetime.strptime(exif[Base.DateTimeOriginal], "%Y:%m:%d %H:%M:%S").replace(tzinfo=UTC)
    return moment.timestamp() + float("0." + exif.get(Base.SubsecTimeOriginal, "").strip(" \0"))


def _place(gps: dict[int, Any]) -> tuple[float, float]:
    def angle(parts: Sequence[float], side: str) -> float:
        degrees = sum(float(part) / 60**index for index, part in enumerate(parts))
        if not math.isfinite(degrees):
            raise ValueError
        return -degrees if side in {"S", "W"} else degrees

    return (
        angle(gps[GPS.GPSLatitude], gps[GPS.GPSLatitudeRef]),
        angle(gps[GPS.GPSLongitude], gps[GPS.GPSLongitudeRef]),
    )


def _heading(exif: dict[int, Any], gps: dict[int, Any]) -> float | None:
    if GPS.GPSImgDirection in gps:
        return float(gps[GPS.GPSImgDirection])
    # DJI keeps it in its maker's note: a count, and then entries of which the first names DJI.
    note = exif.get(Base.MakerNote, b"")
    start = 2 + (_DJI_CAMERA_YAW - 1) * _DJI_ENTRY.size
    if note[10:13] != b"DJI" or len(note) < start + _DJI_ENTRY.size:
        return None
    tag, _, _, yaw_deg = _DJI_ENTRY.unpack_from(note, start)
    return float(yaw_deg) if tag == _DJI_CAMERA_YAW else None
