"""What an attacker, or a neighbour, plays sound through."""

from dataclasses import dataclass, replace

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
    gain,
    high_pass,
    log_uniform,
)


@dataclass(frozen=True, eq=False)
class Loudspeaker:
    """A cone that saturates, in a housing that colours the sound."""

    bass_hz: float
    resonances: tuple[Resonance, ...]
    drive: float
    """How far the cone is driven into saturation: 0.1 is nearly linear."""
    equalised: bool
    """Whether the attacker corrects the response beforehand, by at most 12 dB."""
    delay_s: float
    """The time that the attacker's link and electronics take."""
    bass_order: int = 2
    impulse_response: Floats | None = None
    """That of a real loudspeaker, on top of the rest."""

    @classmethod
    def draw(cls, rng: Generator) -> "Loudspeaker":
        """Draw anything from a pocket speaker to a good full-range one."""
        return cls(
            bass_hz=log_uniform(rng, 50, 400),
            resonances=Resonance.draw(rng, 5, 7),
            drive=log_uniform(rng, 0.05, 0.5),
            equalised=rng.random() < 0.5,
            delay_s=rng.uniform(0.002, 0.05),
        )

    @classmethod
    def pocket(cls, rng: Generator) -> "Loudspeaker":
        """Draw a phone or a palm-sized speaker, at its limit."""
        bass_hz, order = log_uniform(rng, 200, 700), int(rng.integers(2, 5))
        return cls._new(rng, bass_hz, order, Resonance.draw(rng, 8, 9), rng.uniform(0.6, 0.9))

    @classmethod
    def portable(cls, rng: Generator) -> "Loudspeaker":
        """Draw a battery speaker for a picnic, turned up."""
        bass_hz = log_uniform(rng, 70, 200)
        return cls._new(rng, bass_hz, 4, Resonance.draw(rng, 6, 6), rng.uniform(0.25, 0.45))

    @classmethod
    def measured(cls, rng: Generator, impulse_response: Floats) -> "Loudspeaker":
        """Give a real cabinet's response a cone with room to spare."""
        plain = cls._new(rng, 20, 2, (), rng.uniform(0.15, 0.25))
        return replace(plain, impulse_response=impulse_response)

    @classmethod
    def monitor(cls, rng: Generator) -> "Loudspeaker":
        """Draw an equalised studio monitor."""
        plain = cls._new(rng, rng.uniform(40, 60), 4, Resonance.draw(rng, 3, 2), 0.05)
        return replace(plain, equalised=True)

    @classmethod
    def _new(
        cls,
        rng: Generator,
        bass_hz: float,
        order: int,
        resonances: tuple[Resonance, ...],
        drive: float,
    ) -> "Loudspeaker":
        return cls(bass_hz, resonances, drive, False, rng.uniform(0.002, 0.05), order)

    def play(self, sound: Floats) -> Floats:
        """Return the sound that leaves the loudspeaker, at unit level."""
        hz = frequencies_hz(len(sound))
        response = high_pass(hz, self.bass_hz, self.bass_order) * colouring(hz, self.resonances)
        if self.impulse_response is not None:
            response = response * np.fft.rfft(self.impulse_response, len(sound))
        if self.equalised:
            sound = filtered(sound, 1 / np.maximum(np.abs(response), gain(-12)))
        # The offset makes the saturation uneven, which adds the even harmonics of a real cone.
        cone = np.tanh(self.drive * (at_level(sound) + 0.3))
        return at_level(np.roll(filtered(cone, response), round(self.delay_s * RATE_HZ)))
