"""The operations on sound that every part of the simulator is made of.

Filters are circular, so a scene renders a margin at both ends and cuts it off.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import TINY, Complexes, Floats, istft, median, norm, running_median, stft

RATE_HZ = 16_000
ROTORS_DB = 99.3
"""At a drone's own microphone: the level that the paper measured."""
LEVEL_BAND_HZ = (100.0, 4000.0)
"""Levels and SNRs count this band alone, so that neither rumble nor hiss inflates them."""

FINE_FRAME = 2048
"""128 ms, which parts the tones of a large drone."""

_RETURN_SPEED = 1.01
_PEAK = 0.9
_FLOOR_BINS = 32
"""250 Hz of a `FINE_FRAME`, which spans the gap between two tones."""


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """Draw a number whose every octave in the range is equally likely."""
    return float(low * (high / low) ** rng.random())


def gain(level_db: float) -> float:
    """Return the factor on the amplitude for a change of level."""
    return float(10 ** (level_db / 20))


def frequencies_hz(count: int) -> Floats:
    """Return the frequencies of the spectrum of `count` samples."""
    return np.fft.rfftfreq(count, 1 / RATE_HZ).astype(np.float32)


def white(rng: Generator, count: int) -> Floats:
    """Return white noise of unit power."""
    # Uniform numbers are the quickest to draw, and any filter makes them Gaussian.
    return (rng.random(count, np.float32) - 0.5) * 12**0.5


def wander(rng: Generator, count: int, bandwidth_hz: float) -> Floats:
    """Return a smooth random curve of unit variance that changes at about `bandwidth_hz`."""
    steps_per_cycle = 32
    hold = RATE_HZ // 1000
    position = np.arange(0, count, hold) * (bandwidth_hz * steps_per_cycle / RATE_HZ)
    kernel = np.hanning(steps_per_cycle)
    noise = rng.standard_normal(int(position[-1]) + steps_per_cycle + 1)
    curve = np.convolve(noise, kernel / np.linalg.norm(kernel), "valid")
    held: Floats = (
        np.interp(position, np.arange(len(curve)), curve).astype(np.float32).repeat(hold)[:count]
    )
    return held


def filtered(sound: Floats, response: Floats | Complexes) -> Floats:
    """Apply a frequency response that is given at `frequencies_hz`, to one sound or to each row."""
    spectrum = np.fft.rfft(sound, norm="ortho") * response
    return np.fft.irfft(spectrum, sound.shape[-1], norm="ortho").astype(np.float32)


def high_pass(hz: Floats, corner_hz: float, order: int) -> Complexes:
    """Return the response of an analogue Butterworth high-pass filter, with its phase."""
    laplace = hz * (1j / corner_hz)
    response = np.ones_like(laplace)
    for pole in np.exp(1j * np.pi * (2 * np.arange(order) + order + 1) / (2 * order)):
        response *= laplace / (laplace - complex(pole))
    return response


@dataclass(frozen=True)
class Resonance:
    """A peak or a dip in a frequency response."""

    centre_hz: float
    gain_db: float
    quality: float

    @classmethod
    def draw(cls, rng: Generator, count: int, max_db: float) -> tuple["Resonance", ...]:
        """Draw the resonances of one housing."""
        return tuple(
            cls(log_uniform(rng, 200, 4000), rng.uniform(-max_db, max_db), log_uniform(rng, 0.7, 6))
            for _ in range(count)
        )


def colouring(hz: Floats, resonances: Sequence[Resonance]) -> Complexes:
    """Return the minimum-phase response of some resonances in series."""
    response = np.ones(len(hz), np.complex64)
    for resonance in resonances:
        ratio = hz / resonance.centre_hz
        root = gain(resonance.gain_db / 2)
        real, damping = 1 - ratio**2, ratio * (1j / resonance.quality)
        response *= (real + damping * root) / (real + damping / root)
    return response


def delayed(sound: Floats, delay_s: Floats) -> Floats:
    """Delay each sample by its own time. This makes the Doppler shift."""
    return _between(sound, np.arange(len(sound)) - delay_s.astype(np.float64) * RATE_HZ)


def _between(sound: Floats, position: Floats) -> Floats:
    """Return the sound between its samples, by cubic interpolation."""
    index = np.floor(position).astype(np.intp)
    part = (position - index).astype(np.float32)
    before, at, after, last = (sound.take(index + step, mode="wrap") for step in range(-1, 3))
    cubic = 3 * (at - after) + last - before
    square = 2 * before - 5 * at + 4 * after - last
    result: Floats = at + part / 2 * (after - before + part * (square + part * cubic))
    return result


def amplitude(sound: Floats) -> float:
    """Return the root of a sound's power in `LEVEL_BAND_HZ`."""
    low, high = (round(edge_hz * len(sound) / RATE_HZ) for edge_hz in LEVEL_BAND_HZ)
    return norm(np.fft.rfft(sound, norm="forward")[low:high]) * 2**0.5 + TINY


def at_level(sound: Floats, level_db: float = 0.0) -> Floats:
    """Scale a sound so that its power in `LEVEL_BAND_HZ` is `level_db` above 1."""
    return sound * (gain(level_db) / amplitude(sound))


def recorded(sound: Floats) -> Recording:
    """Return a sound as a recorder with a well-set gain would store it."""
    return Recording((sound * (_PEAK / (np.abs(sound).max() + TINY))).astype(np.float32), RATE_HZ)


def floor_of(spectra: Complexes) -> Floats:
    """Return the size of the noise between the tones of some short-time spectra, in each bin."""
    size = median(np.abs(spectra), axis=0)[0]
    floor: Floats = running_median(size, _FLOOR_BINS + 7) + TINY
    return floor


def without_tones(rng: Generator, sound: Floats) -> Floats:
    """Return noise that follows the floor between a sound's tones, with the swells that it has."""
    size = np.abs(stft(sound, FINE_FRAME))
    bands = size[:, 1:].reshape(len(size), -1, _FLOOR_BINS)
    floor = median(bands, axis=2).repeat(_FLOOR_BINS, axis=2).reshape(len(size), -1)
    noise = stft(white(rng, len(sound)), FINE_FRAME)
    return istft(noise * np.pad(floor, ((0, 0), (1, 0))), len(sound))


def rumble(rng: Generator, count: int, corner_hz: float, slope: float) -> Floats:
    """Return noise that is flat up to a corner and falls by `slope` times 6 dB an octave above."""
    return filtered(
        white(rng, count), (1 + (frequencies_hz(count) / corner_hz) ** 2) ** (-slope / 2)
    )


def looped(samples: Floats, first: int, count: int) -> Floats:
    """Cut from a clip that runs backwards once it ends, which adds neither a click nor a repeat.

    The way back is a little faster, so that it does not match the clip even in a mirror.
    """
    end = len(samples) - 1
    position = (first + np.arange(count)) % int(end * (1 + 1 / _RETURN_SPEED))
    if position.max() <= end:
        return samples.take(position)
    return _between(samples, np.minimum(position, end - (position - end) * _RETURN_SPEED))
