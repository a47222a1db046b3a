"""Single seeded experiments: one scene, judged by the product and by the paper's matcher."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Floats
from ..checks.judge import judge
from ..checks.policy import ATTEMPTS, DEFAULT_POLICY, AttemptPlan, live_policy
from ..checks.sound import Sound
from ..checks.verdict import Outcome, Verdict
from ..simulator.conditions import Conditions
from ..simulator.scenes import perform
from ..simulator.sources import Flight, Source
from ..simulator.take import Take
from .baseline import CANDIDATES, Baseline
from .corpus import load_corpus
from .pairs import RealPair
from .sampling import testing_conditions
from .workers import generator

PAPER_PLAN = AttemptPlan(duration_s=3.0, allowance_s=0.0)


@dataclass(frozen=True)
class Setup:
    """What all trials of one experiment have in common."""

    corpus: Path | None
    seed: int
    name: str
    """Experiments of the same name meet the same drones and porches."""
    plan: AttemptPlan = PAPER_PLAN
    synthetic: bool = False
    """Whether to fly synthetic rotors, which report their speeds, in place of recordings."""
    vary: Callable[[Generator, Conditions], Conditions] | None = None

    def draw(
        self, index: int, *, training: bool = False
    ) -> tuple[Generator, Conditions, dict[str, str]]:
        """Return a trial's random numbers, its conditions, and the labels to sort results by."""
        rng = generator(self.seed, self.name, index)
        corpus = load_corpus(self.corpus)
        material = corpus.training if training else corpus.testing
        conditions, labels = testing_conditions(
            rng, replace(material, drones={}) if self.synthetic else material
        )
        return rng, self.vary(rng, conditions) if self.vary else conditions, labels


@dataclass(frozen=True, eq=False)
class Trial:
    """Both matchers' answers to one pair."""

    genuine: bool
    labels: Mapping[str, str]
    verdict: Verdict
    bands: Floats
    paper_score: float


@dataclass(frozen=True)
class Judges:
    """The product with some models, and the paper's matcher."""

    models: Path
    baseline: Baseline

    def hear(self, pair: RealPair, *, genuine: bool, labels: Mapping[str, str]) -> Trial:
        """Put one pair before both."""
        policy = replace(DEFAULT_POLICY, models=self.models)
        verdict = judge(pair.drone, pair.verifier, report=pair.report, policy=policy)
        bands = self.baseline.measure(pair.drone, pair.verifier)
        return Trial(genuine, labels, verdict, bands, float(self.baseline.svm(bands)[0]))


@dataclass(frozen=True)
class Visit:
    """How a whole visit ended."""

    labels: Mapping[str, str]
    attempts: int
    verdict: Verdict


def real_trial(judges: Judges, pair: RealPair, *, genuine: bool) -> Trial:
    """Judge two real recordings."""
    return judges.hear(pair, genuine=genuine, labels={"drone": pair.name})


def crossed_trials(judges: Judges, setup: Setup, index: int) -> list[Trial]:
    """Judge two genuine attempts, and the two impostors that swapping their recordings makes."""
    rng, conditions, labels = setup.draw(index)
    return [
        judges.hear(pair, genuine=genuine, labels=labels)
        for pair, genuine in _crossed(rng, conditions, setup.plan)
    ]


def baseline_examples(setup: Setup, index: int) -> list[tuple[Floats, bool]]:
    """Measure such four pairs from the training side, in every way that the paper allows."""
    rng, conditions, _ = setup.draw(index, training=True)
    examples = []
    for pair, genuine in _crossed(rng, conditions, setup.plan):
        drone, verifier = Sound.of(pair.drone), Sound.of(pair.verifier)
        examples.append((np.array([each.measure(drone, verifier) for each in CANDIDATES]), genuine))
    return examples


def scene_trial(judges: Judges, setup: Setup, scene: str, index: int, *, report: bool) -> Trial:
    """Judge one attempt of a scene."""
    rng, conditions, labels = setup.draw(index)
    take = _perform(scene, conditions, rng, setup.plan)
    pair = RealPair(scene, take.drone, take.verifier, take.whole_report if report else None)
    return judges.hear(pair, genuine=scene == "genuine", labels=labels)


def attempts(
    models: Path, setup: Setup, scene: str, index: int
) -> tuple[dict[str, str], Iterator[Verdict]]:
    """Return a porch's labels, and a visit's attempts there, each made when it is asked for."""
    rng, conditions, labels = setup.draw(index)

    def made(attempt: int) -> Verdict:
        take = _perform(scene, conditions, rng, ATTEMPTS[attempt])
        report = take.whole_report
        policy = live_policy(attempt, rotor_telemetry=report.rotor_speeds is not None)
        return judge(
            take.drone, take.verifier, report=report, policy=replace(policy, models=models)
        )

    return labels, map(made, range(len(ATTEMPTS)))


def visit(models: Path, setup: Setup, scene: str, index: int) -> Visit:
    """Make attempts as a home does, on one porch, until one settles the visit."""
    labels, verdicts = attempts(models, setup, scene, index)
    made = []
    for verdict in verdicts:
        made.append(verdict)
        if verdict.outcome is not Outcome.RETRY:
            break
    return Visit(labels, len(made), made[-1])


def single_attempt(models: Path, setup: Setup, scene: str, index: int) -> tuple[str, Verdict]:
    """Judge one attempt with its report, and name the drone."""
    rng, conditions, labels = setup.draw(index)
    take = _perform(scene, conditions, rng, setup.plan)
    policy = replace(DEFAULT_POLICY, models=models)
    verdict = judge(take.drone, take.verifier, report=take.whole_report, policy=policy)
    return labels["drone"], verdict


@dataclass(frozen=True)
class _Moment:
    """One of two moments of a drone that never overlap."""

    source: Source
    seed: int
    which: int

    def fly(self, rng: Generator, count: int, flights: int) -> list[Flight]:
        del rng
        both = self.source.fly(np.random.default_rng(self.seed), count, 2)
        return [both[self.which]] * flights


def _crossed(
    rng: Generator, conditions: Conditions, plan: AttemptPlan
) -> list[tuple[RealPair, bool]]:
    seed = int(rng.integers(2**32))
    moments = (
        replace(conditions, source=_Moment(conditions.source, seed, which)) for which in (0, 1)
    )
    takes = [_perform("genuine", moment, rng, plan) for moment in moments]
    return [
        (RealPair("crossed", keyed.drone, door.verifier, keyed.whole_report), keyed is door)
        for keyed in takes
        for door in takes
    ]


def _perform(scene: str, conditions: Conditions, rng: Generator, plan: AttemptPlan) -> Take:
    return perform(scene, conditions, rng, duration_s=plan.duration_s, allowance_s=plan.allowance_s)
