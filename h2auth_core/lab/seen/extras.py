"""The witness that sees: with a sound, on pictures unlike the corpus's, and against the clock."""

import time
from collections.abc import Sequence
from io import BytesIO
from math import ceil

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_images

from ...simulator.pictures import captioned, garden
from ...simulator.signals import log_uniform
from ...witnesses.fusion import fuse
from ...witnesses.seen.detector import see_drone
from ...witnesses.seen.snapshot import marked, read_picture
from ..bench import Bench
from ..figures import count, percent, table
from ..heard.sounds import load_clips
from ..heard.study import OURS, held_out_scores
from ..workers import generator
from .examples import part_of, staged
from .frames import Frame

_PAIRINGS = 20
_STAGED = 100
_TIMED = 20


def fused(bench: Bench, labels: Sequence[str], seen: Sequence[float]) -> str:
    """Pair each picture with random clips: of a drone, of a helicopter, or of anything else."""
    assert bench.corpus
    heard = held_out_scores(bench.workers, bench.corpus, bench.seed, bench.scale)[OURS][0]
    sounds = np.array([_kind(clip.label) for clip in load_clips(bench.corpus)])
    rng = generator(bench.seed, "fusion", 0)
    pairs = [
        (label == "drone", sound, picture)
        for label, picture in zip(labels, seen, strict=True)
        for sound in rng.choice(heard[sounds == _kind(label)], _PAIRINGS)
    ]
    drone, by_ear, by_eye = map(np.array, zip(*pairs, strict=True))
    together = np.array(list(map(fuse, by_ear, by_eye)))
    rows = [
        [name, *(percent(part.mean()) for part in (said == drone, ~said[drone], said[~drone]))]
        for name, said in (("Sound", by_ear > 0), ("Picture", by_eye > 0), ("Both", together > 0))
    ]
    return table("Sound and picture", ["Witness", "Right", "Drones missed", "False alarms"], rows)


def at_a_door(bench: Bench) -> str:
    """Show the model new drawings of near things, and parts of two photographs without a drone."""
    rng, number = generator(bench.seed, "seen at a door", 0), ceil(_STAGED * bench.scale)
    photographs = [Image.fromarray(pixels) for pixels in load_sample_images().images]

    def drawn(backdrop: Image.Image, *, drone: bool) -> Image.Image:
        return staged(rng, backdrop, round(log_uniform(rng, 40, 250)), drone=drone)[0]

    def photograph() -> Image.Image:
        return part_of(rng, photographs[rng.integers(len(photographs))], 400)

    kinds = {
        "A drawn drone over a drawn garden": lambda: drawn(garden(rng), drone=True),
        "A drawn drone over a busy photograph": lambda: drawn(photograph(), drone=True),
        "A drawn loudspeaker, bird or lamp": lambda: drawn(garden(rng), drone=False),
        "A drawn garden with a camera's caption": lambda: captioned(rng, garden(rng)),
        "A busy photograph": photograph,
    }
    rows = [
        [name, count([see_drone(make(), models=bench.models).drone for _ in range(number)])]
        for name, make in kinds.items()
    ]
    return table("Near things", ["Picture", "Seen as a drone"], rows)


def speed(bench: Bench, frames: Sequence[Frame]) -> str:
    """Time what a door does with a camera's JPEG: decode, search, and draw the box."""
    rows = []
    for size in ((640, 512), (1920, 1080), (3840, 2160)):
        took_ms = []
        for frame in frames[:: ceil(len(frames) / (_TIMED * bench.scale))]:
            frame.picture().resize(size).save(file := BytesIO(), "JPEG")
            start = time.process_time()
            picture = read_picture(file)
            marked(picture, see_drone(picture, models=bench.models))
            took_ms.append(1000 * (time.process_time() - start))
        figures = (f"{each:.0f} ms" for each in (np.median(took_ms), max(took_ms)))
        rows.append(["{} by {}".format(*size), *figures])
    return table("Time to see", ["Pixels", "Median CPU time", "Longest"], rows)


def _kind(label: str) -> str:
    return label if label in {"drone", "helicopter"} else "other"
