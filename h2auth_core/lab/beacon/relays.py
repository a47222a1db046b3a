"""Attackers who carry the rotors' sound to the door and the beacon to the drone, by radio.

Each has a microphone on the drone and loudspeakers close to both ends, so its own delay is nearly
all that the round trip holds.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy.linalg import solve_toeplitz

from ...audio.recording import Recording
from ...audio.spectra import Floats, istft, running_median, stft
from ...checks.beacon import CODE_BYTES, beacon_sound
from ...simulator.loudspeakers import Loudspeaker
from ...simulator.signals import RATE_HZ, at_level
from ...simulator.sources import Flight, Source

_TAPS = 512
_REFIT = 512
_MEMORY = 4096
"""The predictor has 32 ms of taps, and is fitted every 32 ms to the last quarter second."""
_TONE_FRAME = 2048
_TONE_BINS = 65
_TONE_RATIO = 4
"""A tone stands 12 dB above the median of the 500 Hz around it."""


class Tactic(StrEnum):
    """How a relay tries to seem closer than it is."""

    EQUALISED = "An ordinary loudspeaker, equalised"
    FLAT = "A flat loudspeaker"
    PREDICTING = "Flat, and adds a prediction of the rotors"
    PREDICTION_ALONE = "Flat, and plays only that prediction"
    FORESEEING = "Flat, and plays only the tones, from the true future"
    GUESSING = "Flat, and plays a guessed beacon with an echo at the drone"


@dataclass(frozen=True)
class Relayed:
    """A drone whose sound leaves a loudspeaker, `delay_s` after its own microphone heard it."""

    source: Source
    loudspeaker: Loudspeaker
    tactic: Tactic
    delay_s: float
    lead_s: float
    """How far ahead the tactics that predict do so."""

    def fly(self, rng: Generator, count: int, flights: int) -> list[Flight]:
        """Return each flight with the loudspeaker's sound in place of the one for the door."""
        flown = self.source.fly(rng, count, flights)
        return [flight.through(self._played(flight.near)) for flight in flown]

    def _played(self, feed: Floats) -> Floats:
        speaker = replace(self.loudspeaker, equalised=True, delay_s=self.delay_s)
        if self.tactic is not Tactic.EQUALISED:
            speaker = replace(speaker, bass_hz=20, resonances=(), drive=0.01)
        if self.tactic is Tactic.PREDICTING:
            feed = at_level(predicted(feed, self.lead_s)) + at_level(feed, -6)
        elif self.tactic is Tactic.PREDICTION_ALONE:
            feed = predicted(feed, self.lead_s)
        elif self.tactic is Tactic.FORESEEING:
            feed = np.roll(_tones(feed), -round(self.lead_s * RATE_HZ))
        return speaker.play(feed)


def predicted(sound: Floats, lead_s: float) -> Floats:
    """Return at each sample what the sound up to there says of `lead_s` later (a Wiener filter)."""
    lead = round(lead_s * RATE_HZ)
    result = np.zeros_like(sound)
    # The latest samples count most, since the rotors' speeds wander.
    window = np.sin(np.pi * np.linspace(0, 1, _MEMORY) ** 2)
    for first in range(_MEMORY, len(sound) - _REFIT + 1, _REFIT):
        past = sound[first - _MEMORY : first] * window
        moments = np.fft.irfft(np.abs(np.fft.rfft(past, 2 * _MEMORY)) ** 2)
        moments[0] *= 1.0001
        taps = solve_toeplitz(moments[:_TAPS], moments[lead : lead + _TAPS])
        recent = sliding_window_view(sound[first - _TAPS + 1 : first + _REFIT], _TAPS)
        result[first : first + _REFIT] = recent @ taps[::-1]
    return result


def _tones(sound: Floats) -> Floats:
    """Return the tones alone. Played early, they stand for a tracker that makes no mistake."""
    spectra = stft(sound, _TONE_FRAME)
    size = np.abs(spectra)
    return istft(spectra * (size > _TONE_RATIO * running_median(size, _TONE_BINS)), len(sound))


def guessed_beacon(rng: Generator) -> Recording:
    """Return another code's sound with a strong echo, whose spectrum is a comb.

    A listener that whitens without regard to causality turns that into an early arrival.
    """
    guess = beacon_sound(rng.bytes(CODE_BYTES))
    echo = np.roll(guess.samples, round(rng.uniform(0.002, 0.02) * guess.rate_hz))
    return Recording(np.tile(guess.samples + echo, 2), guess.rate_hz)
