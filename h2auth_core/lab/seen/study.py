"""Measures the witness that sees, beside HOG, and together with the witness that hears."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...audio.spectra import Floats
from ...witnesses.seen.detector import NOTHING, both_ways, describer, window_scores
from ...witnesses.seen.windows import Box, find_windows
from ..bench import Bench
from ..figures import count, rate, table
from ..heard.study import OURS
from ..svm import FOLDS, Scorer, deal
from .baseline import fit_linear_svm, hog
from .extras import at_a_door, fused, speed
from .frames import Frame, best_window, load_frames
from .training import described, fit, lessons

_NEAR = 40
"""The longer side of a publisher's box, in pixels. The thing itself spans about half of that."""
_EMPTY = "empty"


@dataclass(frozen=True)
class _Case:
    """A frame, or the part of one in which nothing flies."""

    owner: int
    frame: Frame
    label: str
    windows: list[Box]
    """The given one, and then those that the search found."""

    @property
    def picture(self) -> Image.Image:
        return self.frame.empty_part() if self.label == _EMPTY else self.frame.picture()


def study(bench: Bench) -> Iterator[str]:
    """Judge every frame by models that never saw its video."""
    if bench.corpus is None:
        yield "The study of the witness that sees needs --corpus.\n"
        return
    frames = load_frames(bench.corpus)
    one_a_video = {frame.group: (at, frame, _EMPTY) for at, frame in enumerate(frames)}
    jobs = [*((at, frame, frame.label) for at, frame in enumerate(frames)), *one_a_video.values()]
    cases = bench.workers.map(_case, jobs, "windows")
    pixels = lessons(bench.workers, bench.corpus, bench.seed, bench.scale)
    dealt = deal([frame.group for frame in frames], [frame.label for frame in frames], bench.seed)
    scores = {}
    for features, fitter, splits in (
        (hog, fit_linear_svm, {"HOG": dealt}),
        (describer(bench.models), fit, {OURS: dealt, f"{OURS}, by runs": _runs(frames)}),
    ):
        examples = described(pixels, features)
        views = [both_ways(features, case.picture, case.windows) for case in cases]
        for method, folds in splits.items():
            scores[method] = _scores(cases, views, folds, examples.held_out(folds, fitter))
    columns = "Method", "Right", "Drones missed", "Other fliers", "Empty sky", "Right, of the near"
    given = [_row(name, cases, [each[0] for each in found]) for name, found in scores.items()]
    yield table("Drone seen, in a given window", columns, given)
    searched = {name: [each[1:].max() for each in found] for name, found in scores.items()}
    rows = [_row(name, cases, found) for name, found in searched.items()]
    yield table("Drone seen, in a whole frame", columns, rows)
    boxed = [
        case.windows[each[1:].argmax() + 1].shared_area(case.frame.box) > 0
        for case, each in zip(cases, scores[OURS], strict=True)
        if case.label == "drone" and each[1:].max() > 0
    ]
    yield table("Boxes", ["On the drone, where one was seen"], [[count(boxed)]])
    yield fused(bench, [case.label for case in cases], searched[OURS])
    yield at_a_door(bench)
    yield speed(bench, frames)


def _case(job: tuple[int, Frame, str]) -> _Case:
    picture = _Case(*job, []).picture
    windows = find_windows(picture)
    sky = Box.around(picture.width / 2, picture.height / 4, _NEAR)
    given = sky if job[2] == _EMPTY else best_window(windows, job[1].box)
    return _Case(*job, [given, *windows])


def _runs(frames: Sequence[Frame]) -> NDArray[np.int_]:
    """Return folds of consecutive videos, which mostly keeps a day and a place on one side."""
    videos = {
        label: sorted({frame.group for frame in frames if frame.label == label})
        for label in {frame.label for frame in frames}
    }
    runs = (videos[frame.label] for frame in frames)
    return np.array(
        [FOLDS * run.index(f.group) // len(run) for f, run in zip(frames, runs, strict=True)]
    )


def _scores(
    cases: Sequence[_Case], views: Sequence[Floats], folds: NDArray[np.int_], svms: list[Scorer]
) -> list[Floats]:
    return [
        np.append(window_scores(svms[folds[case.owner]], view), NOTHING)
        for case, view in zip(cases, views, strict=True)
    ]


def _row(method: str, cases: Sequence[_Case], scores: Sequence[float]) -> list[str]:
    right = [bool(z > 0) == (c.label == "drone") for c, z in zip(cases, scores, strict=True)]

    def among(belongs: Callable[[_Case], bool]) -> list[bool]:
        return [each for case, each in zip(cases, right, strict=True) if belongs(case)]

    def wrong(belongs: Callable[[_Case], bool]) -> str:
        return count([not each for each in among(belongs)])

    def is_near(case: _Case) -> bool:
        return case.label != _EMPTY and max(case.frame.box.width, case.frame.box.height) >= _NEAR

    return [
        method,
        rate(right, [case.frame.group for case in cases]),
        wrong(lambda case: case.label == "drone"),
        wrong(lambda case: case.label not in {"drone", _EMPTY}),
        wrong(lambda case: case.label == _EMPTY),
        count(among(is_near)),
    ]
