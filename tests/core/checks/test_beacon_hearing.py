import numpy as np
import pytest

from h2auth_core import Recording
from h2auth_core.checks.beacon import ArrayRecording, beacon_sound, hear_beacon
from h2auth_core.errors import UnusableAudioError

CODE, OTHER_CODE = b"a" * 16, b"b" * 16
RATE_HZ = 48_000
SQUARE_M = [(0, 0), (0.009, 0), (0.009, 0.009), (0, 0.009)]
STEP_S = 0.0003


def heard(*arrivals, noise=0.01, code=CODE, seed=0):
    """Return 1.5 s with the code at each (time, amplitude), delayed exactly."""
    count = round(1.5 * RATE_HZ)
    hz = np.fft.rfftfreq(count, 1 / RATE_HZ)
    response = sum(size * np.exp(-2j * np.pi * hz * at_s) for at_s, size in arrivals)
    samples = np.fft.irfft(np.fft.rfft(beacon_sound(code).samples, count) * response)
    return Recording(samples + np.random.default_rng(seed).normal(0, noise, count), RATE_HZ)


def on_an_array(*arrivals):
    """Each arrival is (time, amplitude, bearing), from 45 degrees below."""

    def lead_s(position_m, bearing_deg):
        angle = np.radians(bearing_deg)
        return np.dot(position_m, [np.cos(angle), np.sin(angle)]) * 0.5**0.5 / 343

    channels = (
        heard(*((at_s - lead_s(place, deg), size) for at_s, size, deg in arrivals), seed=index)
        for index, place in enumerate(SQUARE_M)
    )
    return ArrayRecording(tuple(channels), SQUARE_M)


@pytest.mark.parametrize("rate_hz", [44_100, 48_000, 96_000])
@pytest.mark.parametrize("at_s", [0, 0.3217])
def test_the_arrival_is_timed_at_any_wide_rate(rate_hz, at_s):
    found = hear_beacon(heard((at_s, 1)).resampled(rate_hz), CODE)
    assert found.arrival_s == pytest.approx(at_s, abs=STEP_S)
    assert not found.second_source
    assert found.bearing_deg is None


def test_a_beacon_far_below_the_noise_is_heard():
    assert hear_beacon(heard((0.3, 0.3), noise=1), CODE).arrival_s == pytest.approx(0.3, abs=STEP_S)


def test_a_beacon_that_the_recording_cuts_off_is_heard():
    found = hear_beacon(heard((0.6, 1)).cut(0, 1.15), CODE)
    assert found.arrival_s == pytest.approx(0.6, abs=STEP_S)


def test_a_loud_whine_does_not_mask_the_beacon():
    samples = heard((0.3, 0.02)).samples
    whine = 0.5 * np.sin(2 * np.pi * 18_300 / RATE_HZ * np.arange(len(samples)))
    assert hear_beacon(Recording(samples + whine, RATE_HZ), CODE)


@pytest.mark.parametrize("rate_hz", [47_850, 48_150])
def test_a_drone_that_moves_at_a_metre_a_second_hears_it(rate_hz):
    moving = Recording(heard((0.3, 0.3), noise=1).samples, rate_hz)
    middle_s = 0.7 * RATE_HZ / rate_hz
    assert hear_beacon(moving, CODE).arrival_s == pytest.approx(middle_s - 0.4, abs=STEP_S)


def test_the_first_arrival_counts_although_an_echo_is_louder():
    found = hear_beacon(heard((0.3, 0.7), (0.31, 1)), CODE)
    assert found.arrival_s == pytest.approx(0.3, abs=STEP_S)
    assert not found.second_source


def test_noise_with_a_comb_for_a_spectrum_does_not_bring_the_arrival_forward():
    comb = heard((0.3, 1), (0.3025, 1), code=OTHER_CODE).samples
    found = hear_beacon(Recording(heard((0.3, 0.5)).samples + comb, RATE_HZ), CODE)
    assert found.arrival_s == pytest.approx(0.3, abs=STEP_S)


@pytest.mark.parametrize("copy", [(0.32, 3), (0.45, 0.8)], ids=["louder", "later"])
def test_a_copy_that_no_echo_explains_is_a_second_source(copy):
    assert hear_beacon(heard((0.3, 1), copy), CODE).second_source


@pytest.mark.parametrize(
    "sound",
    [
        heard((0.3, 1), code=OTHER_CODE),
        heard((0.3, 1)).resampled(32_000),
        heard((0, 1)).cut(0, 0.5),
        Recording(np.zeros(RATE_HZ), RATE_HZ),
        Recording(np.eye(1, RATE_HZ, 9000)[0] * 1e38, RATE_HZ),
        Recording(heard((0.3, 5)).samples.clip(-1, 1), RATE_HZ),
    ],
    ids=["another code", "narrow", "short", "silent", "one click", "clipped"],
)
def test_nothing_is_heard_without_a_clean_beacon(sound):
    assert hear_beacon(sound, CODE) is None


@pytest.mark.parametrize("bearing_deg", [10, 135, 280])
def test_an_array_gives_the_bearing_of_the_direct_sound(bearing_deg):
    found = hear_beacon(on_an_array((0.3, 1, bearing_deg), (0.31, 0.5, bearing_deg + 90)), CODE)
    assert found.bearing_deg == pytest.approx(bearing_deg, abs=2)
    assert not found.second_source


@pytest.mark.parametrize(("bearing_deg", "second"), [(45, False), (160, True)])
def test_an_array_tells_an_equally_loud_copy_by_its_direction(bearing_deg, second):
    sound = on_an_array((0.3, 1, 40), (0.31, 1, bearing_deg))
    assert hear_beacon(sound, CODE).second_source is second


@pytest.mark.parametrize(
    ("positions_m", "message"),
    [
        ([(0, 0), (0.009, 0), (0.018, 0)], "not on one line"),
        ([(0, 0), (0.04, 0), (0, 0.04)], "gaps up to"),
        ([*SQUARE_M[:3], (0.3, 0)], "within 0.1 m"),
        ([(0, 0), (0.009,), "x"], "two or three numbers"),
        ([(0, 0), (0.009, 0), (0, np.nan)], "two or three numbers"),
        (SQUARE_M, "one position for each channel"),
    ],
)
def test_an_unusable_array_is_named(positions_m, message):
    with pytest.raises(UnusableAudioError, match=message):
        ArrayRecording((heard((0.3, 1)),) * 3, positions_m)


def test_an_array_needs_channels_of_one_length():
    sound = heard((0.3, 1))
    with pytest.raises(UnusableAudioError, match="one rate and one length"):
        ArrayRecording((sound, sound, sound.cut(0, 1)), SQUARE_M[:3])
