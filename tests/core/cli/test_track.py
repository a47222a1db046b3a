import json
import math
import struct

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from h2auth_core.cli import main
from h2auth_core.witnesses.ground_track import Pose
from h2auth_core.witnesses.ground_track.photos import Photo
from tests.support.ground import camera_over, save_photo


def flight(folder, *, jump_m=0, ground=None, **tags):
    """Fly north-east at 20 m, and name the photos against their order."""
    camera = camera_over(ground)
    return [
        save_photo(
            folder / f"{9 - second}.jpg",
            camera.picture(Pose(second, 2 * second, 2 * second, 20, 0, math.radians(30))),
            second=second,
            north_m=2 * second,
            east_m=2 * second + jump_m * (second > 3),
            **{"heading_deg": 30} | tags,
        )
        for second in range(6)
    ][::-1]


def track(capsys, photos, *options):
    status = main(["track", *map(str, photos), "--height", "20", *options])
    return status, *capsys.readouterr()


def test_an_honest_flight_agrees_step_by_step(tmp_path, capsys):
    status, output, _ = track(capsys, flight(tmp_path))

    assert status == 0
    assert output.splitlines()[0] == "8.jpg: camera 2.8 m towards 45°, GPS 2.8 m towards 45°"
    assert output.endswith("Ground track: the camera agrees with GPS\n")


def test_a_jump_in_the_tags_is_measured(tmp_path, capsys):
    status, output, _ = track(capsys, flight(tmp_path, jump_m=-2), "--json")

    result = json.loads(output)
    assert (status, result["ground_track"], len(result["steps"])) == (1, "disagrees", 5)
    assert result["offset_m"] == pytest.approx([0, -2], abs=0.2)


def test_featureless_ground_cannot_tell(tmp_path, capsys):
    status, output, _ = track(capsys, flight(tmp_path, ground=Image.new("L", (64, 64), 90)))

    assert (status, "Ground track: cannot tell" in output) == (1, True)


@pytest.mark.parametrize(
    ("tags", "cause", "options"),
    [
        ({"heading_deg": None}, "no heading", "--heading 30"),
        ({"focal_mm": 0}, "--view", "--view 70"),
    ],
)
def test_what_the_tags_lack_can_be_given(tmp_path, capsys, tags, cause, options):
    photos = flight(tmp_path, **tags)

    assert cause in track(capsys, photos)[2]
    assert track(capsys, photos, *options.split())[0] == 0


def test_the_heading_is_read_from_a_dji_makers_note(tmp_path):
    entries = [struct.pack("<HHI4s", 1, 2, 4, b"DJI")]
    entries += [struct.pack("<HHIf", tag, 11, 1, -13.0 * tag) for tag in range(2, 12)]
    with Image.open(flight(tmp_path, heading_deg=None)[0]) as photo:
        tags = photo.getexif()
        tags.get_ifd(IFD.Exif)[Base.MakerNote] = b"\x0b\0" + b"".join(entries)
        photo.save(tmp_path / "dji.jpg", exif=tags)

    assert Photo.read(tmp_path / "dji.jpg").heading_deg == -130


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("plain.png", "2 to 2000"),
        ("plain.png plain.png", "no time and GPS position"),
        ("text text", "not a picture"),
        ("lost lost", "No such file"),
    ],
)
def test_unusable_photos_are_named(tmp_path, capsys, names, cause):
    Image.new("L", (8, 8)).save(tmp_path / "plain.png")
    (tmp_path / "text").write_text("hello")
    status, output, told = track(capsys, [tmp_path / name for name in names.split()])

    assert (status, output, cause in told) == (2, "", True)
