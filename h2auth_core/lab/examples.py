"""Turn simulated and real attempts into the quantities that models are fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..checks.evidence import Evidence
from ..checks.judge import gather
from ..checks.match import match_quantities
from ..checks.quantities.following import following
from ..checks.report import RotorSpeeds
from ..checks.sound import RATE_HZ
from ..checks.verdict import Reason
from ..simulator.sources import Airframe
from .corpus import load_corpus
from .lessons import UNFLOWN, draw_lesson
from .pairs import RealPair
from .workers import generator

Quantities = Mapping[str, float]

_REPORTED_SHARE = 0.6
_LEAST_LIKENESS = 13.0
"""The sum of the search's measures, a little below what `match` asks for with any model."""


@dataclass(frozen=True, eq=False)
class Example:
    """What was measured on one attempt: little, unless the pair could pass `match`."""

    kind: str
    match: Quantities | None
    quantities: Quantities | None = None
    motion: Quantities | None = None
    wrong_motion: Quantities | None = None
    """The same sounds with the rotor speeds of another flight."""
    labels: Mapping[str, str] = field(default_factory=dict)


def simulated_example(corpus: Path | None, seed: int, index: int) -> Example:
    """Render an attempt from the corpus's training side."""
    rng = generator(seed, "training", index)
    lesson = draw_lesson(rng, load_corpus(corpus).training)
    take, source = lesson.take, lesson.conditions.source
    wrong = None
    if lesson.kind == "genuine" and isinstance(source, Airframe):
        speeds_hz = source.speeds_hz(rng, len(take.drone.samples) + 1)
        telemetry = replace(lesson.conditions.telemetry, lag_s=0)
        wrong = telemetry.read(rng, speeds_hz, 0, take.drone.duration_s)
    reported = lesson.kind not in UNFLOWN and rng.random() < _REPORTED_SHARE
    attempt = RealPair(lesson.kind, take.drone, take.verifier, take.whole_report)
    example = example_of(lesson.kind, attempt, wrong)
    if example.quantities and not reported:
        example = replace(example, quantities={**example.quantities, "reported": 0.0})
    return replace(example, labels=lesson.labels)


def example_of(kind: str, attempt: RealPair, wrong: RotorSpeeds | None = None) -> Example:
    """Measure one attempt as `judge` does."""
    evidence = gather(attempt.drone, attempt.verifier, attempt.report)
    if isinstance(evidence, Reason):
        return Example(kind, None)
    match = match_quantities(evidence.search)
    if not is_alike(evidence):
        return Example(kind, match)
    start_s = evidence.pair.start / RATE_HZ
    misreported = following(evidence.tones, wrong, start_s) if wrong else None
    return Example(kind, match, evidence.quantities, evidence.following, misreported)


def is_alike(evidence: Evidence) -> bool:
    """Tell whether a pair could pass `match`."""
    return sum(match_quantities(evidence.search).values()) >= _LEAST_LIKENESS
