"""The drones of training: recorded or synthetic, of any size, steady or restless."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...audio.recording import Recording
from ...audio.spectra import Floats
from ...simulator.conditions import Conditions
from ...simulator.recorded_drone import RecordedDrone
from ...simulator.signals import (
    RATE_HZ,
    delayed,
    log_uniform,
    wander,
)
from ...simulator.sources import Airframe
from ..corpus import Material, pick
from ..sampling import (
    SYNTHETIC,
    draw_likeness,
)

_RECORDED_SHARE = 0.4
_STEADY_SHARE = 0.5
_RESTLESS_SHARE = 0.25


def with_a_drone(
    rng: Generator, conditions: Conditions, material: Material
) -> tuple[str, Conditions]:
    """Choose the source of the rotors' sound, and name it."""

    def at_any_size(clip: Floats) -> Floats:
        # Played faster or slower, a clip is a smaller or a larger drone.
        rate_hz = 1000 * round(RATE_HZ * log_uniform(rng, 0.55, 2) / 1000)
        samples = Recording(clip, rate_hz).resampled(RATE_HZ).samples
        # In gusts, or flown by hand, its speed never rests.
        swing = log_uniform(rng, 0.005, 0.06) * (rng.random() < _RESTLESS_SHARE)
        changes = wander(rng, len(samples), log_uniform(rng, 1, 5))
        return delayed(samples, swing * np.cumsum(changes, dtype=np.float64) / RATE_HZ)

    if material.drones and rng.random() < _RECORDED_SHARE:
        name, clip = pick(rng, material.drones)
        recording = RecordedDrone(at_any_size(clip), _likeness(rng))
        return name, replace(conditions, source=recording)
    nudge = 0 if rng.random() < _STEADY_SHARE else log_uniform(rng, 0.01, 0.06)
    airframe = replace(Airframe.draw(rng), nudge=nudge, imbalance_db=rng.uniform(1, 6))
    if rng.random() < _RESTLESS_SHARE:
        airframe = replace(airframe, wander=log_uniform(rng, 0.01, 0.06))
    if rng.random() < 0.25:
        airframe = replace(airframe, harmonics=int(rng.integers(4, 25)))
    if rng.random() < 0.5:
        # Other simulators give both microphones one signal, and a real mount may come close.
        mixed = airframe.fly(rng, 9 * RATE_HZ, 1)[0].far
        return SYNTHETIC, replace(conditions, source=RecordedDrone(mixed, _likeness(rng)))
    return SYNTHETIC, replace(conditions, source=airframe)


def well_equipped(rng: Generator, conditions: Conditions) -> Conditions:
    """Fly a drone that has a windscreen and nudges its rotors, as the manual asks."""
    ordinary = Conditions.ordinary(rng)
    return replace(
        conditions,
        source=ordinary.source,
        downwash=ordinary.downwash,
        doorbell=ordinary.doorbell if rng.random() < 0.5 else conditions.doorbell,
        snr_db=rng.uniform(8, 22),
    )


def _likeness(rng: Generator) -> float:
    return 1 if rng.random() < 0.3 else draw_likeness(rng)
