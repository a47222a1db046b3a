"""Fits the model of the witness that sees."""

from collections.abc import Callable, Iterable
from functools import partial
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...audio.spectra import Floats
from ...errors import H2AuthError
from ...simulator.pictures import garden
from ...witnesses.seen.detector import MODEL, describer
from ...witnesses.seen.snapshot import open_picture
from ...witnesses.svm import Svm
from ..corpus import TRAINABLE
from ..svm import NO_OWNER, Examples, fit_svm
from ..workers import Workers, generator
from .examples import Example, clutter, drawn_on, from_frame, lettering
from .frames import Frame, load_frames
from .layers import fetch_layers

_GARDENS = 600
_PARTS_OF_A_STILL = 10
_BATCH = 512


def train(workers: Workers, corpus: Path | None, seed: int, directory: Path) -> list[Path]:
    """Fetch the layers, fit to all licensed pictures, and write both."""
    if corpus is None:
        raise H2AuthError("the witness that sees needs --corpus")
    layers = fetch_layers(directory)
    examples = described(lessons(workers, corpus, seed), describer(directory))
    return [layers, fit(examples.features, examples.drone).save(directory, MODEL)]


def fit(rows: Floats, drone: NDArray[np.bool_]) -> Svm:
    """Fit the SVM. The bar leans towards refusing."""
    return fit_svm(rows, drone, axes=96, cost=3, slope=4, bar=0.2)


def lessons(workers: Workers, corpus: Path, seed: int, scale: float = 1) -> Examples:
    """Return examples whose features are still their pixels."""
    licensed = corpus / TRAINABLE
    frames = [job for job in enumerate(load_frames(corpus)) if licensed in job[1].path.parents]
    stills = list(enumerate(sorted(licensed.glob("aerial/*.jpg"))))
    jobs = [
        *workers.map(partial(_of_frame, seed), frames, "frames"),
        *workers.map(partial(_of_garden, seed), range(ceil(_GARDENS * scale)), "gardens"),
        *workers.map(partial(_of_still, seed), stills, "aerial stills"),
    ]
    return Examples.of(np.asarray, (row for job in jobs for row in job))


def described(pixels: Examples, features: Callable[[Floats], Floats]) -> Examples:
    """Replace the pixels of some examples with their features."""
    batches = np.array_split(pixels.features, ceil(len(pixels.drone) / _BATCH))
    rows = np.vstack([features(batch.astype(np.float32)) for batch in batches])
    return Examples(pixels.owners, rows, pixels.drone)


def _of_frame(seed: int, job: tuple[int, Frame]) -> list[tuple[int, Floats, bool]]:
    owner, frame = job
    rng, sky = generator(seed, "seen frames", owner), frame.empty_part()
    drawn = (drawn_on(rng, sky, drone=drone) for drone in (True, False))
    return _owned(owner, from_frame(rng, frame), *drawn)


def _of_garden(seed: int, index: int) -> list[tuple[int, Floats, bool]]:
    backdrop = garden(rng := generator(seed, "seen gardens", index), (320, 240))
    drawn = (drawn_on(rng, backdrop, drone=drone) for drone in (True, False))
    return _owned(NO_OWNER, *drawn, lettering(rng, backdrop))


def _of_still(seed: int, job: tuple[int, Path]) -> list[tuple[int, Floats, bool]]:
    rng, still, parts = generator(seed, "seen stills", job[0]), open_picture(job[1]), []
    for _ in range(_PARTS_OF_A_STILL):
        parts += [clutter(rng, still), drawn_on(rng, still, drone=True)]
    return _owned(NO_OWNER, *parts)


def _owned(owner: int, *parts: Iterable[Example]) -> list[tuple[int, Floats, bool]]:
    return [(owner, pixels.astype(np.float16), drone) for part in parts for pixels, drone in part]
