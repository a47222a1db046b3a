from pathlib import Path

import numpy as np

from h2auth_core.lab.aerial import visas
from h2auth_core.lab.bench import Bench
from h2auth_core.lab.studies import ground_track
from h2auth_core.lab.studies.airframe import airframe
from h2auth_core.lab.workers import Workers
from tests.support.ground import save_photo, speckles
from tests.support.ulog import write_ulog


def bench(corpus):
    return Bench(Workers(1), corpus, [], Path(), 0, 0.001, None)


def test_the_papers_method_sees_a_wrong_distance_but_not_a_wrong_direction():
    seconds = np.arange(21)
    alike = 1 - 0.02 * np.abs(np.subtract.outer(seconds, seconds))[None]
    north = np.column_stack([np.arange(41.0), np.zeros(41)])
    jumping = north + (north[:, :1] > 20) * (3, 0)

    errors_m = [visas.worst_error_m(alike, track)[0] for track in (north, north[:, ::-1], jumping)]
    assert max(errors_m[:2]) < 1e-9
    assert errors_m[2] >= 3


def test_the_ground_track_is_studied_over_the_last_flight_line(tmp_path, monkeypatch):
    (folder := tmp_path / "licensed/aerial").mkdir(parents=True)
    for second, (picture, heading_deg) in enumerate(
        [(speckles().point(lambda _: 99), 0), (speckles(), 180)]
    ):
        place = {"north_m": 0, "east_m": 0, "heading_deg": heading_deg}
        save_photo(folder / f"{second}.jpg", picture, second=second, **place)
    monkeypatch.setattr(ground_track, "USUAL", ground_track.USUAL[3:4])
    monkeypatch.setattr(ground_track, "HARD", ground_track.HARD[-2:-1])
    usual, hard, *_ = ground_track.ground_track(bench(tmp_path))

    assert "| All | 0 of 4 | 0 of 4 | 4 of 4 |" in usual
    assert "waves | 0 of 4 | 4 of 4 | 0 of 4 |" in hard


def test_airframes_are_studied_on_the_corpuss_logs(tmp_path):
    (folder := tmp_path / "licensed/imu").mkdir(parents=True)
    for name, bias in (("a", 0.02), ("b", -0.02)):
        write_ulog(folder / f"{name}.ulg", (bias, 0.0, 0.0))
    logs, _, traffic = airframe(bench(tmp_path))

    assert "later in its log | 2 of 2 |" in logs
    assert "Another board | 0 of 2 |" in logs
    assert "on another airframe" in traffic
