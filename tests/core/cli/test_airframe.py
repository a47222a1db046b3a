import json

import pytest

from h2auth_core.cli import main
from tests.support.ulog import write_ulog


@pytest.fixture
def h2auth(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_ulog(tmp_path / "ours.ulg", (0.02, -0.01, 0.0))
    return lambda words: (main(words.split()), *capsys.readouterr())


def test_a_certificate_knows_its_airframe_from_another(h2auth, tmp_path):
    write_ulog(tmp_path / "warmer.ulg", (0.025, -0.014, 0.002))
    write_ulog(tmp_path / "theirs.ulg", (0.02, 0.01, 0.0))
    number = h2auth("airframe ours.ulg")[1].strip()
    h2auth("ca new ca Carrier")
    assert h2auth(f"ca issue ca one one.pem --airframe {number.upper()}")[0] == 0

    status, output, _ = h2auth("airframe warmer.ulg --certificate one.pem")
    assert (status, output.split()[0]) == (0, number)
    status, output, _ = h2auth("airframe theirs.ulg --certificate one.pem --json")
    found = json.loads(output)
    assert (status, found["airframe"], found["number"] == number) == (1, "disagrees", False)
    assert found["gyroscope_rad_s"] == pytest.approx([0.02, 0.01, 0], abs=0.0005)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("airframe lost.ulg", "No such file"),
        ("airframe plain.pem", "no ULog"),
        ("airframe empty.ulg", "no ULog"),
        ("airframe cut.ulg", "cut.ulg"),
        ("airframe brief.ulg", "stand still"),
        ("airframe second.ulg", "another IMU"),
        ("airframe ours.ulg --certificate plain.pem", "no airframe's number"),
        ("airframe ours.ulg --number 12", "seven groups"),
        (f"ca issue ca two two.pem --airframe {'1' * 28}", "mistyped"),
    ],
)
def test_a_mistake_is_named(h2auth, tmp_path, words, cause):
    h2auth("ca new ca Carrier")
    h2auth("ca issue ca plain plain.pem")
    write_ulog(tmp_path / "brief.ulg", (0.0,) * 3, seconds=2)
    write_ulog(tmp_path / "second.ulg", (0.0,) * 3, CAL_GYRO_PRIME=12)
    (tmp_path / "cut.ulg").write_bytes((tmp_path / "ours.ulg").read_bytes()[:200])
    (tmp_path / "empty.ulg").touch()
    status, output, told = h2auth(words)

    assert (status, output, cause in told) == (2, "", True), told
    assert not (tmp_path / "two.pem").exists()
