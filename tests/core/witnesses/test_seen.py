from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image
from scipy.signal import correlate

from h2auth_core import H2AuthError, see_drone
from h2auth_core.lab.seen.layers import folded
from h2auth_core.models.network import SHIPPED
from h2auth_core.simulator.pictures import captioned, view
from h2auth_core.witnesses.seen import features
from h2auth_core.witnesses.seen.snapshot import read_picture
from h2auth_core.witnesses.seen.windows import Box, find_windows


def encoded(picture, kind="JPEG", **options):
    picture.save(file := BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(("factor", "mode"), [(0.5, "RGB"), (1, "L"), (4, "RGBA")])
def test_a_drone_is_boxed_in_the_pixels_of_the_picture_that_was_given(factor, mode):
    picture = view("drone").resize((int(640 * factor), int(480 * factor))).convert(mode)
    sighting = see_drone(picture)

    assert sighting.probability > 0.5
    assert sighting.box.overlap(Box.around(320 * factor, 160 * factor, 140 * factor)) > 0.4


@pytest.mark.parametrize("thing", [None, "loudspeaker"])
@pytest.mark.parametrize("seed", range(3))
def test_a_garden_and_a_loudspeaker_are_no_drone(thing, seed):
    sighting = see_drone(view(thing, seed))

    assert (sighting.drone, sighting.box, sighting.probability < 0.5) == (False, None, True)


@pytest.mark.parametrize("seed", range(5))
def test_a_cameras_caption_is_no_drone(seed):
    assert not see_drone(captioned(np.random.default_rng(seed), view(None, seed))).drone


@pytest.mark.parametrize("size", [(1, 1), (19, 19), (5000, 20), (30, 700), (333, 217)])
def test_darkness_and_noise_of_any_shape_show_no_drone(size):
    noise = np.random.default_rng(0).integers(256, size=(size[1], size[0], 3), dtype=np.uint8)

    assert not see_drone(Image.new("RGB", size)).drone
    assert not see_drone(Image.fromarray(noise)).drone


@pytest.mark.parametrize(("x", "y", "side"), [(200, 100, 10), (90, 150, 70), (305, 16, 20)])
def test_the_first_window_frames_the_one_thing_in_the_sky(x, y, side):
    sky, thing = Image.new("RGB", (320, 240), "skyblue"), Box.around(x, y, side)
    sky.paste("black", tuple(map(int, thing.corners)))
    window = find_windows(sky)[0]

    assert window.centre == pytest.approx((x, y), abs=side / 5)
    assert side < window.width < 2.5 * side


def test_a_folded_layer_is_a_convolution_and_its_normalisation():
    rng = np.random.default_rng(0)
    norm = {
        name: rng.uniform(0.5, 2, 2) for name in ("weight", "bias", "running_mean", "running_var")
    }
    kernels, maps = rng.normal(size=(2, 4, 3, 3)), rng.normal(size=(4, 6, 6))
    layer = folded({"c.weight": kernels} | {f"n.{key}": norm[key] for key in norm}, "c", "n")
    padded = np.pad(maps, ((0, 0), (1, 1), (1, 1)))
    plain = np.dstack([correlate(padded, kernel, "valid")[0] for kernel in kernels])[::2, ::2]
    wanted = (plain - norm["running_mean"]) / norm["running_var"] ** 0.5 * norm["weight"]

    got = features._convolve(maps.transpose(1, 2, 0)[np.newaxis], layer, 2)[0]
    assert got == pytest.approx(wanted + norm["bias"], abs=0.02)


def test_the_weights_stay_under_2_mb():
    assert 1e6 < sum(path.stat().st_size for path in SHIPPED.glob("seen*.npz")) < 2e6


def test_a_phones_picture_is_turned_the_right_way_up():
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6

    assert read_picture(BytesIO(encoded(view(None), exif=exif))).size == (480, 640)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a JPEG"),
        (encoded(view(None))[:3000], "damaged"),
        (encoded(Image.new("1", (8000, 7000)), "PNG"), "50 megapixels"),
    ],
    ids=["empty", "postscript", "cut off", "huge"],
)
def test_what_is_no_picture_is_refused(content, cause):
    with pytest.raises(H2AuthError, match=cause):
        read_picture(BytesIO(content))
