import io
import socket
import subprocess
import sys

import pytest

from h2auth_core.cli import main
from h2auth_core.drone.calibration import Calibration
from h2auth_core.protocol.roles import Role
from h2auth_core.simulator import render
from tests.support.world import tickets

PAIR = tickets()


@pytest.fixture
def drone(tmp_path, capsys):
    """Run the command against a port that refuses, and return its one line of complaint."""
    render("genuine", seed=0, duration_s=1).save(tmp_path)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refusing = f"mqtt://me:hunter2@127.0.0.1:{closed.getsockname()[1]}"

        def run(content, broker=refusing):
            (tmp_path / "ticket").write_bytes(content)
            options = ["--broker", broker, "--simulated", str(tmp_path)]
            assert main(["drone", str(tmp_path / "ticket"), *options]) == 2
            (line,) = capsys.readouterr().err.splitlines()
            assert "hunter2" not in line
            return line

        yield run


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_a_ticket_as_editors_save_it_gets_as_far_as_the_broker(drone, encoding):
    assert "cannot reach the broker" in drone(f"{PAIR[Role.DRONE].to_text()}\r\n".encode(encoding))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no ticket"),
        (bytes(10_000_000), "more than"),
        (PAIR[Role.HOME].to_text().encode(), "the home's ticket"),
    ],
    ids=["empty", "huge", "other side"],
)
def test_an_unusable_ticket_is_named(drone, content, cause):
    assert cause in drone(content)


@pytest.mark.parametrize("broker", ["", "broker", "http://broker", "mqtt://me:hunter2/x@broker"])
def test_an_unusable_broker_address_is_explained(drone, broker):
    assert "has the form" in drone(PAIR[Role.DRONE].to_text().encode(), broker)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--microphone default", "name a file that holds a ticket"),
        ("ticket --microphone default --calibrate hover", "takes no ticket"),
        ("ticket --microphone default --nudge", "--nudge needs --mavlink"),
        ("ticket --simulated . --mavlink tcp:127.0.0.1:1", "--mavlink needs --microphone"),
        ("ticket --microphone default --calibration hover", "cannot release a parcel"),
        ("ticket --microphone default --calibration ticket", "ticket is no calibration"),
        ("ticket --microphone default --calibration lost", "cannot read lost"),
        ("ticket --microphone default --mavlink COM3", "address is /dev/PORT"),
        ("ticket --microphone default --mavlink udpin:127.0.0.1:99999", "cannot open"),
        ("ticket --microphone default --mavlink {folder}/ticket", "cannot open"),
        ("ticket --microphone default --certificate ticket", "certificate"),
        ("ticket --microphone ftp://me:hunter2@127.0.0.1", "not that of an RTSP"),
        ("ticket --microphone default --camera /dev/video0", "--camera needs --mavlink"),
        ("ticket --microphone default --mavlink x --camera x", "needs --camera-view"),
        ("ticket - --microphone default", "no ticket"),
    ],
)
def test_a_mistake_gets_one_line_before_anything_is_opened(
    words, cause, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("H2AUTH_BROKER", "mqtt://me:hunter2@127.0.0.1:1")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xff\xfe")))
    (tmp_path / "ticket").write_text(PAIR[Role.DRONE].to_text())
    Calibration(-20).save("hover")

    assert main(["drone", *words.format(folder=tmp_path).split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert "hunter2" not in line


def test_a_ticket_with_no_broker_asks_for_one(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("H2AUTH_BROKER", raising=False)
    (tmp_path / "ticket").write_text(PAIR[Role.DRONE].to_text())

    assert main(["drone", str(tmp_path / "ticket"), "--microphone", "default"]) == 2
    assert "add --broker" in capsys.readouterr().err


def test_without_pymavlink_a_flight_controller_asks_for_the_extra(tmp_path):
    program = (
        "import sys; sys.modules['pymavlink'] = None;"
        " from h2auth_core.cli import main; sys.exit(main())"
    )
    words = "drone --calibrate hover --microphone default --mavlink udpin:127.0.0.1:0"
    ran = subprocess.run(
        [sys.executable, "-c", program, *words.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )

    assert (ran.returncode, ran.stdout, len(ran.stderr.splitlines())) == (2, "", 1)
    assert "'.[drone]'" in ran.stderr
