"""The ways to detect a loudspeaker, each fitted to the same attempts and tested on the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ...audio.spectra import Floats
from ...checks import liveness
from ...checks.judge import gather
from ...checks.verdict import Reason
from ...simulator.scenes import perform
from ...simulator.take import Take
from ..bench import Bench
from ..corpus import load_corpus
from ..examples import is_alike
from ..figures import equal_error_rate, percent, table
from ..fitting import fit_committee
from ..lessons import RELAYS, draw_lesson
from ..liveness.paper import PaperLiveness, paper_features
from ..liveness.srvoice import Segments, SparseClassifier
from ..trials import PAPER_PLAN, Setup
from ..workers import generator

_TRAINING = 2400
_LEAST_TRAINING = 60
_TESTS = 1200
_TEST_SCENES = ("genuine", "porch-music", "genuine", *RELAYS)
_COMBINATIONS = {
    "Movement alone": liveness.MOVEMENT,
    "Echoes alone": liveness.ECHOES,
    "Colour alone": liveness.COLOUR,
    "Tones alone": liveness.TONES,
    "All four, as shipped": liveness.MODEL.features,
}


@dataclass(frozen=True, eq=False)
class Measured:
    """Every method's view of one attempt."""

    scene: str
    live: bool
    played: bool
    """Whether any loudspeaker was on."""
    quantities: Mapping[str, float]
    paper: Floats
    segments: Segments


def liveness_methods(bench: Bench) -> Iterator[str]:
    """Give each method's equal error rate against each feed."""
    size = max(len(bench.indices(_TRAINING)), _LEAST_TRAINING)
    tests = max(len(bench.indices(_TESTS)), 2 * len(_TEST_SCENES))
    training, testing = (
        [each for each in bench.workers.map(work, range(count), title) if each]
        for work, count, title in (
            (partial(_training, bench.corpus, bench.seed), size, "training"),
            (partial(_testing, bench.setup("methods")), tests, "testing"),
        )
    )
    live, played = np.array([(each.live, each.played) for each in training]).T
    paper = PaperLiveness.fit(np.array([each.paper for each in training]), played, ~live)
    sparse = SparseClassifier.fit([each.segments for each in training], live)
    scores = {
        "The paper's two SVMs": paper(np.array([each.paper for each in testing])),
        "SRVoice": np.array([sparse(each.segments) for each in testing]),
    }
    for name, features in _COMBINATIONS.items():
        network = fit_committee(_stacked(training, features), live, bench.seed, members=2)
        scores[name] = network(_stacked(testing, features))[:, 0]
    rows = ([name, *_errors(testing, each)] for name, each in scores.items())
    header = ("Method", *(f"`{scene}`" for scene in RELAYS))
    yield table(f"Equal error rates, fitted to {len(training):,} attempts", header, rows)


def _errors(testing: Sequence[Measured], scores: Floats) -> Iterator[str]:
    live = np.array([each.live for each in testing])
    for scene in RELAYS:
        kept = live | [each.scene == scene for each in testing]
        yield percent(equal_error_rate(scores[kept], live[kept])) if (kept > live).any() else "-"


def _stacked(attempts: Sequence[Measured], features: Sequence[str]) -> Floats:
    return np.array([[each.quantities[name] for name in features] for each in attempts])


def _training(corpus: Path | None, seed: int, index: int) -> Measured | None:
    kind = _TEST_SCENES[index % len(_TEST_SCENES)].replace("porch-music", "genuine")
    lesson = draw_lesson(
        generator(seed, "method lessons", index), load_corpus(corpus).training, kind
    )
    return _measured(kind, lesson.take, radio_on=lesson.conditions.radio_on)


def _testing(setup: Setup, index: int) -> Measured | None:
    scene = _TEST_SCENES[index % len(_TEST_SCENES)]
    rng, conditions, _ = setup.draw(index)
    take = perform(scene, conditions, rng, duration_s=PAPER_PLAN.duration_s)
    return _measured(scene, take, radio_on=scene == "porch-music")


def _measured(scene: str, take: Take, *, radio_on: bool) -> Measured | None:
    evidence = gather(take.drone, take.verifier, take.whole_report)
    if isinstance(evidence, Reason) or not is_alike(evidence):
        return None
    live, pair = scene not in RELAYS, evidence.pair
    cues = evidence.quantities, paper_features(pair.verifier), Segments.of(pair)
    return Measured(scene, live, radio_on or not live, *cues)
