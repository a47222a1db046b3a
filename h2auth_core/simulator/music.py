"""Synthetic music for a radio on the porch: chords, a bass line, a tune and drums."""

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Floats
from .signals import RATE_HZ, at_level, filtered, log_uniform, rumble, white

_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_TABLE = 8192
_VOICES = ((-14, 1), (0, 4), (2, 4), (4, 4), (7, 0.5))
"""The step of the scale above the chord's root, and the beats that a note lasts."""


def music(rng: Generator, count: int) -> Floats:
    """Return a piece in a random key, tempo, instrumentation and hall, at unit level."""
    beats = np.arange(count) * (log_uniform(rng, 45, 160) / 60 / RATE_HZ) + rng.uniform(0, 4)
    key_hz = log_uniform(rng, 130, 400)
    roots = rng.integers(7, size=int(beats[-1]) + 1)[beats.astype(np.intp) // 4]
    piece: Floats = np.zeros(count, np.float32)
    for step, length in _VOICES:
        note, age = np.divmod(beats / length, 1)
        melody = rng.integers(5 if length < 1 else 1, size=int(note[-1]) + 1)[note.astype(np.intp)]
        octave, degree = np.divmod(roots + step + melody, len(_SCALE))
        pitch_hz = key_hz * 2 ** (octave + _SCALE[degree] / 12)
        vibrato = max(rng.uniform(-0.01, 0.008), 0) * np.sin(rng.uniform(15, 25) * beats)
        envelope = np.minimum(30 * age, 1) * np.exp(-rng.uniform(0, 4) * age)
        piece += log_uniform(rng, 0.2, 1) * _instrument(rng, pitch_hz * (1 + vibrato)) * envelope
    strokes = np.exp(-log_uniform(rng, 2, 15) * (beats * rng.choice([1, 2, 4]) % 1))
    drums = rumble(rng, count, log_uniform(rng, 150, 5000), 1) * strokes
    piece = at_level(piece) + at_level(drums, rng.uniform(-30, 0))
    hall = white(rng, RATE_HZ) * np.logspace(0, -rng.uniform(2, 8), RATE_HZ)
    return at_level(
        piece + at_level(filtered(piece, np.fft.rfft(hall, count)), rng.uniform(-25, 3))
    )


def _instrument(rng: Generator, pitch_hz: Floats) -> Floats:
    orders = np.arange(1, max(int(RATE_HZ / 2 / pitch_hz.max()), 2))
    amplitudes = orders ** -rng.uniform(0.5, 2.2) * rng.uniform(0.3, 1, len(orders))
    table = np.fft.irfft(np.append(0, amplitudes), _TABLE, norm="forward").astype(np.float32)
    return table[(np.cumsum(pitch_hz) * (_TABLE / RATE_HZ)).astype(np.intp) % _TABLE]
