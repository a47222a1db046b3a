"""What both sides hear in training when neither hears a drone."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...audio.spectra import Floats
from ...simulator.conditions import Conditions
from ...simulator.signals import (
    RATE_HZ,
    at_level,
    log_uniform,
    rumble,
    wander,
)
from ..corpus import Material, pick
from ..sampling import (
    held_still,
    with_shared_noise,
)
from ..speech import babble
from .places import side_by_side


def with_another_sound(rng: Generator, conditions: Conditions, material: Material) -> Conditions:
    """Choose what both sides hear in place of rotors: music or news, noise, or anything at all."""
    choice = rng.random()
    if choice < 0.35:
        conditions = with_shared_noise(rng, conditions)
    elif choice < 0.47 and material.backgrounds:
        conditions = replace(conditions, programme=pick(rng, material.backgrounds)[1])
    elif choice < 0.62:
        conditions = replace(conditions, programme=None)
    elif choice < 0.8:
        conditions = replace(conditions, programme=babble(rng, 6 * RATE_HZ))
    if conditions.programme is not None and choice >= 0.35 and rng.random() < 0.5:
        conditions = replace(conditions, programme=_in_a_room(rng, conditions.programme))
    if rng.random() < 0.2:
        clean = replace(conditions.downwash, flow_db=-40, gust_db=-60)
        conditions = replace(conditions, downwash=clean, snr_db=rng.uniform(0, 35))
    choice = rng.random()
    if choice < 0.15:
        return side_by_side(rng, conditions)
    return held_still(rng, conditions) if choice < 0.45 else conditions


def _in_a_room(rng: Generator, sound: Floats) -> Floats:
    """Let a sound pause, and leave the hum and the hiss of the room in which it was recorded."""
    count = len(sound)
    speaking = np.clip(4 * (wander(rng, count, 0.7) + rng.uniform(-0.5, 1.5)), 0, 1)
    turns = np.outer(rng.uniform(50, 3000, rng.integers(1, 6)), np.arange(count) / RATE_HZ)
    hum = at_level(np.sin(2 * np.pi * turns).sum(axis=0), rng.uniform(-25, 0))
    room = hum + at_level(rumble(rng, count, log_uniform(rng, 100, 2000), 1))
    paused: Floats = at_level(sound) * speaking + at_level(room, rng.uniform(-45, -15))
    return paused.astype(np.float32)
