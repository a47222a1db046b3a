"""Single attempts by attackers who inject sound, and by a second drone."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...checks.verdict import Reason
from ..bench import Bench
from ..figures import count, rate, table
from ..sampling import on_a_test_stand, with_an_ideal_attacker
from ..trials import Setup, scene_trial

QUIET_ATTACKS = ("quiet-noise", "quiet-at-drone", "quiet-at-door")

_ATTEMPTS = 1000
_FEWER_ATTEMPTS = 200
_COLUMNS = ("Scene", "Accepted", "`match` alone", "Called `second_drone`", "Accepted by the paper")


def attacks(bench: Bench) -> Iterator[str]:
    """Count what gets through in 3 s."""
    setup = bench.setup("attacks")
    for title, variant, attempts in (
        ("Quiet attacks without a report", setup, _ATTEMPTS),
        ("The same, synthetic rotors", replace(setup, synthetic=True), _FEWER_ATTEMPTS),
        (
            "The same, an ideal loudspeaker",
            replace(setup, vary=with_an_ideal_attacker),
            _FEWER_ATTEMPTS,
        ),
        ("The same, on a test stand", replace(setup, vary=on_a_test_stand), _FEWER_ATTEMPTS),
    ):
        rows = (_row(bench, variant, scene, attempts, report=False) for scene in QUIET_ATTACKS)
        yield table(title, _COLUMNS, rows)
    row = _row(bench, setup, "second-drone", _FEWER_ATTEMPTS, report=True)
    yield table("A second drone, with a reported level", _COLUMNS, [row])


def _row(bench: Bench, setup: Setup, scene: str, attempts: int, *, report: bool) -> list[str]:
    work = partial(scene_trial, bench.judges, setup, scene, report=report)
    trials = bench.workers.map(work, bench.indices(attempts), scene)
    verdicts = [trial.verdict for trial in trials]
    return [
        f"`{scene}`",
        rate([each.accepted for each in verdicts], [trial.labels["drone"] for trial in trials]),
        count([bool(each.checks["match"].passed) for each in verdicts]),
        count([each.reason is Reason.SECOND_DRONE for each in verdicts]),
        count([trial.paper_score > 0 for trial in trials]),
    ]
