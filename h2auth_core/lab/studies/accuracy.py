"""Genuine drones against the same drone at another moment, and the paper's parameter study."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...checks.policy import ATTEMPTS, AttemptPlan
from .. import plots
from ..baseline import CANDIDATES, classifiers
from ..bench import Bench
from ..families import AXES, LEFT_OUT
from ..figures import count, equal_error_rate, percent, rate, table
from ..sampling import at_distance, with_a_large_drone, with_any_latency
from ..trials import Trial

_ATTEMPTS = 10_000
_PER_CONDITION = 300
_DURATIONS_S = (1, 1.5, 2, 3, 4, 5)
_DISTANCES_M = (2.5, 5, 10, 20, 30, 45, 70)
_LEAST_EXAMPLES = 16
_COLUMNS = ("EER", "Paper's EER", "Genuine accepted", "Impostors accepted")


def accuracy(bench: Bench) -> Iterator[str]:
    """Measure the standard conditions, split them up, and compare the paper's classifiers."""
    standard = bench.setup("accuracy")
    trials = bench.crossed(standard, _ATTEMPTS, "accuracy")
    widest = replace(standard, name="widest", plan=ATTEMPTS[-1], vary=with_any_latency)
    first = replace(standard, name="first", plan=ATTEMPTS[0])
    synthetic = replace(standard, name="synthetic", synthetic=True)
    large = replace(synthetic, name="large", vary=with_a_large_drone)
    yield _summary(
        {
            "3 s": trials,
            "First attempt": bench.crossed(first, _ATTEMPTS // 10, "first attempt"),
            "Widest search": bench.crossed(widest, _ATTEMPTS // 10, "widest search"),
            "Synthetic rotors": bench.crossed(synthetic, _ATTEMPTS // 10, "synthetic rotors"),
            "Large synthetic rotors": bench.crossed(large, _ATTEMPTS // 20, "large rotors"),
        }
    )
    yield _conditions("drone", _split(trials, "drone"))
    families = {
        f"{axis.capitalize()}: {name}{' (left out)' * (name in LEFT_OUT)}": some
        for axis in AXES
        for name, some in _split(trials, axis).items()
    }
    yield _conditions("family", families)
    for label in ("flow level", "SNR", "background"):
        yield _conditions(label, _split(trials, label))
    yield _classifiers(bench, trials)
    if bench.plots:
        plots.errors(trials, bench.plots)
        plots.scores(trials, bench.plots)


def duration(bench: Bench) -> Iterator[str]:
    """Vary the length of both recordings."""
    setup = bench.setup("duration")
    results = {
        f"{seconds} s": bench.crossed(
            replace(setup, plan=AttemptPlan(seconds, 0)), _PER_CONDITION, f"{seconds} s"
        )
        for seconds in _DURATIONS_S
    }
    yield _conditions("duration", results)


def distance(bench: Bench) -> Iterator[str]:
    """Move the drone away from a porch whose own noise stays the same."""
    setup = bench.setup("distance")
    results = {
        f"{metres} m": bench.crossed(
            replace(setup, vary=partial(at_distance, metres)), _PER_CONDITION, f"{metres} m"
        )
        for metres in _DISTANCES_M
    }
    yield _conditions("distance", results)


def _split(trials: Sequence[Trial], label: str) -> dict[str, list[Trial]]:
    split = defaultdict(list)
    for trial in trials:
        split[trial.labels[label]].append(trial)
    return dict(sorted(split.items()))


def _accepted(trials: Sequence[Trial], *, genuine: bool) -> str:
    side = [trial for trial in trials if trial.genuine is genuine]
    return rate([each.verdict.accepted for each in side], [each.labels["drone"] for each in side])


def _errors(trials: Sequence[Trial]) -> list[str]:
    genuine = [trial.genuine for trial in trials]
    return [
        percent(equal_error_rate([trial.verdict.score for trial in trials], genuine)),
        percent(equal_error_rate([trial.paper_score for trial in trials], genuine)),
    ]


def _conditions(name: str, results: Mapping[str, Sequence[Trial]]) -> str:
    rows = (
        [
            condition,
            *_errors(trials),
            _accepted(trials, genuine=True),
            count([trial.verdict.accepted for trial in trials if not trial.genuine]),
        ]
        for condition, trials in results.items()
    )
    return table(f"By {name}", [name[0].upper() + name[1:], *_COLUMNS], rows)


def _summary(results: Mapping[str, Sequence[Trial]]) -> str:
    columns = [_summary_column(trials) for trials in results.values()]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    return table("The same drone at another moment", ["", *results], rows)


def _summary_column(trials: Sequence[Trial]) -> dict[str, str]:
    column = dict(zip(_COLUMNS[:2], _errors(trials), strict=True))
    genuine = [trial for trial in trials if trial.genuine]
    impostors = [trial for trial in trials if not trial.genuine]
    for name, side in zip(_COLUMNS[2:], (genuine, impostors), strict=True):
        column[name] = _accepted(side, genuine=side is genuine)
        column[f"{name} by the paper"] = count([trial.paper_score > 0 for trial in side])
    refusals = Counter(trial.verdict.reason for trial in genuine if not trial.verdict.accepted)
    return column | {
        "Genuine that pass `match`": count(
            [bool(each.verdict.checks["match"].passed) for each in genuine]
        ),
        "Highest impostor's score": f"{max(trial.verdict.score for trial in impostors):.1f}",
        "Genuine refused as": ", ".join(
            f"`{why}` {times}" for why, times in refusals.most_common()
        ),
    }


def _classifiers(bench: Bench, trials: Sequence[Trial]) -> str:
    candidates, genuine = bench.baseline_table
    bands = bench.judges.baseline.bands
    features = candidates[:, CANDIDATES.index(bands)]
    tested = np.array([trial.bands for trial in trials])
    rows = []
    for name, model in classifiers().items():
        row = [name]
        for size in (max(len(genuine) // 10, _LEAST_EXAMPLES), len(genuine)):
            model.fit(features[:size], genuine[:size])
            by_margin = hasattr(model, "decision_function")
            scores = (
                model.decision_function(tested) if by_margin else model.predict_proba(tested)[:, 1]
            )
            row.append(percent(equal_error_rate(scores, [trial.genuine for trial in trials])))
        rows.append(row)
    centre = "most prominent tone" if bands.by_prominence else "strongest frequency"
    title = f"The paper's classifiers, on bands {bands.width_share:g} times the {centre} wide"
    return table(title, ["Classifier", "EER, a tenth of the examples", "EER, all examples"], rows)
