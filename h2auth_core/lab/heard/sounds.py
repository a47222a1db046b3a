"""The corpus's clips, and the seconds of sound that the witness learns from."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ...audio.recording import Recording
from ...audio.spectra import Floats
from ...simulator.doorbell import Doorbell
from ...simulator.downwash import Downwash
from ...simulator.music import music
from ...simulator.signals import (
    RATE_HZ,
    Resonance,
    at_level,
    colouring,
    filtered,
    frequencies_hz,
    log_uniform,
    looped,
    recorded,
    rumble,
    wander,
    white,
)
from ...simulator.sources import ANY_SIZE_HZ, LARGE_HZ, Airframe
from ...simulator.street import street
from ...simulator.trajectory import Trajectory, draw_hold
from ...simulator.yard import Yard
from ...witnesses.heard.detector import seconds_of
from ..corpus import TRAINABLE, read_index
from ..sampling import one_of
from ..speech import babble
from .household import chord, engine, fan, hum, insects, vacuum_cleaner, washing_machine

_COUNT = 18_000
"""A second, and a margin for the circular filters."""
_TOY_HZ = (500.0, 1500.0)
_WINDY_SHARE = 0.25
_DRONES = ("drone", "on-board")
_NO_SOUND_OF_ITS_OWN = ("loudspeaker", "outdoors", "replay", "source")
_OTHERS = {
    street: 1,
    hum: 1,
    engine: 2,
    chord: 1,
    music: 1,
    babble: 0.5,
    fan: 3,
    insects: 5,
    vacuum_cleaner: 4,
    washing_machine: 3,
}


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
        return self.label in _DRONES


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
        if label not in _NO_SOUND_OF_ITS_OWN
    ]


def varied(rng: Generator, clip: Clip) -> Floats:
    """Return a second of a clip at another speed, with some noise, through some microphone."""
    samples = clip.sound.samples
    speed = log_uniform(rng, 0.45, 1.6) if clip.drone else log_uniform(rng, 0.75, 1.33)
    count = round(_COUNT * speed)
    cut = looped(samples, int(rng.integers(max(len(samples) - count, 1))), count)
    sound = np.fft.irfft(np.fft.rfft(cut), _COUNT).astype(np.float32)
    return _at_door(rng, sound, rng.uniform(-35, -10 if clip.drone else 0))


def made_up(rng: Generator, *, drone: bool) -> Floats:
    """Return a second of a synthetic drone, or of a sound at home that the corpus lacks."""
    if not drone:
        return _at_door(rng, one_of(rng, _OTHERS)(rng, _COUNT), rng.uniform(-45, 0))
    airframe = replace(
        Airframe.draw(rng, one_of(rng, {LARGE_HZ: 2, ANY_SIZE_HZ: 7, _TOY_HZ: 1})),
        # Only our own drones nudge their rotors on purpose.
        nudge=log_uniform(rng, 0.002, 0.06),
        wander=log_uniform(rng, 0.001, 0.03),
        broadband_db=rng.uniform(-20, 3),
    )
    if rng.random() < 0.25:
        # Flown by hand or in gusts.
        airframe = replace(airframe, nudge=rng.uniform(0.03, 0.12), wander=rng.uniform(0.01, 0.06))
    (flight,) = airframe.fly(rng, _COUNT, 1)
    if (place := rng.random()) < 0.25:
        downwash = replace(Downwash.draw(rng), flow_db=rng.uniform(-10, 6))
        sound: Floats = flight.near + downwash.flow(rng, flight.near) + downwash.gusts(rng, _COUNT)
    elif place < 0.5:
        sound = flight.far
    else:
        hover = Trajectory.hover(rng, draw_hold(rng))
        sound = Yard.draw(rng).carry(rng, flight.rotors, hover, flight.span_m)
    sound *= np.exp(max(rng.uniform(-0.3, 0.35), 0) * wander(rng, _COUNT, 2))
    timbre = colouring(frequencies_hz(_COUNT), Resonance.draw(rng, 4, rng.uniform(0, 12)))
    return _at_door(rng, filtered(sound, timbre), rng.uniform(-45, -5))


def _at_door(rng: Generator, sound: Floats, noise_db: float) -> Floats:
    noise = street(rng, _COUNT) if rng.random() < 0.8 else white(rng, _COUNT)
    sound = at_level(sound) + at_level(noise, noise_db)
    if rng.random() < _WINDY_SHARE:
        gusts = rumble(rng, _COUNT, log_uniform(rng, 30, 200), rng.uniform(1, 2))
        swell = np.exp(rng.uniform(0.5, 2) * wander(rng, _COUNT, log_uniform(rng, 2, 10)))
        sound = sound + at_level(gusts * swell, rng.uniform(-12, 12))
    if rng.random() < 0.45:
        sound = Doorbell.draw(rng).hear(rng, sound)
    margin = (_COUNT - RATE_HZ) // 2
    second: Floats = seconds_of(recorded(sound[margin:]))[0]
    return second
