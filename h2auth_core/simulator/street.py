"""The sound of a street, for scenes that are given no recording of one."""

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Floats
from .signals import (
    RATE_HZ,
    Resonance,
    at_level,
    colouring,
    filtered,
    frequencies_hz,
    log_uniform,
    rumble,
    wander,
    white,
)


def street(rng: Generator, count: int) -> Floats:
    """Return a synthetic background: traffic that swells, and at times an engine or a voice."""
    hz = frequencies_hz(count)
    traffic = rumble(rng, count, log_uniform(rng, 80, 2000), rng.uniform(0.3, 1.5))
    sound = at_level(traffic * np.exp(rng.uniform(0, 0.5) * wander(rng, count, 1)))
    kind = rng.choice(["traffic", "engine", "voice"], p=[0.6, 0.2, 0.2])
    if kind == "engine":
        pitch_hz = log_uniform(rng, 25, 70) * (1 + 0.01 * wander(rng, count, 1))
        loudness = 1 + 0.3 * white(rng, count)
    elif kind == "voice":
        pitch_hz = log_uniform(rng, 100, 300) * np.exp(0.15 * wander(rng, count, 4))
        loudness = np.maximum(wander(rng, count, 5), 0)
    else:
        return sound
    sawtooth = np.cumsum(pitch_hz, dtype=np.float64) / RATE_HZ % 1 - 0.5
    voiced = filtered(sawtooth * loudness, colouring(hz, Resonance.draw(rng, 3, 15)))
    return sound + at_level(voiced, rng.uniform(-6, 6))
