"""Whole visits by thieves, with and without each defence: the tables of docs/security.md."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import tee
from pathlib import Path

from numpy.random import Generator

from ...checks.verdict import Outcome, Reason, Verdict
from ...simulator.conditions import Conditions
from ...simulator.relay import Relay
from ...simulator.trajectory import Trajectory
from ..bench import Bench
from ..figures import count, rate, table
from ..lessons import RELAYS
from ..trials import Setup, attempts, visit
from .attacks import QUIET_ATTACKS

_VISITS = 150
_LOUD_VISITS = 300
_LOUD_ATTACKS = ("dominant-sound", "loud-at-drone")
_LOUD_DB = (95, 100, 105, 110, 115)
_DEFENCES = {
    "`match` alone": {"level", "rotors", "motion", "liveness"},
    "No `level`": {"level"},
    "No `rotors`": {"rotors", "motion"},
    "No `liveness`": {"liveness"},
    "All checks": set(),
}
"""The checks that each column leaves out."""


def defences(bench: Bench) -> Iterator[str]:
    """Count the visits that open the box."""
    plain = bench.setup("defences")
    relays = [
        (f"`{scene}`{words}", replace(plain, vary=vary), scene)
        for words, vary in (("", None), (", with a look-alike", _with_a_look_alike))
        for scene in RELAYS
    ]
    strong = [(f"`{scene}`", replace(plain, vary=_strong), scene) for scene in RELAYS]
    strong.append(("`relay`, swung about", replace(plain, vary=_swung), "relay"))
    loud = replace(plain, vary=partial(_at_level, _LOUD_DB[0], _LOUD_DB[-1]))
    others = [(f"`{scene}`", loud, scene) for scene in (*_LOUD_ATTACKS, *QUIET_ATTACKS)]
    for title, cases in (
        ("Relays through ordinary loudspeakers", relays),
        ("Relays by a strong attacker", strong),
        ("Sound injected beside a look-alike", others),
    ):
        yield table(title, ("Scene", *_DEFENCES), (_row(bench, *case) for case in cases))
    header = ("At the drone", "Accepted", "Ended as `too_loud`")
    yield table("Loud attacks", header, (_loud_row(bench, level_db) for level_db in _LOUD_DB))


def opens(verdicts: Iterable[Verdict], left_out: set[str]) -> bool:
    """Tell whether a visit's attempts would open the box, if some checks did not exist."""
    for verdict in verdicts:
        failed = {name for name, check in verdict.checks.items() if check.passed is False}
        if verdict.accepted or (verdict.checks["match"].passed and failed and failed <= left_out):
            return True
        unnoticed = verdict.reason is Reason.TOO_LOUD and "level" in left_out
        if verdict.outcome is Outcome.REJECTED and not unnoticed:
            break
    return False


def _row(bench: Bench, name: str, setup: Setup, scene: str) -> list[str]:
    work = partial(_openings, bench.models, setup, scene)
    drones, *columns, last = zip(
        *bench.workers.map(work, bench.indices(_VISITS), scene), strict=True
    )
    return [name, *(str(sum(column)) for column in columns), rate(last, drones)]


def _openings(models: Path, setup: Setup, scene: str, index: int) -> tuple[str | bool, ...]:
    labels, verdicts = attempts(models, setup, scene, index)
    return labels["drone"], *map(opens, tee(verdicts, len(_DEFENCES)), _DEFENCES.values())


def _loud_row(bench: Bench, level_db: float) -> list[str]:
    vary = partial(_at_level, level_db, level_db)
    setup = replace(bench.setup(f"loud-{level_db}"), synthetic=True, vary=vary)
    work = partial(_loud_visit, bench.models, setup)
    verdicts = bench.workers.map(work, bench.indices(_LOUD_VISITS), f"{level_db} dB")
    return [
        f"{level_db} dB",
        count([each.accepted for each in verdicts]),
        count([each.reason is Reason.TOO_LOUD for each in verdicts]),
    ]


def _loud_visit(models: Path, setup: Setup, index: int) -> Verdict:
    return visit(models, setup, _LOUD_ATTACKS[index % len(_LOUD_ATTACKS)], index).verdict


def _with_a_look_alike(_: Generator, conditions: Conditions) -> Conditions:
    return replace(conditions, relay=replace(conditions.relay, look_alike=True))


def _strong(rng: Generator, conditions: Conditions) -> Conditions:
    return replace(conditions, relay=Relay.strong(rng))


def _swung(rng: Generator, conditions: Conditions) -> Conditions:
    """Move the monitor as a drone moves."""
    sway_m_s = Trajectory.hover(rng, conditions.trajectory.hold_m).sway_m_s
    return replace(conditions, relay=replace(Relay.strong(rng), sway_m_s=sway_m_s))


def _at_level(low_db: float, high_db: float, rng: Generator, conditions: Conditions) -> Conditions:
    return replace(conditions, loud_db=rng.uniform(low_db, high_db))
