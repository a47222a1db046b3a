"""Synthetic music for a radio on the porch: chords, a bass line, a tune and drums."""

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Floats
from .signals import RATE_HZ, at_level, log_uniform, rumble

_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_TABLE = 1024
_VOICES = ((-14, 1), (0, 4), (2, 4), (4, 4), (7, 0.5))
"""The step of the scale above the chord's root, and the beats that a note lasts."""


def music(rng: Generator, count: int) -> Floats:
    """Return a piece in a random key, tempo and instrumentation, at unit level."""
    beats = np.arange(count) * (rng.uniform(70, 150) / 60 / RATE_HZ) + rng.uniform(0, 4)
    key_hz = log_uniform(rng, 165, 330)
    roots = rng.integers(7, size=int(beats[-1]) + 1)[beats.astype(np.intp) // 4]
    piece = np.zeros(count, np.float32)
    for step, length in _VOICES:
        note, age = np.divmod(beats / length, 1)
        melody = rng.integers(5 if length < 1 else 1, size=int(note[-1]) + 1)[note.astype(np.intp)]
        octave, degree = np.divmod(roots + step + melody, len(_SCALE))
        pitch_hz = key_hz * 2 ** (octave + _SCALE[degree] / 12)
        envelope = np.minimum(30 * age, 1) * np.exp(-rng.uniform(0, 4) * age)
        piece += rng.uniform(0.4, 1) * _instrument(rng, pitch_hz) * envelope
    drums = rumble(rng, count, log_uniform(rng, 150, 3000), 1) * np.exp(-12 * (beats % 1))
    return at_level(at_level(piece) + at_level(drums, rng.uniform(-20, -3)))


def _instrument(rng: Generator, pitch_hz: Floats) -> Floats:
    orders = np.arange(1, max(int(RATE_HZ / 2 / pitch_hz.max()), 2))
    amplitudes = orders ** -rng.uniform(0.7, 2) * rng.uniform(0.3, 1, len(orders))
    table = np.fft.irfft(np.append(0, amplitudes), _TABLE, norm="forward").astype(np.float32)
    return table[(np.cumsum(pitch_hz) * (_TABLE / RATE_HZ)).astype(np.intp) % _TABLE]
