"""The parts of `h2auth bench`. Each takes a `Bench` and yields Markdown tables."""

from collections.abc import Callable, Iterator

from ..beacon.study import study as beacon
from ..bench import Bench
from ..heard.study import study as heard
from ..seen.study import study as seen
from .accuracy import accuracy, distance, duration
from .airframe import airframe
from .attacks import attacks
from .defences import defences
from .designs import designs
from .ground_track import ground_track
from .liveness_methods import liveness_methods
from .loudspeakers import loudspeakers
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
    "designs": designs,
    "loudspeakers": loudspeakers,
    "liveness-methods": liveness_methods,
    "defences": defences,
    "beacon": beacon,
    "heard": heard,
    "seen": seen,
    "ground-track": ground_track,
    "airframe": airframe,
}

QUICK = ("speed", "pairs", "accuracy", "attacks", "visits")
QUICK_SCALE = 0.1
"""What `--quick` runs."""
