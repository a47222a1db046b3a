"""What every study of `h2auth bench` runs on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil
from pathlib import Path

import numpy as np

from ..audio.spectra import Floats
from .baseline import Baseline
from .fitting import Labels
from .pairs import RealPair
from .trials import Judges, Setup, Trial, baseline_examples, crossed_trials
from .workers import Workers

_BASELINE_PAIRS = 2000
"""The paper finds that its error stops falling at 1,400 examples."""
_LEAST_BASELINE_PAIRS = 24
LEAST_TRIALS = 20
"""However small the scale."""


@dataclass(frozen=True)
class Bench:
    """The data, the models under test and the size of one run."""

    workers: Workers
    corpus: Path | None
    pairs: Sequence[RealPair]
    """The user's own, on top of those in the corpus."""
    models: Path
    seed: int
    scale: float
    """The share of the published number of trials to run."""
    plots: Path | None

    def setup(self, name: str) -> Setup:
        """Return the standard test conditions."""
        return Setup(self.corpus, self.seed, name)

    def indices(self, count: int, *, per_job: int = 1) -> range:
        """Return the jobs that make `count` trials at full scale."""
        return range(ceil(max(count * self.scale, LEAST_TRIALS) / per_job))

    @cached_property
    def baseline_table(self) -> tuple[Floats, Labels]:
        """The paper's features of simulated pairs from the training side, with their labels."""
        work = partial(baseline_examples, self.setup("baseline"))
        count = max(ceil(_BASELINE_PAIRS * self.scale), _LEAST_BASELINE_PAIRS)
        jobs = self.workers.map(work, range(count // 4), "baseline")
        features, genuine = zip(*(example for job in jobs for example in job), strict=True)
        return np.array(features), np.array(genuine)

    @cached_property
    def judges(self) -> Judges:
        """The product, and the paper's matcher fitted for this run."""
        return Judges(self.models, Baseline.fit(*self.baseline_table))

    def crossed(self, setup: Setup, count: int, title: str) -> list[Trial]:
        """Return `count` genuine attempts and as many impostors."""
        work = partial(crossed_trials, self.judges, setup)
        jobs = self.workers.map(work, self.indices(count, per_job=2), title)
        return [trial for job in jobs for trial in job]
