"""Made-up link traffic, since the paper's recordings of Wi-Fi are not at hand."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.stats import kurtosis, median_abs_deviation, skew

from ..table import Table
from ..witnesses.airframe import Number
from ..witnesses.earth import Array

NORMAL = "normal"
KINDS = {
    NORMAL: "Normal",
    "flood": "An enrolled drone's link is flooded",
    "stranger": "Another make of drone",
    "twin": "The same make, on another airframe",
}
FLEET = 8
WINDOWS = 10
"""Of each flight."""

_PACKETS = 100
_STATISTICS: dict[str, Callable[..., Any]] = {
    "mean": np.mean,
    "median": np.median,
    "mad": median_abs_deviation,
    "std": np.std,
    "skewness": skew,
    "kurtosis": kurtosis,
    "max": np.max,
    "min": np.min,
    "mean_square": lambda values, axis: np.mean(values**2, axis),
}
COLUMNS = [f"{of}_{name}" for of in ("size", "gap") for name in _STATISTICS]


def random_number(rng: Generator) -> Number:
    """Return the number of an airframe whose biases are about as large as the corpus's."""
    return Number.of(rng.normal(0, np.repeat([0.015, 0.2], 3)))


def simulated_table(rng: Generator, flights: int) -> Table:
    """Return `COLUMNS`, `airframe`, `flight` and `label`. Half of the flights are normal."""
    fleet = [random_number(rng) for _ in range(FLEET)]
    rows = []
    for flight in range(flights):
        kind = list(KINDS)[flight % 2 and 1 + flight // 2 % 3]
        number = fleet[flight // 2 % FLEET] if kind in {NORMAL, "flood"} else random_number(rng)
        statistics = [
            measure(values, axis=1)
            for values in _packets(rng, kind)
            for measure in _STATISTICS.values()
        ]
        rows += [
            [*map(str, row), str(number), str(flight), kind] for row in np.transpose(statistics)
        ]
    lines = list(range(2, len(rows) + 2))
    return Table(Path("simulated"), [*COLUMNS, "airframe", "flight", "label"], rows, lines, False)


def _packets(rng: Generator, kind: str) -> tuple[Array, Array]:
    """Return the sizes and gaps of small telemetry packets among large ones of video."""
    shape = WINDOWS, _PACKETS
    video_share, video_bytes, rate_hz = rng.uniform(0.4, 0.8), 1400.0, rng.uniform(150, 400)
    if kind == "stranger":
        video_share, video_bytes, rate_hz = rng.uniform((0.2, 900, 80), (0.95, 1480, 800))
    video = video_bytes * np.where(rng.random(shape) < 0.8, 1, rng.uniform(0.2, 1, shape))
    sizes = np.where(rng.random(shape) < video_share, video, rng.integers(60, 280, shape))
    if kind == "flood":
        share = rng.uniform(0.1, 0.8)
        sizes, rate_hz = (
            np.where(rng.random(shape) < share, rng.uniform(40, 120), sizes),
            rate_hz / (1 - share),
        )
    return sizes, rng.gamma(burst := rng.uniform(0.5, 1.5), 1 / rate_hz / burst, shape)
