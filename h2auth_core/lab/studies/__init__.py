"""The parts of `h2auth bench`. Each takes a `Bench` and yields Markdown tables."""

from collections.abc import Callable, Iterator

from ..beacon import beacon
from ..bench import Bench
from .accuracy import accuracy, distance, duration
from .attacks import attacks
from .real import real_pairs
from .speed import speed
from .visits import visits

STUDIES: dict[str, Callable[[Bench], Iterator[str]]] = {
    "speed": speed,
    "pairs": real_pairs,
    "accuracy": accuracy,
    "attacks": attacks,
    "visits": visits,
    "duration": duration,
    "distance": distance,
    "beacon": beacon,
}
