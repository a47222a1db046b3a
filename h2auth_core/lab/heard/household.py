"""Synthetic sounds of a home and a garden that a drone could be mistaken for."""

import numpy as np
from numpy.random import Generator

from ...audio.spectra import Floats
from ...simulator.signals import (
    RATE_HZ,
    Resonance,
    at_level,
    colouring,
    filtered,
    frequencies_hz,
    gain,
    log_uniform,
    rumble,
    wander,
    white,
)


def hum(rng: Generator, count: int) -> Floats:
    """Return the mains, as a transformer, a fridge or a bad cable sounds them."""
    return _harmonics(rng, np.full(count, rng.choice([50, 60, 100, 120]) * rng.normal(1, 0.001)))


def engine(rng: Generator, count: int) -> Floats:
    """Return one engine, from a lawn mower to a moped, whose strokes are never quite alike."""
    pitch_hz = _wavering(rng, count, log_uniform(rng, 20, 200), log_uniform(rng, 0.002, 0.08), 1)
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


def vacuum_cleaner(rng: Generator, count: int) -> Floats:
    """Return one fast motor, which its own weight keeps steady, in a rush of air through pipes."""
    shaft_hz = _wavering(rng, count, log_uniform(rng, 150, 750), log_uniform(rng, 1e-4, 0.01), 0.7)
    motor = _harmonics(rng, shaft_hz, unevenness=rng.uniform(0.7, 1.6), rolloff=(-0.3, 1.2))
    pipes = colouring(frequencies_hz(count), Resonance.draw(rng, 10, 12))
    air = filtered(rumble(rng, count, log_uniform(rng, 300, 4000), rng.uniform(0, 1.2)), pipes)
    sound = at_level(air) + at_level(motor, rng.uniform(-30, 3))
    if rng.random() < 0.4:
        brush_hz = shaft_hz * rng.uniform(0.1, 0.3)
        sound += at_level(_harmonics(rng, brush_hz), rng.uniform(-20, -3))
    return _indoors(rng, sound + at_level(hum(rng, count), rng.uniform(-35, -3)))


def washing_machine(rng: Generator, count: int) -> Floats:
    """Return a pump on the mains, a motor that may be spinning up, and a drum that thumps."""
    times_s = np.arange(count) / RATE_HZ
    shaft_hz = _wavering(rng, count, log_uniform(rng, 20, 500), log_uniform(rng, 1e-4, 0.004), 1)
    shaft_hz *= np.exp(rng.normal(0, 0.04) * (rng.random() < 0.5) * times_s / times_s[-1])
    shaft_hz *= 1 + log_uniform(rng, 1e-4, 0.01) * np.sin(rng.uniform(5, 15) * times_s)
    motor = _harmonics(rng, shaft_hz, unevenness=rng.uniform(0.7, 2.5))
    gears = _harmonics(rng, shaft_hz * rng.uniform(0.08, 0.5), unevenness=1.2)
    motor += at_level(gears, rng.uniform(-25, 0))
    drum = np.exp(rng.uniform(0, 0.8) * np.cos(2 * np.pi * log_uniform(rng, 0.7, 25) * times_s))
    water = rumble(rng, count, log_uniform(rng, 100, 3000), rng.uniform(0.3, 1.5))
    water *= np.exp(rng.uniform(0, 0.6) * wander(rng, count, log_uniform(rng, 2, 40)))
    pump = at_level(hum(rng, count), rng.uniform(-25, 8))
    return _indoors(rng, at_level(water * drum) + at_level(motor, rng.uniform(-25, 5)) + pump)


def fan(rng: Generator, count: int) -> Floats:
    """Return the roar of a boiler, a dryer or a duct, with a few tones that are no harmonics."""
    duct = colouring(frequencies_hz(count), Resonance.draw(rng, 8, 10))
    sound = at_level(filtered(rumble(rng, count, log_uniform(rng, 60, 2000), rng.random()), duct))
    sound *= np.exp(rng.uniform(0, 0.3) * wander(rng, count, log_uniform(rng, 1, 10)))
    for _ in range(rng.integers(1, 7)):
        pitch_hz = log_uniform(rng, 70, 400 if rng.random() < 0.6 else 3500)
        tone_hz = _wavering(
            rng, count, pitch_hz, log_uniform(rng, 3e-4, 0.02), log_uniform(rng, 1, 8)
        )
        tone = np.sin(2 * np.pi * np.cumsum(tone_hz, dtype=np.float64) / RATE_HZ)
        sound += gain(rng.uniform(-22, 3)) * tone
    return _indoors(rng, sound)


def insects(rng: Generator, count: int) -> Floats:
    """Return a fly, a mosquito or a hive: wings whose beat and nearness change with every turn."""
    kind_hz, sound = (
        log_uniform(rng, 110, 300 if rng.random() < 0.7 else 650),
        np.zeros(count, np.float32),
    )
    for _ in range(rng.choice([1, 1, 1, 2, 3, 5, 16])):
        pitch_hz = kind_hz * np.exp(rng.normal(0, 0.09))
        swing = log_uniform(rng, 0.01, 0.07)
        wings_hz = _wavering(rng, count, pitch_hz, swing, log_uniform(rng, 1, 8))
        wings_hz *= _wavering(rng, count, 1, swing * rng.uniform(0.05, 0.4), 25)
        nearness = np.exp(rng.uniform(0.1, 0.8) * wander(rng, count, log_uniform(rng, 1, 8)))
        wings = _harmonics(rng, wings_hz, unevenness=rng.uniform(0.2, 0.7), rolloff=(0.3, 2.2))
        sound += log_uniform(rng, 0.15, 1) * wings * nearness
    return sound


def _indoors(rng: Generator, sound: Floats) -> Floats:
    """Add a room, whose resonances make even plain noise look like faint tones."""
    ringing = round(log_uniform(rng, 0.04, 0.6) * RATE_HZ)
    room = np.fft.rfft(white(rng, ringing) * np.logspace(0, -3, ringing), len(sound))
    return at_level(sound) + at_level(filtered(sound, room), rng.uniform(-12, 10))


def _wavering(rng: Generator, count: int, hz: float, share: float, pace_hz: float) -> Floats:
    pitch_hz: Floats = hz * np.exp(share * wander(rng, count, pace_hz))
    return pitch_hz


def _harmonics(
    rng: Generator,
    pitch_hz: Floats,
    *,
    unevenness: float = 0.7,
    rolloff: tuple[float, float] = (0.3, 2),
) -> Floats:
    orders = np.arange(1, 0.45 * RATE_HZ / pitch_hz.max())
    sizes = orders ** -rng.uniform(*rolloff) * np.exp(
        rng.normal(0, unevenness, len(orders)) + 2j * np.pi * rng.random(len(orders))
    )
    table = np.fft.irfft(np.append(0, sizes), 16_384).astype(np.float32)
    turns = np.cumsum(pitch_hz, dtype=np.float64) / RATE_HZ % 1
    sound = table[(turns * len(table)).astype(np.intp)]
    timbre = colouring(frequencies_hz(len(sound)), Resonance.draw(rng, 3, 12))
    return at_level(filtered(sound, timbre))
