"""Where rotor sound comes from: a synthetic airframe, or a recording of a real one."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Floats
from ..checks.beacon import SPEED_OF_SOUND_M_S
from ..checks.level import LOUDNESS_EXPONENT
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
    looped,
    wander,
    white,
)

OTHER_MOMENT_S = 3.5
"""Two moments of one recording lie at least this far apart, which is beyond any lag search."""
_TABLE = 4096


@dataclass(frozen=True, eq=False)
class Flight:
    """One drone's sound over one stretch of time, at unit level."""

    near: Floats
    """At its own microphone, without the noise of the air flow."""
    far: Floats
    """As it leaves for the door."""
    blade_pass_hz: Floats | None = None
    """Shape (rotors, samples), where the speeds are known."""


class Source(Protocol):
    """A model of drone."""

    def fly(self, rng: Generator, count: int, flights: int) -> list[Flight]:
        """Return `count` samples of each of several flights at different moments."""


@dataclass(frozen=True)
class Airframe:
    """Synthetic rotors, each with its own speed and its own path to each microphone."""

    rotors: int
    blade_pass_hz: float
    trims: tuple[float, ...]
    """Each rotor's share of the mean speed, which an off-centre load makes uneven."""
    wander: float
    """How much the flight controller varies each speed, as a share of it."""
    nudge: float
    """The size of the deliberate random changes of speed, as a share of it."""
    rolloff: float
    """Harmonic `k` has the amplitude `k ** -rolloff`."""
    broadband_db: float
    """The hiss of the blades, relative to their tones."""
    span_m: float
    timbre_seed: int
    harmonics: int = RATE_HZ
    """How many harmonics of the blade-pass tone there are at most."""
    thump_db: tuple[float | None, float | None] = (None, None)
    """For the drone's and the door's microphone, if it sits right under a rotor: the level of the
    pressure pulses of those blades, relative to the rest. They do not travel."""

    @classmethod
    def draw(cls, rng: Generator) -> "Airframe":
        """Draw anything from a toy to a heavy lifter, steady or restless."""
        rotors = int(rng.choice([4, 4, 4, 6, 8]))
        blade_pass_hz = log_uniform(rng, 70, 650)
        return cls(
            rotors=rotors,
            blade_pass_hz=blade_pass_hz,
            trims=tuple(1 + log_uniform(rng, 0.003, 0.05) * rng.standard_normal(rotors)),
            wander=log_uniform(rng, 0.001, 0.015),
            nudge=rng.uniform(0.02, 0.05),
            rolloff=rng.uniform(0.6, 1.5),
            broadband_db=rng.uniform(-18, 2),
            span_m=80 / blade_pass_hz,
            timbre_seed=int(rng.integers(2**32)),
        )

    def fly(self, rng: Generator, count: int, flights: int) -> list[Flight]:
        """Return `count` samples of each of several flights at different moments."""
        return [self._flight(rng, count) for _ in range(flights)]

    def _flight(self, rng: Generator, count: int) -> Flight:
        timbre = np.random.default_rng(self.timbre_seed)
        speeds_hz = self.speeds_hz(rng, count)
        # Orders count the turns of a two-bladed shaft: the odd ones come from unequal blades.
        orders = np.arange(1, int(0.8 * RATE_HZ / self.blade_pass_hz))[: 2 * self.harmonics]
        amplitudes = (orders / 2) ** -self.rolloff * np.where(
            orders % 2, timbre.uniform(0, 0.25), 1
        )
        # The motor whines at multiples of the number of its magnet pairs.
        amplitudes[orders % timbre.integers(6, 15) == 0] *= gain(timbre.uniform(0, 15))
        span_s = self.span_m / SPEED_OF_SOUND_M_S
        tones, hiss, thumps = np.zeros((3, 2, count), np.float32)
        for rotor, speed_hz in enumerate(speeds_hz):
            turns = rng.random() + np.cumsum(speed_hz, dtype=np.float64) / (2 * RATE_HZ)
            turbulence = white(rng, count)
            turbulence *= 1 + 0.4 * np.cos((4 * np.pi * (turns % 1)).astype(np.float32))
            for side, spread_db in enumerate((5.0, 1.0)):
                loudness = gain(timbre.normal(0, spread_db)) * (1 + 0.15 * wander(rng, count, 3))
                if rotor == side and (thump_db := self.thump_db[side]) is not None:
                    pulses = _waveform(timbre, amplitudes * np.exp(-orders / 2), turns)
                    thumps[side] = at_level(pulses, thump_db)
                    loudness *= gain(thump_db / 3)
                tones[side] += loudness * _waveform(timbre, amplitudes, turns)
                hiss[side] += loudness * np.roll(turbulence, int(rng.random() * span_s * RATE_HZ))
        hz = frequencies_hz(count)
        corner_hz = log_uniform(timbre, 500, 4000)
        hiss_shape = high_pass(hz, self.blade_pass_hz, 1) / (1 + hz / corner_hz)
        swell = (speeds_hz.mean(axis=0) / self.blade_pass_hz) ** LOUDNESS_EXPONENT
        near, far = (
            at_level(
                swell * (at_level(tone) + at_level(filtered(noise, hiss_shape), self.broadband_db))
            )
            for tone, noise in zip(tones, hiss, strict=True)
        )
        return Flight(near + thumps[0], far + thumps[1], speeds_hz)

    def speeds_hz(self, rng: Generator, count: int) -> Floats:
        """Return each rotor's blade-pass frequency at each sample of a new flight.

        The drone nudges itself up and down, which moves all rotors alike, and in yaw.
        """
        lift, yaw = _nudge(rng, count), rng.uniform(0, 0.7) * _nudge(rng, count)
        shares = [
            trim
            + self.nudge * (lift + (-1) ** rotor * yaw)
            + self.wander * (wander(rng, count, 2) + 0.25 * wander(rng, count, 15))
            for rotor, trim in enumerate(self.trims)
        ]
        return self.blade_pass_hz * np.array(shares, np.float32)


def _nudge(rng: Generator, count: int) -> Floats:
    """Swing between -1 and 1 about once a second, smoothly or in steps, at a changing pace."""
    pace_hz = rng.uniform(0.6, 1.4) * np.exp(0.35 * wander(rng, count, 1))
    cycles = rng.random() + np.cumsum(pace_hz, dtype=np.float64) / RATE_HZ
    abruptness = log_uniform(rng, 0.3, 3)
    swing: Floats = np.tanh(abruptness * np.sin(2 * np.pi * cycles, dtype=np.float32))
    swing /= np.tanh(abruptness, dtype=np.float32)
    return swing


def _waveform(timbre: Generator, amplitudes: Floats, turns: Floats) -> Floats:
    """Play one rotor as one microphone hears it, with its own size and phase of each harmonic."""
    scatter = np.exp(
        timbre.normal(0, 0.5, len(amplitudes)) + 2j * np.pi * timbre.random(len(amplitudes))
    )
    table = np.fft.irfft(np.append(0, amplitudes * scatter), _TABLE).astype(np.float32)
    return table[(turns * _TABLE).astype(np.intp) % _TABLE]


@dataclass(frozen=True, eq=False)
class RecordedDrone:
    """A real recording as the source, at `RATE_HZ`.

    One microphone cannot tell the rotors apart. In their place, the drone's side hears a mix of
    two differently coloured paths that shifts as the drone tilts.
    """

    samples: Floats

    def fly(self, rng: Generator, count: int, flights: int) -> list[Flight]:
        """Return `count` samples of each of several flights at different moments."""
        least = round(OTHER_MOMENT_S * RATE_HZ)
        room = max(len(self.samples) - count, 0)
        gap = int(rng.integers(least, max(room // max(flights - 1, 1), least) + 1))
        first = int(rng.integers(max(room - gap * (flights - 1), 0) + 1))
        hz = frequencies_hz(count)
        result = []
        for moment in rng.permutation(flights):
            sound = looped(self.samples, first + gap * int(moment), count)
            far = at_level(filtered(sound, high_pass(hz, 80, 4)))
            direct, other = (
                filtered(far, colouring(hz, Resonance.draw(rng, 3, 8))) for _ in range(2)
            )
            share = rng.uniform(0.2, 0.6) + 0.2 * wander(rng, count, 1)
            near = at_level(direct) + share * at_level(np.roll(other, rng.integers(2, 24)))
            result.append(Flight(at_level(near), far))
        return result
