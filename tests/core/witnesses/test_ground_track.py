import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image

from h2auth_core.errors import H2AuthError
from h2auth_core.lab.aerial.scenery import LENS, Camera, Water
from h2auth_core.witnesses.ground_track import GroundTrack, Lens, Pose
from h2auth_core.witnesses.ground_track.odometry import Step
from tests.support.ground import PIXEL_M, camera_over, speckles

START = Pose(0, 3, 4, 20, 1, 0)


def step_between(
    start, end, camera=None, *, believed=None, lens=LENS, turn=lambda picture: picture
):
    camera, track = camera or camera_over(), GroundTrack(lens)
    track.add(turn(camera.picture(start)), start)
    return track.add(turn(camera.picture(end)), believed or end)


def test_the_top_of_a_picture_is_ahead_and_its_right_is_to_the_right():
    """Cut by hand, since the renderer shares the witness's geometry. The nose points east."""
    height_m = 160 * PIXEL_M / math.tan(math.radians(35))
    track = GroundTrack(Lens(70))
    track.add(speckles().crop((100, 100, 420, 340)), Pose(0, 0, 0, height_m, 1, math.pi / 2))
    step = track.add(speckles().crop((110, 75, 430, 315)), Pose(1, 0, 0, height_m, 1, math.pi / 2))

    assert step.seen_m == pytest.approx([-10 * PIXEL_M, 25 * PIXEL_M], abs=0.01)


@pytest.mark.parametrize(("tilt", "row", "column"), [("pitch_rad", 1, 0), ("roll_rad", 0, 1)])
def test_raising_the_nose_looks_ahead_and_dipping_the_right_side_looks_left(tilt, row, column):
    spot = Image.new("L", (1024, 1024))
    spot.paste(255, (507, 507, 517, 517))
    above = Pose(0, -512 * PIXEL_M, 512 * PIXEL_M, 10, 1, 0, **{tilt: 0.1})
    found = np.argwhere(np.asarray(camera_over(spot).picture(above)) > 128).mean(axis=0)

    moved_px = 160 / math.tan(math.radians(35)) * math.tan(0.1)
    assert found == pytest.approx([119.5 + row * moved_px, 159.5 + column * moved_px], abs=1)


@pytest.mark.parametrize(
    "change",
    [{}, {"heading_rad": 2.0}, {"pitch_rad": -0.25, "roll_rad": 0.15}, {"height_m": 17}],
    ids=["level", "turning", "leaning", "descending"],
)
def test_a_step_is_measured_to_a_few_centimetres_whatever_gps_says(change):
    end = replace(START, time_s=0.5, north_m=5, east_m=2.5, **change)
    step = step_between(START, end, believed=replace(end, north_m=900))

    assert step.seen_m == pytest.approx([2, -1.5], abs=0.05)


def test_a_wrong_tilt_is_not_taken_for_a_step():
    start = replace(START, height_m=100)
    end = replace(start, time_s=0.5, pitch_rad=math.radians(1))
    step = step_between(start, end, believed=replace(end, pitch_rad=0))

    assert np.hypot(*step.seen_m) < 0.3 < 100 * math.tan(end.pitch_rad)


def test_a_camera_may_be_mounted_turned():
    end = replace(START, time_s=0.5, north_m=5, pitch_rad=0.1)
    sideways = Lens(math.degrees(2 * math.atan(0.75 * math.tan(math.radians(35)))), 90)
    step = step_between(START, end, lens=sideways, turn=lambda it: it.rotate(90, expand=True))

    assert step.seen_m == pytest.approx([2, 0], abs=0.05)


def furrows():
    return Image.fromarray(np.tile(np.repeat(np.uint8([60, 190]), 8), (1024, 64)))


@pytest.mark.parametrize(
    "camera",
    [
        lambda: camera_over(Image.new("L", (64, 64), 200)),
        lambda: camera_over(light=0.002),
        lambda: camera_over(furrows()),
        lambda: Camera(Water(rng := np.random.default_rng(0), 1.5, 20), rng),
    ],
    ids=["snow", "night", "furrows", "waves"],
)
def test_ground_that_cannot_be_followed_gives_no_step(camera):
    assert step_between(START, replace(START, time_s=0.5, north_m=4), camera()) is None


@pytest.mark.parametrize(
    "change",
    [{"north_m": 22}, {"time_s": 0}, {"height_m": 1}, {"roll_rad": 0.7}, {"accuracy_m": math.nan}],
    ids=["no overlap", "no later", "too low", "too steep", "unknown"],
)
def test_an_unusable_pair_gives_no_step(change):
    assert step_between(START, replace(START, **{"time_s": 0.5} | change)) is None


@pytest.mark.parametrize(
    "picture", [speckles(), Image.new("RGB", (1, 1)), speckles().resize((900, 3))]
)
def test_a_frozen_camera_accuses_nobody(picture):
    track = GroundTrack(LENS)
    for second in range(3):
        assert track.add(picture, replace(START, time_s=second, north_m=5 * second)) is None
    assert track.finding(3).testimony == "cannot_tell"


@cache
def flown(speed_m_s, gps=lambda t: 0, seen=1, seconds=15, accuracy_m=1.5):
    """Fly north. `gps` gives GPS's error, and `seen` the camera's, with east as imaginary."""
    track = GroundTrack(LENS)

    def at(time_s):
        place = complex(speed_m_s * time_s + gps(time_s))
        return Pose(time_s, place.real, place.imag, 40, 1, 0, accuracy_m=accuracy_m)

    for time_s in np.arange(0, seconds, 0.5):
        seen_m = complex(speed_m_s * 0.5 * seen)
        seen_m = np.array([seen_m.real, seen_m.imag])
        track.add_step(Step(at(time_s), at(time_s + 0.5), seen_m, 0.05**2 * np.eye(2)))
    return track


@pytest.mark.parametrize("speed_m_s", [0, 5])
@pytest.mark.parametrize("jump", [1.25, -1.25, 1.25j])
def test_a_jump_is_found_with_its_direction_despite_a_wrong_height_and_compass(speed_m_s, jump):
    finding = flown(speed_m_s, lambda t: jump * (t > 8), seen=1.05 + 0.07j).finding(15)

    assert finding.testimony == "disagrees"
    assert complex(finding.offset.north_m, finding.offset.east_m) == pytest.approx(jump, abs=0.15)


def test_a_wrong_height_and_compass_alone_raise_no_alarm():
    assert flown(10, seen=1.25 + 0.15j).finding(15).testimony == "agrees"


@pytest.mark.parametrize("seen", [1j, -1, 0])
def test_the_right_distance_in_another_direction_or_none_at_all_disagrees(seen):
    assert flown(5, seen=seen).finding(15).testimony == "disagrees"


def test_a_hover_that_is_slowly_dragged_away_disagrees():
    assert flown(0.3, lambda t: -0.3 * t).finding(15).testimony == "disagrees"


@pytest.mark.parametrize(("drift_m_s", "testimony"), [(0.3, "agrees"), (1, "disagrees")])
def test_a_receiver_that_owns_to_being_poor_is_allowed_more_but_not_everything(
    drift_m_s, testimony
):
    assert flown(0, lambda t: drift_m_s * t, accuracy_m=1000).finding(15).testimony == testimony


@pytest.mark.parametrize(("jump", "later"), [(2, "agrees"), (20, "disagrees")])
def test_only_a_gross_offset_is_remembered_for_the_whole_flight(jump, later):
    track = flown(0, lambda t: jump * (t > 3), seconds=40)

    assert track.finding(40, since_s=20).testimony == "disagrees"
    assert track.finding(40, since_s=38).testimony == later


def test_agreement_goes_stale():
    assert [flown(5).finding(at).testimony for at in (16, 20)] == ["agrees", "cannot_tell"]


@pytest.mark.parametrize("view_deg", [0, 170, math.nan])
def test_an_impossible_lens_is_refused(view_deg):
    with pytest.raises(H2AuthError, match="30 to 120"):
        Lens(view_deg)
