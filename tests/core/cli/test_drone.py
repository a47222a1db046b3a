import socket

import pytest

from h2auth_core.cli import main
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
