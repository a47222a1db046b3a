"""Measures the witness that hears, beside the paper's MFCC and Gaussian SVM."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ...audio.recording import Recording
from ...audio.spectra import Floats
from ...simulator.doorbell import Doorbell
from ...witnesses.heard.detector import best_stretch, describe, hear, seconds_of
from ...witnesses.heard.features import RATE_HZ, features
from ..bench import Bench
from ..figures import count, percent, rate, table
from ..svm import Examples, Scorer, deal
from ..workers import Workers, generator
from .baseline import mfcc
from .sounds import Clip, load_clips
from .training import fit, lessons

OURS = "H2Auth"
_PAPER_EVERY = 3
"""The time to fit a kernel SVM grows with the square of its examples, so it gets one in three."""
_COLUMNS = (
    "Method",
    "Error",
    "Missed: models trained on",
    "Missed: other models",
    "False alarms",
    "Of those: helicopters, chainsaws",
)


def study(bench: Bench) -> Iterator[str]:
    """Judge every clip by models that never heard its group."""
    if bench.corpus is None:
        yield "The study of the witness that hears needs --corpus.\n"
        return
    clips = load_clips(bench.corpus)
    scores = held_out_scores(bench.workers, bench.corpus, bench.seed, bench.scale)
    for side, title in enumerate(("as recorded", "through a simulated doorbell")):
        rows = [_row(method, clips, found[side] > 0) for method, found in scores.items()]
        yield table(f"Drone heard, {title}", _COLUMNS, rows)
    if unseen := [clip for clip in clips if not clip.trainable]:
        yield _unseen(unseen, bench.models)
    start = time.process_time()
    for clip in clips:
        hear(clip.sound, bench.models)
    took_ms = 1000 * (time.process_time() - start) / sum(int(c.sound.duration_s) for c in clips)
    yield table("Time to hear", ["CPU time for a second of sound"], [[f"{took_ms:.1f} ms"]])


def _unseen(clips: Sequence[Clip], models: Path) -> str:
    """Count what the given model makes of the sources that it was never fitted to."""
    right = {clip: (hear(clip.sound, models) > 0) == clip.drone for clip in clips}
    kinds = {
        label: [clip for clip in clips if clip.label == label]
        for label in sorted({clip.label for clip in clips})
    }
    sides = {
        "All drones": [clip for clip in clips if clip.drone],
        "All other sounds": [clip for clip in clips if not clip.drone],
    }
    rows = [
        [name, rate([right[clip] for clip in some], [clip.group for clip in some])]
        for name, some in (kinds | sides).items()
        if some
    ]
    shares = [np.mean([right[clip] for clip in some]) for some in sides.values() if some]
    rows.append(["Balanced accuracy", percent(float(np.mean(shares)))])
    return table("Drone heard, on sources that no model learns from", ("Clips", "Right"), rows)


@cache
def held_out_scores(workers: Workers, corpus: Path, seed: int, scale: float) -> dict[str, Floats]:
    """Return each method's scores, shape (2, clips): as recorded, and through a doorbell."""
    clips = load_clips(corpus)
    folds = deal([clip.group for clip in clips], [clip.label for clip in clips], seed)
    rung = workers.map(partial(_through_doorbell, corpus, seed), range(len(clips)), "doorbells")
    sides = [clip.sound for clip in clips], rung
    seconds = lessons(workers, corpus, seed, scale)
    plain = [
        (owner, row, clip.drone)
        for owner, clip in enumerate(clips)
        if clip.trainable
        for row in _wide_mfcc(clip.sound)
    ]
    narrow_mfcc = partial(mfcc, rate_hz=RATE_HZ)

    def scores(
        scorers: Sequence[Scorer],
        rows_of: Callable[[Recording], Floats],
        whole: Callable[[Floats], float],
    ) -> Floats:
        pairs = (zip(folds, sounds, strict=True) for sounds in sides)
        return np.array([[whole(scorers[k](rows_of(one))) for k, one in side] for side in pairs])

    return {
        "Paper": scores(
            Examples.of(np.asarray, plain).held_out(folds, _fit_paper),
            _wide_mfcc,
            lambda found: float(found.mean()),
        ),
        "Paper, with our training sounds": scores(
            Examples.of(narrow_mfcc, seconds[::_PAPER_EVERY]).held_out(folds, _fit_paper),
            lambda sound: np.array([narrow_mfcc(second) for second in seconds_of(sound)]),
            best_stretch,
        ),
        OURS: scores(
            Examples.of(features, seconds).held_out(folds, _fit_ours), describe, best_stretch
        ),
    }


def _wide_mfcc(sound: Recording) -> Floats:
    """Give the paper the whole band, though we take only what every doorbell sends."""
    wide = sound.resampled(2 * RATE_HZ)
    starts = range(int(wide.duration_s))
    return np.array([mfcc(wide.cut(start, 1).samples, wide.rate_hz) for start in starts])


def _fit_ours(rows: Floats, drone: NDArray[np.bool_]) -> Scorer:
    network = fit(rows, drone)
    return lambda tested: network(tested)[:, 0]


def _fit_paper(rows: Floats, drone: NDArray[np.bool_]) -> Scorer:
    scorer: Scorer = make_pipeline(StandardScaler(), SVC(C=10)).fit(rows, drone).decision_function
    return scorer


def _through_doorbell(corpus: Path, seed: int, index: int) -> Recording:
    doorbell = Doorbell.draw(rng := generator(seed, "heard doorbells", index))
    return doorbell.send(rng, doorbell.hear(rng, load_clips(corpus)[index].sound.samples))


def _row(method: str, clips: Sequence[Clip], heard: NDArray[np.bool_]) -> list[str]:
    wrong = {clip: bool(each) != clip.drone for clip, each in zip(clips, heard, strict=True)}
    return [
        method,
        rate(list(wrong.values()), [clip.group for clip in clips]),
        count([wrong[clip] for clip in clips if clip.drone and clip.trainable]),
        count([wrong[clip] for clip in clips if clip.drone and not clip.trainable]),
        count([wrong[clip] for clip in clips if not clip.drone]),
        count([wrong[clip] for clip in clips if clip.label in {"helicopter", "chainsaw"}]),
    ]
