"""Single attempts with injected sound, a loud relay, no rotors at all, or a second drone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from numpy.random import Generator

from ...simulator.conditions import Conditions
from ..bench import Bench
from ..corpus import load_corpus, pick
from ..figures import count, rate, table
from ..sampling import with_a_loud_relay, with_an_ideal_attacker, with_shared_noise
from ..speech import babble
from ..trials import Setup, scene_trial

QUIET_ATTACKS = ("quiet-noise", "quiet-at-drone", "quiet-at-door")

_ATTEMPTS = 1000
_FEWER_ATTEMPTS = 300
_BABBLE_SAMPLES = 96_000
_COLUMNS = ("Scene", "Accepted", "`match` alone", "Accepted by the paper")

Case = tuple[str, Setup, str]
"""A row's name, its conditions and its scene."""


def attacks(bench: Bench) -> Iterator[str]:
    """Count what gets through in 3 s."""
    plain = bench.setup("attacks")
    quiet = [(f"`{scene}`", plain, scene) for scene in QUIET_ATTACKS]
    yield _table(bench, "Quiet injections, without a report", quiet, _ATTEMPTS, report=False)
    harder = [
        (f"`{scene}`, {words}", setup, scene)
        for words, setup in (
            ("synthetic rotors", replace(plain, synthetic=True)),
            ("an ideal loudspeaker", replace(plain, vary=with_an_ideal_attacker)),
        )
        for scene in QUIET_ATTACKS
    ]
    yield _table(bench, "The same, in other conditions", harder, _FEWER_ATTEMPTS, report=False)
    shared = [
        (name, replace(plain, vary=vary), "no-rotors")
        for name, vary in (
            ("Speech", partial(_with_speech, bench.corpus)),
            ("Music", _with_music),
            ("Noise", with_shared_noise),
        )
    ]
    yield _table(bench, "No rotors on either side", shared, _FEWER_ATTEMPTS, report=False)
    loud = replace(plain, vary=with_a_loud_relay)
    beside = [
        ("A loud `relay` under a look-alike", loud, "relay"),
        ("A loud `relay-ground` under a look-alike", loud, "relay-ground"),
        ("`second-drone`", plain, "second-drone"),
    ]
    yield _table(bench, "Two drones' sound at the door", beside, _FEWER_ATTEMPTS, report=True)


def _table(bench: Bench, title: str, cases: Sequence[Case], attempts: int, *, report: bool) -> str:
    rows = []
    for name, setup, scene in cases:
        work = partial(scene_trial, bench.judges, setup, scene, report=report)
        trials = bench.workers.map(work, bench.indices(attempts), scene)
        drones = [trial.labels["drone"] for trial in trials]
        rows.append(
            [
                name,
                rate([trial.verdict.accepted for trial in trials], drones),
                count([bool(trial.verdict.checks["match"].passed) for trial in trials]),
                count([trial.paper_score > 0 for trial in trials]),
            ]
        )
    return table(title, _COLUMNS, rows)


def _with_speech(corpus: Path | None, rng: Generator, conditions: Conditions) -> Conditions:
    speech = load_corpus(corpus).testing.speech
    programme = pick(rng, speech)[1] if speech else babble(rng, _BABBLE_SAMPLES)
    return replace(conditions, programme=programme)


def _with_music(_: Generator, conditions: Conditions) -> Conditions:
    return replace(conditions, programme=None)
