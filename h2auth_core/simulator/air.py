"""The way from a source to a microphone, and the other sounds that arrive there."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Floats
from ..checks.beacon import SPEED_OF_SOUND_M_S
from .signals import (
    RATE_HZ,
    Resonance,
    at_level,
    colouring,
    delayed,
    filtered,
    frequencies_hz,
    log_uniform,
    rumble,
    wander,
    white,
)

_ABSORPTION_DB_M = 0.025
"""What air at 20 °C and 70 % humidity absorbs at 4 kHz (ISO 9613-1)."""
_SWAY_HZ = 0.5
_SWAY_S = 0.55
"""Metres of sway per m/s of its speed, for a `wander` at `_SWAY_HZ`."""


@dataclass(frozen=True)
class Air:
    """The path between a hovering drone and something on the ground."""

    distance_m: float
    sway_m_s: float
    """The root mean square of the drone's speed along the path."""
    echoes: tuple[tuple[float, float], ...]
    """The extra path in metres and the amplitude of each echo from the ground and the walls."""
    reverberation_db: float
    """The diffuse sound of the porch, relative to the direct sound."""
    reverberation_s: float

    @classmethod
    def draw(cls, rng: Generator) -> "Air":
        """Draw anything from an open lawn to a covered entrance."""
        ground = (rng.uniform(0.5, 2.5), rng.uniform(0.2, 0.8))
        walls = [(rng.uniform(0.3, 10), rng.uniform(0.1, 0.5)) for _ in range(rng.integers(1, 4))]
        return cls(
            distance_m=rng.uniform(4, 15),
            sway_m_s=log_uniform(rng, 0.03, 0.25),
            echoes=(ground, *walls),
            reverberation_db=rng.uniform(-20, -3),
            reverberation_s=rng.uniform(0.1, 0.5),
        )

    def sway_m(self, rng: Generator, count: int) -> Floats:
        """Return how far the drone is from its place, along the path and across it."""
        return np.array([wander(rng, count, _SWAY_HZ) for _ in range(2)]) * (
            self.sway_m_s * _SWAY_S
        )

    def carry(self, rng: Generator, sound: Floats) -> Floats:
        """Return what arrives, at unit level."""
        count = len(sound)
        along, across = self.sway_m(rng, count)
        direct = delayed(sound, (self.distance_m + along) / SPEED_OF_SOUND_M_S)
        arrived = direct.copy()
        for extra_m, amplitude in self.echoes:
            # An echo leaves the drone at another angle, so the sway changes its path differently.
            angle = float(np.arctan(extra_m / self.distance_m)) * rng.uniform(0.3, 1)
            path_m = self.distance_m + extra_m + along * np.cos(angle) + across * np.sin(angle)
            arrived += amplitude * delayed(sound, path_m / SPEED_OF_SOUND_M_S)
        tail = white(rng, round(self.reverberation_s * RATE_HZ))
        tail *= np.logspace(0, -3, len(tail))
        arrived = at_level(arrived) + at_level(
            filtered(direct, np.fft.rfft(tail, count)), self.reverberation_db
        )
        loss_db = _ABSORPTION_DB_M * self.distance_m * (frequencies_hz(count) / 4000) ** 1.5
        turbulence = np.exp(0.03 * self.distance_m**0.5 * wander(rng, count, 2))
        return at_level(filtered(arrived, 10 ** (-loss_db / 20)) * turbulence)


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
