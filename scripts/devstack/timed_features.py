"""Each feature that needs no server, with fresh input of a given size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from h2auth_core import Recording, judge
from h2auth_core.checks.beacon import CODE_BYTES, beacon_sound, hear_beacon
from h2auth_core.checks.judge import examine
from h2auth_core.cli import main
from h2auth_core.drone.flight_log import FlightLog
from h2auth_core.picture import draw
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.ticket import Ticket, mint_tickets
from h2auth_core.simulator import pictures, render
from h2auth_core.table import Table
from h2auth_core.witnesses.airframe import bias_of
from h2auth_core.witnesses.airframe.traffic import Detector
from h2auth_core.witnesses.ground_track import Lens, Pose
from h2auth_core.witnesses.ground_track.photos import Photo, follow
from h2auth_core.witnesses.heard.detector import detect_drone
from h2auth_core.witnesses.seen.detector import see_drone
from h2auth_core.witnesses.seen.snapshot import open_picture

# The tests know how to write a drone's photographs and logs. They are untyped.
_GROUND, _ULOG = import_module("tests.support.ground"), import_module("tests.support.ulog")


@dataclass(frozen=True)
class Calls:
    """One job, as a function of the library and as the words after `h2auth`."""

    library: Callable[[], object] | None
    command: Sequence[object] | None


@dataclass(frozen=True)
class Feature:
    """`prepare` writes input of a size into a folder, from a seed."""

    name: str
    usual: int
    unit: str
    prepare: Callable[[Path, int, int], Calls]
    scales: bool = True


def _verify(folder: Path, seconds: int, seed: int, *, plot: bool = False) -> Calls:
    (take := render("genuine", seed=seed, duration_s=seconds)).save(folder)
    pair, report = (take.drone, take.verifier), take.whole_report
    files = folder / "drone.wav", folder / "verifier.wav", "--report", folder / "report.json"
    if plot:
        command = "verify", *files, "--plot", folder / "plot.png"
        return Calls(lambda: draw(examine(*pair, report=report)), command)
    return Calls(lambda: judge(*pair, report=report), ("verify", *files))


def _rotors(seconds: int, seed: int) -> Recording:
    sound = render("genuine", seed=seed, duration_s=3).verifier.resampled(48_000)
    return Recording(np.resize(sound.samples, seconds * sound.rate_hz), sound.rate_hz)


def _decode(folder: Path, seconds: int, seed: int) -> Calls:
    with (path := folder / "phone.m4a").open("wb") as file:
        _rotors(seconds, seed).encode(file, container="ipod", codec="aac")
    return Calls(lambda: Recording.from_file(path), None)


def _simulate(folder: Path, seconds: int, seed: int) -> Calls:
    command = "simulate", "relay", folder, "--seconds", seconds, "--seed", seed
    return Calls(lambda: render("relay", seed=seed, duration_s=seconds), command)


def _beacon(_folder: Path, seconds: int, seed: int) -> Calls:
    code = np.random.default_rng(seed).bytes(CODE_BYTES)
    samples, beacon = _rotors(seconds, seed).samples, beacon_sound(code).samples
    samples[: len(beacon)] += 0.1 * beacon
    return Calls(partial(hear_beacon, Recording(samples, 48_000), code), None)


def _hear(folder: Path, seconds: int, seed: int) -> Calls:
    with (path := folder / "porch.wav").open("wb") as file:
        (sound := _rotors(seconds, seed)).encode(file)
    return Calls(lambda: detect_drone(sound), ("detect", path))


def _see(folder: Path, megapixels: int, seed: int) -> Calls:
    rng, side = np.random.default_rng(seed), round(290 * megapixels**0.5)
    garden = pictures.garden(rng, (4 * side, 3 * side))
    scene = pictures.placed(garden, pictures.drone(rng), (2 * side, side), side // 2)
    scene.save(path := folder / "porch.jpg")
    return Calls(lambda: see_drone(open_picture(path)), ("detect", path))


def _track(folder: Path, photos: int, seed: int) -> Calls:
    camera, paths = _GROUND.camera_over(), []
    for second in range(photos):
        place = {"north_m": 2 * second + seed % 100, "east_m": second}
        picture = camera.picture(Pose(second, place["north_m"], second, 20, 0, 0))
        paths.append(path := folder / f"{second}.jpg")
        _GROUND.save_photo(
            path, picture.resize((2000, 1500)), second=second, heading_deg=0, **place
        )
    command = "track", *paths, "--height", 20, "--view", 70
    return Calls(lambda: follow(list(map(Photo.read, paths)), Lens(70), 20), command)


def _airframe(folder: Path, seconds: int, seed: int) -> Calls:
    bias = np.random.default_rng(seed).normal(0, 0.01, 3).tolist()
    path = _ULOG.write_ulog(folder / "flight.ulg", bias, seconds=seconds)

    def read() -> object:
        log = FlightLog.read(path)
        return bias_of(log.readings, log.corrections[0])

    return Calls(read, ("airframe", path))


def _table(path: Path, rows: int, seed: int) -> Path:
    labels = np.arange(rows) % 2
    statistics = np.random.default_rng(seed).lognormal(labels[:, None], 1, (rows, 10))
    names = ",".join([*"abcdefghij", "label"])
    np.savetxt(path, np.column_stack([statistics, labels]), "%.4g", ",", header=names, comments="")
    return path


def _train_traffic(folder: Path, rows: int, seed: int) -> Calls:
    table = _table(folder / "table.csv", rows, seed)
    return Calls(None, ("traffic", "train", table, folder / "detector.json"))


def _check_traffic(folder: Path, rows: int, seed: int) -> Calls:
    known, detector = _table(folder / "known.csv", 500, seed + 1), folder / "detector.json"
    main(["traffic", "train", str(known), str(detector)])
    table = _table(folder / "table.csv", rows, seed)
    command = "traffic", "check", table, detector
    return Calls(lambda: Detector.load(detector).abnormal(Table.read(table)), command)


def _tickets(folder: Path, _count: int, _seed: int) -> Calls:
    def mint() -> object:
        now = datetime.now(UTC)
        return Ticket.from_text(mint_tickets(now, now + timedelta(hours=1))[Role.DRONE].to_text())

    return Calls(mint, ("ticket", "new", folder / "{run}", "--home", "home"))


def _certificate(folder: Path, _count: int, _seed: int) -> Calls:
    main(["ca", "new", str(folder), "Carrier"])
    return Calls(None, ("ca", "issue", folder, "Drone", folder / "{run}.pem"))


FEATURES = (
    Feature("Judge a pair: `verify`", 3, "s", _verify),
    Feature("Judge and draw it: `verify --plot`", 3, "s", partial(_verify, plot=True)),
    Feature("Decode AAC at 48 kHz", 10, "s", _decode),
    Feature("Find the beacon", 2, "s", _beacon),
    Feature("Hear a drone: `detect`", 10, "s", _hear),
    Feature("See a drone in a JPEG: `detect`", 2, "megapixels", _see),
    Feature("Follow the ground: `track`", 6, "photographs", _track),
    Feature("Read an airframe's log: `airframe`", 60, "s", _airframe),
    Feature("Check link traffic: `traffic check`", 2000, "rows", _check_traffic),
    Feature("Learn link traffic: `traffic train`", 2000, "rows", _train_traffic),
    Feature("Simulate a relay: `simulate`", 3, "s", _simulate),
    Feature("Make a delivery's tickets: `ticket new`", 1, "pair", _tickets, scales=False),
    Feature("Issue a certificate: `ca issue`", 1, "drone", _certificate, scales=False),
)
"""In a command, `{run}` stands for a name that differs from run to run."""

IMPORTS = {
    "Python alone": "pass",
    "`import h2auth_core`": "import h2auth_core",
    "`from h2auth_core import judge`": "from h2auth_core import judge",
    "`from h2auth_core import detect_drone`": "from h2auth_core import detect_drone",
    "The door, for a dock or a home": "import h2auth_core.visit.door",
    "`h2auth drone`, before its first message": "import h2auth_core.cli.drone",
    "`h2auth dock`, likewise": "import h2auth_core.cli.dock",
}
