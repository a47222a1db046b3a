"""The air that flows over the drone's microphone. The door hears none of it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Floats, stft
from .signals import (
    FINE_FRAME,
    amplitude,
    at_level,
    filtered,
    floor_of,
    gain,
    log_uniform,
    looped,
    rumble,
    wander,
    white,
    without_tones,
)

FLOW_KINDS = ("rumble", "hiss", "buffeting", "pulses")
"""Noise that falls with frequency; noise shaped like the rotors' own; bursts that brighten as they
grow; and the wake of each blade."""


@dataclass(frozen=True, eq=False)
class Downwash:
    """The steady flow of the rotors' own wake, and the gusts of the weather."""

    kind: str
    """One of `FLOW_KINDS`, unless there is a `recording`."""
    flow_db: float
    """The steady noise, relative to the floor between the rotors' tones."""
    corner_hz: float
    slope: float
    gust_db: float
    """The noise of gusts, relative to the rotors."""
    recording: Floats | None = None
    """What a microphone on a real drone heard. Its tones are taken out."""

    @classmethod
    def draw(cls, rng: Generator) -> "Downwash":
        """Draw anything from a windscreen in calm air to a bare microphone under a rotor."""
        return cls(
            kind=str(rng.choice(FLOW_KINDS)),
            flow_db=rng.uniform(0, 15),
            corner_hz=log_uniform(rng, 50, 800),
            slope=rng.uniform(0.4, 1.6),
            gust_db=rng.uniform(-30, 0),
        )

    def flow(self, rng: Generator, rotors: Floats) -> Floats:
        """Return the steady noise beside some rotors, which an airframe's calibration includes."""
        count = len(rotors)
        floor = floor_of(stft(rotors, FINE_FRAME, 2))
        shape = np.interp(np.linspace(0, 1, count // 2 + 1), np.linspace(0, 1, len(floor)), floor)
        # A Hann frame of unit noise has cells whose median size is this.
        unit = (0.375 * FINE_FRAME * np.log(2)) ** 0.5
        hiss = filtered(white(rng, count), (shape / unit).astype(np.float32))
        noise = hiss if self.kind == "hiss" else self._noise(rng, count)
        return at_level(noise) * (amplitude(hiss) * gain(self.flow_db))

    def gusts(self, rng: Generator, count: int) -> Floats:
        """Return the noise of the wind, which comes and goes."""
        return at_level(rumble(rng, count, 40, 2) * np.exp(wander(rng, count, 1.5)), self.gust_db)

    def _noise(self, rng: Generator, count: int) -> Floats:
        if self.recording is not None:
            first = int(rng.integers(len(self.recording)))
            return without_tones(rng, looped(self.recording, first, count))
        noise = rumble(rng, count, self.corner_hz, self.slope)
        if self.kind == "buffeting":
            swell = np.exp(rng.uniform(0.4, 0.9) * wander(rng, count, log_uniform(rng, 2, 12)))
            bright = rumble(rng, count, 4 * self.corner_hz, self.slope) * swell**2
            return at_level(noise * swell) + at_level(bright, -6)
        if self.kind == "pulses":
            wakes = np.arange(count) * log_uniform(rng, 0.002, 0.015) % 1
            pulsed: Floats = noise * np.exp(-4 * wakes, dtype=np.float32)
            return pulsed
        return noise
