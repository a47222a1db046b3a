"""The corpus's clips, and the seconds of sound that the witness learns from."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ...audio.recording import Recording
from ...audio.spectra import Floats
from ...simulator.air import Air, street
from ...simulator.devices import Doorbell, recorded
from ...simulator.signals import (
    RATE_HZ,
    Resonance,
    at_level,
    colouring,
    filtered,
    frequencies_hz,
    log_uniform,
    looped,
    rumble,
    wander,
    white,
)
from ...simulator.sources import Airframe
from ...witnesses.heard.detector import seconds_of
from ..corpus import TRAINABLE, read_index

_COUNT = 18_000
"""A second, and a margin for the circular filters."""


@dataclass(frozen=True, eq=False)
class Clip:
    """One file, at the simulator's rate."""

    sound: Recording
    label: str
    group: str
    trainable: bool

    @property
    def drone(self) -> bool:
        """Whether its publisher calls it a drone."""
        return self.label == "drone"


@cache
def load_clips(corpus: Path) -> list[Clip]:
    """Read every sound of the corpus, once per process."""
    return [
        Clip(
            Recording.from_file(corpus / path).resampled(RATE_HZ),
            label,
            group,
            path.parts[0] == TRAINABLE,
        )
        for path, label, group in read_index(corpus)
        if label != "loudspeaker"
    ]


def varied(rng: Generator, clip: Clip) -> Floats:
    """Return a second of a clip at another speed, with some noise, through some microphone."""
    samples = clip.sound.samples
    speed = log_uniform(rng, 0.75, 1.33)
    count = round(_COUNT * speed)
    cut = looped(samples, int(rng.integers(max(len(samples) - count, 1))), count)
    sound = np.fft.irfft(np.fft.rfft(cut), _COUNT).astype(np.float32)
    return _at_door(rng, sound, rng.uniform(-35, -10 if clip.drone else 0))


def made_up(rng: Generator, *, drone: bool) -> Floats:
    """Return a second of a synthetic drone, or of a sound at home that the corpus lacks."""
    if drone:
        # Only our own drones nudge their rotors on purpose.
        airframe = replace(Airframe.draw(rng), nudge=log_uniform(rng, 0.002, 0.05))
        sound = airframe.fly(rng, _COUNT, 1)[0].far
        return _at_door(rng, Air.draw(rng).carry(rng, sound), rng.uniform(-25, -3))
    makers = (street, hum, engine, engine, chord)
    return _at_door(rng, makers[rng.integers(len(makers))](rng, _COUNT), rng.uniform(-30, 5))


def hum(rng: Generator, count: int) -> Floats:
    """Return the mains, as a transformer, a fridge or a bad cable sounds them."""
    return _harmonics(rng, np.full(count, rng.choice([50, 60, 100, 120]) * rng.normal(1, 0.001)))


def engine(rng: Generator, count: int) -> Floats:
    """Return one engine, from a lawn mower to a moped, whose strokes are never quite alike."""
    pitch_hz = log_uniform(rng, 20, 200) * np.exp(
        log_uniform(rng, 0.002, 0.08) * wander(rng, count, 1)
    )
    strokes = np.cumsum(pitch_hz, dtype=np.float64) / RATE_HZ % 1
    roar = rumble(rng, count, log_uniform(rng, 300, 4000), 1) * np.exp(-rng.uniform(2, 8) * strokes)
    return _harmonics(rng, pitch_hz) + at_level(roar, rng.uniform(-15, 5))


def chord(rng: Generator, count: int) -> Floats:
    """Return up to four held notes, as of an organ, a horn or an alarm."""
    root_hz = log_uniform(rng, 80, 1500)
    steps = rng.choice([0, 3, 4, 5, 7, 9, 12], rng.integers(1, 5), replace=False)
    notes = [_harmonics(rng, np.full(count, root_hz * 2 ** (step / 12))) for step in steps]
    sound: Floats = np.sum(notes, axis=0) * np.exp(rng.uniform(0, 0.7) * wander(rng, count, 2))
    return sound


def _harmonics(rng: Generator, pitch_hz: Floats) -> Floats:
    orders = np.arange(1, 0.45 * RATE_HZ / pitch_hz.max())
    sizes = orders ** -rng.uniform(0.3, 2) * np.exp(
        rng.normal(0, 0.7, len(orders)) + 2j * np.pi * rng.random(len(orders))
    )
    table = np.fft.irfft(np.append(0, sizes), 16_384).astype(np.float32)
    turns = np.cumsum(pitch_hz, dtype=np.float64) / RATE_HZ % 1
    sound = table[(turns * len(table)).astype(np.intp)]
    timbre = colouring(frequencies_hz(len(sound)), Resonance.draw(rng, 3, 12))
    return at_level(filtered(sound, timbre))


def _at_door(rng: Generator, sound: Floats, noise_db: float) -> Floats:
    noise = street(rng, _COUNT) if rng.random() < 0.8 else white(rng, _COUNT)
    sound = at_level(sound) + at_level(noise, noise_db)
    if rng.random() < 0.6:
        sound = Doorbell.draw(rng).hear(rng, sound)
    margin = (_COUNT - RATE_HZ) // 2
    second: Floats = seconds_of(recorded(sound[margin:]))[0]
    return second
