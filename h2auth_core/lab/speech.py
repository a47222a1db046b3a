"""Voices: news for a radio on the porch, read by espeak-ng, and talk without words."""

import subprocess
from functools import cache
from io import BytesIO

import numpy as np
from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import Floats, istft, stft
from ..errors import H2AuthError
from ..simulator.signals import RATE_HZ, at_level, filtered, log_uniform, wander, white

_TRAINING = (
    ("en-us+m1", "en-us+f2", "en-gb+m3", "en-gb-scotland+f4"),
    "The council has voted to repair the old bridge before winter. Work begins on Monday, and buses"
    " will go round by the harbour for six weeks. Tomorrow starts with fog, which lifts by noon.",
)
_TESTING = (
    ("en-gb+f1", "en-029+m2", "en-gb-x-rp+m7", "en-us+f5"),
    "Wheat prices fell again today after a good harvest in the south. In sport, the visitors won by"
    " three goals to one. Expect showers this evening, and a strong breeze along the whole coast.",
)
"""Each side of the split has its own voices and its own text."""
_FORMANTS_HZ = (500, 1500, 2600)
_FRAME = 512


def news(rng: Generator, *, training: bool) -> Floats:
    """Return about ten seconds of one voice."""
    voices, text = _TRAINING if training else _TESTING
    return _spoken(str(rng.choice(voices)), text)


def babble(rng: Generator, count: int) -> Floats:
    """Return one to three voices in a room, each a buzz through three moving formants."""
    voices = at_level(np.sum([_voice(rng, count) for _ in range(rng.choice([1, 1, 2, 3]))], axis=0))
    room = white(rng, RATE_HZ) * np.logspace(0, -rng.uniform(3, 20), RATE_HZ)
    echoes = filtered(voices, np.fft.rfft(room, count))
    return voices + at_level(echoes, rng.uniform(-25, 0)) + at_level(white(rng, count), -40)


def _voice(rng: Generator, count: int) -> Floats:
    melody = log_uniform(rng, 0.02, 0.2) * (wander(rng, count, 1) + 0.5 * wander(rng, count, 6))
    buzz = np.cumsum(log_uniform(rng, 85, 260) * np.exp(melody), dtype=np.float64) / RATE_HZ % 1
    breath = np.maximum(wander(rng, count, 8) - 0.7, 0) * white(rng, count)
    syllables = np.maximum(wander(rng, count, 7) + wander(rng, count, 1) + rng.uniform(0, 1.2), 0)
    spectra = stft((buzz - 0.5 + 0.2 * breath) * syllables, _FRAME)
    hz = np.fft.rfftfreq(_FRAME, 1 / RATE_HZ)
    moves = (
        wander(rng, len(spectra) * _FRAME // 4, 8)[:: _FRAME // 4, np.newaxis] for _ in range(3)
    )
    formants = sum(
        centre_hz / np.hypot(hz - centre_hz * np.exp(0.25 * move), 80)
        for centre_hz, move in zip(_FORMANTS_HZ, moves, strict=True)
    )
    return istft(spectra * formants, count)


@cache
def _spoken(voice: str, text: str) -> Floats:
    command = ["espeak-ng", "-v", voice, "--stdout", text]
    try:
        wave = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise H2AuthError("with a corpus, porch news needs the program espeak-ng") from error
    return Recording.decode(BytesIO(wave)).resampled(RATE_HZ).samples
