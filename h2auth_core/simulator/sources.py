"""What a source of rotor sound gives, and the synthetic one."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Complexes, Floats
from ..checks.beacon import SPEED_OF_SOUND_M_S
from ..checks.level import LOUDNESS_EXPONENT
from .signals import (
    RATE_HZ,
    amplitude,
    at_level,
    filtered,
    frequencies_hz,
    gain,
    high_pass,
    log_uniform,
    wander,
    white,
)

ANY_SIZE_HZ = (50.0, 650.0)
"""The blade-pass tones of everything from a heavy lifter to a toy."""
LARGE_HZ = (50.0, 130.0)
"""Those of drones that carry a parcel of some kilograms."""
_TABLE = 16_384


@dataclass(frozen=True, eq=False)
class Flight:
    """One drone's sound over one stretch of time."""

    near: Floats
    """At its own microphone, at unit level and without the noise of the air flow."""
    rotors: Floats
    """Shape (rotors, samples): what each one sends towards the ground."""
    span_m: float = 0.0
    """The diameter of the ring on which the rotors sit."""
    blade_pass_hz: Floats | None = None
    """Shape (rotors, samples), where the speeds are known."""
    hiss: Floats | None = None
    """The broadband part of `near`, where that is known."""

    @property
    def far(self) -> Floats:
        """All rotors together, straight below the drone, at unit level."""
        return at_level(self.rotors.sum(axis=0))

    def through(self, sound: Floats) -> "Flight":
        """Return the same flight, whose sound leaves for the ground from one point as given."""
        return replace(self, rotors=sound[np.newaxis], span_m=0.0)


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
    directivity: float = 1.0
    """Radians by which a harmonic's phase differs with the angle from which it is heard."""
    imbalance_db: float = 4.0
    """How much louder or fainter each rotor is at the drone's own microphone."""
    thump_db: float | None = None
    """For a microphone right under a rotor: the level of the pressure pulses of those blades,
    relative to the rest. They do not travel."""

    @classmethod
    def draw(cls, rng: Generator, range_hz: tuple[float, float] = ANY_SIZE_HZ) -> "Airframe":
        """Draw a drone, steady or restless, whose blade-pass tone lies within a range."""
        blade_pass_hz = log_uniform(rng, *range_hz)
        rotors = int(rng.choice([4, 6, 8] if blade_pass_hz < LARGE_HZ[1] else [4, 4, 4, 4, 6]))
        return cls(
            rotors=rotors,
            blade_pass_hz=blade_pass_hz,
            trims=tuple(1 + log_uniform(rng, 0.003, 0.05) * rng.standard_normal(rotors)),
            wander=log_uniform(rng, 0.001, 0.015),
            nudge=rng.uniform(0.02, 0.05),
            rolloff=rng.uniform(0.6, 1.5),
            broadband_db=rng.uniform(-15, 4),
            span_m=80 / blade_pass_hz,
            timbre_seed=int(rng.integers(2**32)),
            directivity=log_uniform(rng, 0.3, 2),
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
        hz = frequencies_hz(count)
        corner_hz = log_uniform(timbre, 500, 4000)
        hiss_shape = high_pass(hz, self.blade_pass_hz, 1) / (1 + hz / corner_hz)
        turns = np.cumsum(speeds_hz, axis=1, dtype=np.float64) / (2 * RATE_HZ)
        turns += rng.random((self.rotors, 1))
        turns = (turns - np.floor(turns)).astype(np.float32)
        turbulence = white(rng, turns.size).reshape(turns.shape)
        turbulence *= 1 + timbre.uniform(0.1, 0.6) * np.cos(np.float32(4 * np.pi) * turns)
        hiss = filtered(turbulence, hiss_shape)
        hiss *= gain(self.broadband_db) / amplitude(hiss[0])

        span_s = self.span_m / SPEED_OF_SOUND_M_S
        near, rotors = np.zeros((2, count), np.float32), np.empty_like(hiss)
        thump = np.zeros(count, np.float32)
        for rotor, turn in enumerate(turns):
            harmonics = amplitudes * _scatter(timbre, len(orders), np.pi)
            # The blades reach each side of a rotor at another moment of their turn.
            aside = _scatter(timbre, len(orders), self.directivity)
            aside *= np.exp(2j * np.pi * orders * timbre.uniform(-0.25, 0.25))
            swell = (speeds_hz[rotor] / self.blade_pass_hz) ** LOUDNESS_EXPONENT
            flutter = 1 + 0.15 * wander(rng, count, 3)
            rotors[rotor] = swell * (flutter * _waveform(harmonics, turn) + hiss[rotor])
            tones = (flutter + 0.1 * wander(rng, count, 3)) * _waveform(harmonics * aside, turn)
            nearness = gain(timbre.normal(0, self.imbalance_db))
            if rotor == 0 and self.thump_db is not None:
                thump = at_level(_waveform(harmonics * np.exp(-orders / 2), turn), self.thump_db)
                nearness *= gain(self.thump_db / 3)
            late = int(timbre.random() * span_s * RATE_HZ / 2)
            near += np.roll(nearness * swell * np.array([tones, hiss[rotor]]), late, axis=1)
        near /= amplitude(near.sum(axis=0))
        return Flight(near.sum(axis=0) + thump, rotors, self.span_m, speeds_hz, near[1])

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


def _scatter(timbre: Generator, count: int, radians: float) -> Complexes:
    """Return a random size and phase for each of some harmonics."""
    return np.exp(timbre.normal(0, 0.5, count) + 1j * timbre.normal(0, radians, count))


def _waveform(harmonics: Complexes, turns: Floats) -> Floats:
    """Play one rotor, at unit power."""
    table = np.fft.irfft(np.append(0, harmonics), _TABLE).astype(np.float32)
    waveform: Floats = (table / table.std()).take((turns * _TABLE).astype(np.intp), mode="wrap")
    return waveform
