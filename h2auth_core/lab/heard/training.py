"""Fits the model of the witness that hears."""

from functools import partial
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...audio.spectra import Floats
from ...errors import H2AuthError
from ...models.network import Network
from ...witnesses.heard.detector import MODEL, seconds_of
from ...witnesses.heard.features import features
from ..fitting import fit_committee
from ..svm import NO_OWNER, Examples
from ..workers import Workers, generator
from .sounds import load_clips, made_up, varied

_MADE_UP = 14_000
_BAR = 0.7
"""The log odds that a drone needs, which trades some missed drones for fewer false alarms."""
_VARIANTS = {"drone": 3, "helicopter": 8, "chainsaw": 8}
"""For each second of a clip. What is most like a drone gets the most, and the rest get two."""


def train(workers: Workers, corpus: Path | None, seed: int, directory: Path) -> list[Path]:
    """Fit to all licensed sound, and write the model."""
    if corpus is None:
        raise H2AuthError("the witness that hears needs --corpus")
    examples = Examples.of(features, lessons(workers, corpus, seed))
    return [MODEL.save(directory, fit(examples.features, examples.drone))]


def fit(rows: Floats, drone: NDArray[np.bool_]) -> Network:
    """Fit a network whose score is 0 at the bar."""
    network = fit_committee(rows, drone, seed=0, members=4)
    network.layers[-1][-1] -= _BAR
    return network


def lessons(
    workers: Workers, corpus: Path, seed: int, scale: float = 1
) -> list[tuple[int, Floats, bool]]:
    """Return seconds of sound, each after the number of its clip and before its label."""
    owners = [at for at, clip in enumerate(load_clips(corpus)) if clip.trainable]
    real = workers.map(partial(_of_clip, corpus, seed, scale), owners, "clips")
    count = ceil(_MADE_UP * scale)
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
