"""The ways to detect a loudspeaker, each fitted to the same attempts and tested on the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ...audio.spectra import Floats
from ...checks.liveness import circumstances, path_cues
from ...checks.liveness.path import SoundPath
from ..bench import Bench
from ..figures import equal_error_rate, percent, table
from ..fitting import fit_forest
from ..liveness.examples import RELAYS, Attempt, simulated_attempt
from ..liveness.paper import PaperLiveness, paper_features
from ..liveness.srvoice import Segments, SparseClassifier
from ..trials import Setup, single_attempt

_TRAINING = 3000
_LEAST_TRAINING = 40
_TESTS = 1500
_TEST_SCENES = ("genuine", "porch-music", "genuine", *RELAYS)
_PATH = ("movement", "response", "distortion")
_COMBINATIONS = {
    "Path: movement alone": ("movement",),
    "Path: response and echoes alone": ("response",),
    "Path: distortion alone": ("distortion",),
    "Path: all three, as shipped": _PATH,
    "Path, with the paper's features": (*_PATH, "paper"),
    "Path, with SRVoice's differences": (*_PATH, "differences"),
}


@dataclass(frozen=True, eq=False)
class Measured:
    """Every method's view of one attempt."""

    scene: str
    live: bool
    played: bool
    """Whether any loudspeaker was on."""
    cues: Mapping[str, Floats | list[float]]
    segments: Segments


def liveness_methods(bench: Bench) -> Iterator[str]:
    """Give each method's equal error rate against each feed."""
    size = max(len(bench.indices(_TRAINING)), _LEAST_TRAINING)
    tests = max(len(bench.indices(_TESTS)), 2 * len(_TEST_SCENES))
    training, testing = (
        [each for each in bench.workers.map(work, range(count), title) if each]
        for work, count, title in (
            (partial(_training, bench.corpus, bench.seed), size, "training"),
            (partial(_testing, bench.models, bench.setup("methods")), tests, "testing"),
        )
    )
    live, played = np.array([(each.live, each.played) for each in training]).T
    paper = PaperLiveness.fit(_stacked(training, ["paper"]), played, ~live)
    sparse = SparseClassifier.fit([each.segments for each in training], live)
    scores = {
        "The paper's two SVMs": paper(_stacked(testing, ["paper"])),
        "SRVoice": np.array([sparse(each.segments) for each in testing]),
    }
    for name, cues in _COMBINATIONS.items():
        forest = fit_forest(_stacked(training, [*cues, "circumstances"]), live, bench.seed)
        scores[name] = np.array(list(map(forest, _stacked(testing, [*cues, "circumstances"]))))
    rows = ([name, *_errors(testing, each)] for name, each in scores.items())
    header = ("Method", *(f"`{scene}`" for scene in RELAYS))
    yield table(f"Equal error rates, fitted to {len(training):,} attempts", header, rows)


def _errors(testing: Sequence[Measured], scores: Floats) -> Iterator[str]:
    live = np.array([each.live for each in testing])
    for scene in RELAYS:
        kept = live | [each.scene == scene for each in testing]
        yield percent(equal_error_rate(scores[kept], live[kept])) if (kept > live).any() else "-"


def _stacked(attempts: Sequence[Measured], cues: Sequence[str]) -> Floats:
    return np.array([np.concatenate([each.cues[cue] for cue in cues]) for each in attempts])


def _training(corpus: Path | None, seed: int, index: int) -> Measured | None:
    attempt = simulated_attempt(corpus, seed, index)
    return _measured(attempt) if attempt else None


def _testing(models: Path, setup: Setup, index: int) -> Measured | None:
    scene = _TEST_SCENES[index % len(_TEST_SCENES)]
    _, found = single_attempt(models, setup, scene, index)
    if not found.pair or not found.verdict.checks["match"].passed:
        return None
    return _measured(Attempt(scene, found.pair, reported=True, radio_on=scene == "porch-music"))


def _measured(attempt: Attempt) -> Measured:
    path = SoundPath.of(attempt.pair)
    segments = Segments.of(path)
    cues: dict[str, Floats | list[float]] = {
        **path_cues(attempt.pair, path),
        "circumstances": circumstances(attempt.pair, reported=attempt.reported),
        "paper": paper_features(attempt.pair.verifier),
        "differences": np.average(segments.differences, axis=0, weights=segments.weights),
    }
    played = attempt.radio_on or not attempt.live
    return Measured(attempt.scene, attempt.live, played, cues, segments)
