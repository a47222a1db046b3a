import json

import pytest

from h2auth_core.drone.calibration import Calibration
from h2auth_core.drone.errors import CalibrationError
from h2auth_core.drone.hearing import calibrate
from tests.support.sortie import Sortie, calibration_of
from tests.support.virtual_time import now, virtual_time

GOOD = {"version": 1, "level_db": -20.0, "blade_pass_hz": 200.0, "blades": 2}


@pytest.mark.parametrize("with_rotors", [True, False])
@virtual_time
async def test_a_saved_hover_lets_the_same_drone_deliver(with_rotors, tmp_path):
    async with Sortie() as sortie:
        agent, truth = sortie.agent, calibration_of(sortie.world.take, with_rotors=with_rotors)
        measured = await calibrate(agent.new_microphone, agent.rotors if with_rotors else None)
        measured.save(tmp_path / "hover.json")
        agent.calibration = Calibration.load(tmp_path / "hover.json")
        assert (await sortie.visit()).result.released

    assert agent.calibration == measured
    assert measured.level_db == pytest.approx(truth.level_db, abs=0.5)
    assert measured.blade_pass_hz == pytest.approx(truth.blade_pass_hz, rel=0.01)


@pytest.mark.parametrize(
    ("gain", "rpm", "cause"),
    [
        (lambda: 1000, 6000, "clips"),
        (lambda: 5 / now(), 6000, "hover steadily"),
        (lambda: 1, 60_000, "number of poles"),
    ],
    ids=["clipping", "fading", "electrical rpm"],
)
@virtual_time
async def test_a_hover_that_would_mislead_is_refused(gain, rpm, cause):
    async with Sortie() as sortie:
        sortie.gain, sortie.peer.rpm = gain, lambda: [rpm] * 4
        with pytest.raises(CalibrationError, match=cause):
            await calibrate(sortie.agent.new_microphone, sortie.agent.rotors)


def test_the_expected_level_follows_the_speed_only_so_far():
    calibration = Calibration(-20, 200)

    assert calibration.expected_level_db(220) == pytest.approx(-17.93, abs=0.01)
    for speed_hz in (100, 400):
        with pytest.raises(CalibrationError, match="calibrate again"):
            calibration.expected_level_db(speed_hz)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no calibration"),
        ("[" * 100_000, "no calibration"),
        ("[]", "no calibration"),
        (json.dumps(GOOD | {"version": 2}), "another version"),
        (json.dumps(GOOD | {"level_db": float("nan")}), "level_db"),
        (json.dumps(GOOD | {"level_db": 90}), "level_db"),
        (json.dumps(GOOD | {"blade_pass_hz": 0}), "blade_pass_hz"),
        (json.dumps({"version": 1, "level_db": -20, "blades": 2}), "blade_pass_hz"),
    ],
    ids=["empty", "deep", "list", "newer", "nan", "too loud", "no speed", "key missing"],
)
def test_an_unusable_file_is_named(text, cause, tmp_path):
    (tmp_path / "hover.json").write_text(text)
    with pytest.raises(CalibrationError, match=cause):
        Calibration.load(tmp_path / "hover.json")
