"""Fit the model of `liveness`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...audio.spectra import Floats
from ...checks.liveness import liveness_features
from ...models.forest import Forest
from ..fitting import fit_forest, stacked
from ..pairs import RealPair, genuine_attempts
from ..workers import Workers
from .examples import matching_pair, simulated_attempt


def fit_liveness(
    workers: Workers, corpus: Path | None, pairs: Sequence[RealPair], *, count: int, seed: int
) -> Forest:
    """Simulate `count` attempts, add those that real pairs give, and fit to those that match."""
    rows = workers.map(partial(_simulated, corpus, seed), range(count), "relays and live drones")
    if pairs:
        rows += workers.map(_real, genuine_attempts(pairs), "real live drones")
    return fit_forest(*stacked(rows, 2), seed)


def _simulated(corpus: Path | None, seed: int, index: int) -> tuple[Floats | None, bool]:
    if (attempt := simulated_attempt(corpus, seed, index)) is None:
        return None, False
    return liveness_features(attempt.pair, reported=attempt.reported), attempt.live


def _real(attempt: RealPair) -> tuple[Floats | None, bool]:
    if (pair := matching_pair(attempt.drone, attempt.verifier)) is None:
        return None, True
    return liveness_features(pair, reported=attempt.report is not None), True
