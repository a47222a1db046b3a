from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from h2auth_core.errors import H2AuthError
from h2auth_core.witnesses.airframe import Correction, Number, Readings, bias_of
from h2auth_core.witnesses.airframe.number import TOLERANCES

BIAS = np.array([0.02, -0.01, 0.03, 0.2, -0.3, 0.4])
TURN = Rotation.from_euler("xz", [180, 90], degrees=True).as_matrix()
CALIBRATED = Correction(BIAS[:3], BIAS[3:], np.ones(3), TURN)


def standing(bias=BIAS, correction=CALIBRATED, *, slope_deg=0, seconds=6):
    """Return what an autopilot reports of a board with these biases."""
    gravity = Rotation.from_euler("y", slope_deg, degrees=True).apply([0, 0, -9.80665]) @ TURN
    noise = np.random.default_rng(0).normal(0, [0.002] * 3 + [0.02] * 3, (50 * seconds, 6))
    raw = np.hstack([np.zeros(3), gravity]) + bias + noise
    rates = raw[:, :3] - correction.gyro_offsets
    force = (raw[:, 3:] - correction.accel_offsets) * correction.accel_scales
    return Readings(np.arange(len(raw)) / 50, np.hstack([rates @ TURN.T, force @ TURN.T]))


@pytest.mark.parametrize(
    "correction",
    [
        CALIBRATED,
        replace(CALIBRATED, gyro_offsets=np.zeros(3)),
        replace(CALIBRATED, accel_offsets=BIAS[3:] - (0, 0, 0.3), accel_scales=np.full(3, 0.97)),
    ],
)
@pytest.mark.parametrize("slope_deg", [0, 5])
def test_the_bias_is_the_same_after_another_calibration_and_on_a_slope(correction, slope_deg):
    found = bias_of(standing(BIAS, correction, slope_deg=slope_deg), correction)

    assert (np.abs(found - BIAS) < TOLERANCES / 8).all()


def test_another_board_with_a_copy_of_the_calibration_has_another_number():
    enrolled = Number.of(bias_of(standing(), CALIBRATED))
    other = bias_of(standing(BIAS + np.eye(6)[1] * 0.02), CALIBRATED)

    assert enrolled.read_again(other) != enrolled


def test_seconds_of_handling_are_left_out():
    readings = standing(seconds=8)
    readings.values[:100, 2] += 0.2
    readings.values[300:350] = np.nan

    assert bias_of(readings, CALIBRATED) == pytest.approx(BIAS, abs=0.005)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda values: values[:0], "stand still"),
        (lambda values: values[:100], "stand still"),
        (lambda values: values + np.sin(np.arange(300))[:, None], "stand still"),
        (lambda values: values * 0, "not gravity"),
    ],
    ids=["nothing", "short", "shaking", "dead"],
)
def test_unusable_readings_are_refused(spoil, cause):
    values = spoil(standing().values)
    with pytest.raises(H2AuthError, match=cause):
        bias_of(Readings(np.arange(len(values)) / 50, values), CALIBRATED)


def test_the_number_holds_anywhere_within_the_tolerances_and_nowhere_outside():
    rng = np.random.default_rng(0)
    for bias in rng.normal(0, 2 * TOLERANCES, (100, 6)):
        number = Number.of(bias)
        assert number.read_again(bias + rng.uniform(-0.99, 0.99, 6) * TOLERANCES) == number
        assert (
            number.read_again(bias + rng.permutation([1.01, 0, 0, 0, 0, 0]) * TOLERANCES) != number
        )


def test_a_number_survives_typing_but_not_a_slip():
    text = str(Number.of(BIAS))
    assert text.startswith("00c8-ff9c-012c-00c8-fed4-0190-")
    assert Number.parse(f" {text.upper().replace('-', ' ')}\n").bias == pytest.approx(BIAS)
    with pytest.raises(H2AuthError, match="mistyped"):
        Number.parse(text.replace("00c8", "008c", 1))
    with pytest.raises(H2AuthError, match="seven groups"):
        Number.parse(text[:-1])
