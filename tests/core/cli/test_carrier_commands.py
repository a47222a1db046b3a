"""`h2auth ticket`, `h2auth ca`, and what `h2auth dock` refuses."""

import json
import shlex
import stat
from pathlib import Path

import pytest
from cryptography import x509

from h2auth_core.cli import main
from h2auth_core.protocol.credentials import Identity
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.ticket import read_ticket_file

UNIT = Path("deploy/h2auth-dock.service").read_text()


@pytest.fixture
def h2auth(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        out, err = capsys.readouterr()
        assert "hunter2" not in out + err
        assert len(err.splitlines()) == (1 if status else 0)
        return err if status else out

    return run


def test_each_ticket_gets_its_own_login_and_showing_one_gives_no_secret(h2auth):
    made = h2auth(
        "ticket new tea --home elm-7 --start 2090-05-01T09:00+09:00 --beacon-range 8"
        " --home-broker wss://elm-7:hunter2@carrier.example/mqtt"
        " --drone-broker mqtts://drone-1:hunter2@carrier.example"
    )
    shown = json.loads(h2auth("ticket show tea/home.txt"))

    assert shown == json.loads(made) | {"role": "home", "broker": "carrier.example:443"}
    assert (shown["start"], shown["end"]) == (
        "2090-05-01T00:00:00+00:00",
        "2090-05-01T04:00:00+00:00",
    )
    assert (shown["topic"], shown["beacon_range_m"]) == (f"h2auth/elm-7/{shown['delivery_id']}", 8)
    assert read_ticket_file(Path("tea/drone.txt"), Role.DRONE).broker.parts.username == "drone-1"
    assert stat.S_IMODE(Path("tea/drone.txt").stat().st_mode) == 0o600
    assert "holds tickets already" in h2auth("ticket new tea --home elm-7", 2)


def test_a_ticket_lists_the_drones_that_were_revoked_before_it(h2auth):
    h2auth("ca new ca 'Swift Parcels'")
    for name in ("one", "one-b"):
        h2auth(f"ca issue ca {name} {name}.pem")
    h2auth("ca revoke ca one")
    h2auth("ca revoke ca one")
    assert '"certificate"' in h2auth("ticket new tea --home elm-7 --ca ca")

    listed = x509.load_der_x509_crl(read_ticket_file(Path("tea/home.txt")).carrier.revoked)
    revoked = Identity.from_pem(Path("one.pem").read_bytes()).certificate
    assert [entry.serial_number for entry in listed] == [revoked.serial_number]
    assert read_ticket_file(Path("tea/drone.txt")).needs_certificate
    assert "File exists" in h2auth("ca new ca Again", 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ticket show missing", "No such file"),
        ("ticket new x --home a/#", "a home's name"),
        ("ticket new x --home a --start tomorrow", "no ISO 8601"),
        ("ticket new x --home a --start 2020-01-01", "already over"),
        ("ticket new x --home a --beacon-range nan", "range must be"),
        ("ticket new x --home a --home-broker mqtt://a:hunter2@b", "must use TLS"),
        ("ticket new x --home a --home-broker mqtts://a:hunter2/x@b", "has the form"),
        ("ticket new x --home a --ca missing", "ca.pem: No such file"),
        ("ticket new x --home a --broker-ca /dev/null", "no PEM certificate"),
        ("ca issue ca ../x x.pem", "a name has"),
        ("ca issue ca x x.pem --days 0", "lasts 1 to"),
        ("ca revoke ca x", "issued nothing"),
        ("dock x --broker mqtt://unused --microphone default", "needs --lid-pin"),
        ("dock x --broker mqtt://unused --simulated x --range 99", "--range must be"),
        ("dock x --broker mqtt://unused --simulated x --tickets missing", "no folder"),
        ("dock x --broker nonsense --microphone 'a|b' --lid-pin 17", "ALSA device"),
    ],
)
def test_unusable_input_gets_one_line_and_writes_nothing(h2auth, line, cause):
    assert cause in h2auth(line, 2)
    assert list(Path().iterdir()) == []


def test_the_systemd_units_command_is_understood_and_a_reset_gives_a_new_code(h2auth, monkeypatch):
    monkeypatch.setenv("H2AUTH_BROKER", "mqtt://unused")
    line = UNIT.split("ExecStart=/opt/h2auth/bin/h2auth ")[1].splitlines()[0]
    reset = f"{line.replace('/var/lib/h2auth-dock', 'state')} --reset"
    first, second = json.loads(h2auth(reset)), json.loads(h2auth(reset))

    assert first["dock_id"] == second["dock_id"]
    assert first["pairing_code"] != second["pairing_code"]
