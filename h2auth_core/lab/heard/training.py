"""Fits the model of the witness that hears."""

from functools import partial
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...audio.spectra import Floats
from ...errors import H2AuthError
from ...witnesses.heard.detector import MODEL, seconds_of
from ...witnesses.heard.features import features
from ...witnesses.svm import Svm
from ..svm import NO_OWNER, Examples, fit_svm
from ..workers import Workers, generator
from .sounds import load_clips, made_up, varied

_MADE_UP = 4000
_VARIANTS = {"drone": 3, "helicopter": 8, "chainsaw": 8}
"""For each second of a clip. What is most like a drone gets the most, and the rest get two."""


def train(workers: Workers, corpus: Path | None, seed: int, directory: Path) -> list[Path]:
    """Fit to all licensed sound, and write the model."""
    if corpus is None:
        raise H2AuthError("the witness that hears needs --corpus")
    examples = Examples.of(features, lessons(workers, corpus, seed))
    return [fit(examples.features, examples.drone).save(directory, MODEL)]


def fit(rows: Floats, drone: NDArray[np.bool_]) -> Svm:
    """Fit the SVM. The bar trades some missed drones for few false alarms."""
    return fit_svm(rows, drone, axes=64, cost=10, slope=5, bar=0.15)


def lessons(
    workers: Workers, corpus: Path, seed: int, scale: float = 1
) -> list[tuple[int, Floats, bool]]:
    """Return seconds of sound, each after the number of its clip and before its label."""
    owners = [at for at, clip in enumerate(load_clips(corpus)) if clip.trainable]
    real = workers.map(partial(_of_clip, corpus, seed, scale), owners, "clips")
    count = 2 * ceil(_MADE_UP * scale / 2)
    made = workers.map(partial(_made_up, seed), range(count), "synthetic sounds")
    return [*(second for clip in real for second in clip), *made]


def _of_clip(corpus: Path, seed: int, scale: float, owner: int) -> list[tuple[int, Floats, bool]]:
    clip, rng = load_clips(corpus)[owner], generator(seed, "heard clips", owner)
    count = round(clip.sound.duration_s * _VARIANTS.get(clip.label, 2) * scale)
    seconds = [*seconds_of(clip.sound), *(varied(rng, clip) for _ in range(count))]
    return [(owner, second, clip.drone) for second in seconds]


def _made_up(seed: int, index: int) -> tuple[int, Floats, bool]:
    drone = index % 2 == 0
    return NO_OWNER, made_up(generator(seed, "heard synthetic", index), drone=drone), drone
