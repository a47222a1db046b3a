"""Made-up ground, and a camera on a MAVLink peer that looks down at it."""

import asyncio
from contextlib import asynccontextmanager, suppress
from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from h2auth_core.lab.aerial.scenery import Camera, Land
from h2auth_core.witnesses.ground_track import Pose

from .virtual_time import now

PIXEL_M = 0.04


@cache
def speckles(side=1024):
    """Return a picture with detail at every size."""
    rng = np.random.default_rng(0)
    layers = [
        Image.fromarray(rng.normal(0, 22, (side // cell,) * 2).astype(np.float32))
        for cell in (2, 8, 32)
    ]
    grey = sum(np.asarray(layer.resize((side, side), Image.Resampling.BICUBIC)) for layer in layers)
    return Image.fromarray((128 + grey).clip(0, 255).astype(np.uint8))


def camera_over(picture=None, **options):
    return Camera(Land(picture or speckles(), PIXEL_M), np.random.default_rng(1), **options)


def save_photo(path, picture, *, second, north_m, east_m, heading_deg=None, focal_mm=26):
    """Write a JPEG as a drone does, in the southern and western hemispheres."""
    tags = Image.Exif()
    tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"2027:01:01 12:00:{second:02}"
    tags.get_ifd(IFD.Exif)[Base.FocalLengthIn35mmFilm] = focal_mm
    second_m = 111_195 / 3600
    tags.get_ifd(IFD.GPSInfo).update(
        {
            GPS.GPSLatitudeRef: "S",
            GPS.GPSLatitude: (60, 0, 30 - north_m / second_m),
            GPS.GPSLongitudeRef: "W",
            GPS.GPSLongitude: (10, 0, 30 - 2 * east_m / second_m),
        }
        | ({} if heading_deg is None else {GPS.GPSImgDirection: float(heading_deg)})
    )
    picture.save(path, exif=tags, quality=90)
    return path


class PeerCamera:
    """Sees where the peer really is."""

    fault = "it is unplugged"

    def __init__(self, peer, picture=None):
        self.peer, self.plugged_in, self._camera = peer, True, camera_over(picture)

    def newest(self):
        peer = self.peer
        height_m = peer.height_m - (peer.ground_level_m or 0)
        pose = Pose(now(), peer.north_m, peer.lured_m, height_m, 0, peer.yaw, peer.pitch, peer.roll)
        return (self._camera.picture(pose), now()) if self.plugged_in else None


@asynccontextmanager
async def streaming(camera):
    """Serve a camera as Motion JPEG on loopback, and yield its URL."""

    async def serve(reader, writer):
        with suppress(OSError):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(
                b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=b\r\n\r\n"
            )
            while server.is_serving() and (shot := camera.newest()):
                shot[0].save(jpeg := BytesIO(), "JPEG", quality=90)
                head = f"--b\r\nContent-Type: image/jpeg\r\nContent-Length: {jpeg.tell()}\r\n\r\n"
                writer.write(head.encode() + jpeg.getvalue() + b"\r\n")
                await writer.drain()
                await asyncio.sleep(0.2)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/video"
