"""What gusts and loud rotors do to microphones."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...audio.recording import Recording
from ...simulator.signals import (
    RATE_HZ,
    at_level,
    log_uniform,
    recorded,
    rumble,
    wander,
)
from ...simulator.take import Take


def in_gusts(rng: Generator, take: Take) -> Take:
    """Let the same gusts roar in both microphones, until they clip."""
    depth, level_db, slope = rng.uniform(1, 2.2), rng.uniform(-12, 12), rng.uniform(0.8, 1.6)
    swell = wander(rng, 10 * RATE_HZ, log_uniform(rng, 1, 6))

    def blown(recording: Recording) -> Recording:
        sound = at_level(recording.resampled(RATE_HZ).samples)
        own = swell[: len(sound)] + 0.35 * wander(rng, len(sound), 12)
        gusts = at_level(rumble(rng, len(sound), 80, slope), level_db) * np.exp(depth * own)
        return recorded(np.clip(sound + gusts, -30, 30))

    return replace(take, drone=blown(take.drone), verifier=blown(take.verifier))


def overloaded(rng: Generator, recording: Recording) -> Recording:
    """Saturate the drone's own microphone."""
    drive = log_uniform(rng, 0.05, 1) / recording.samples.std()
    samples = np.tanh(drive * recording.samples + rng.uniform(-0.05, 0.05))
    return Recording(samples.astype(np.float32), recording.rate_hz)
