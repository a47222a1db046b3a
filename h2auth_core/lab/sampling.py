"""The conditions that models are tested in, and the ways in which studies vary them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from ..checks.policy import MAX_LATENCY_S
from ..simulator.conditions import Conditions
from ..simulator.loudspeakers import Loudspeaker
from ..simulator.recorded_drone import RecordedDrone
from ..simulator.relay import DRONE_AT_DOOR_DB, Relay
from ..simulator.signals import RATE_HZ, log_uniform, rumble, wander
from ..simulator.sources import LARGE_HZ, Airframe
from ..simulator.trajectory import Trajectory
from ..simulator.yard import Yard
from .corpus import Material, pick
from .families import Labels, draw_families
from .speech import news

Choice = TypeVar("Choice")

TEST_SNR_DB = (0.0, 15.0)
SYNTHETIC = "synthetic"

_SNR_AT_5_M_DB = 15.0
"""A drone of 70 dB at the door, in a street of 55 dB."""
_MEASURED_SHARE = 1 / 3


def testing_conditions(rng: Generator, material: Material) -> tuple[Conditions, Labels]:
    """Draw a drone and a yard, with real sound wherever the material has some, and label them."""
    conditions, families = draw_families(rng, material, training=False)
    conditions = replace(conditions, snr_db=rng.uniform(*TEST_SNR_DB))
    conditions = with_real_loudspeakers(rng.spawn(1)[0], conditions, material, training=False)
    drone = background = SYNTHETIC
    if material.backgrounds:
        background, clip = pick(rng, material.backgrounds)
        conditions = replace(conditions, background=clip)
    if material.drones:
        drone, clip = pick(rng, material.drones)
        conditions = replace(conditions, source=RecordedDrone(clip, draw_likeness(rng)))
    return conditions, {
        "drone": drone,
        **families,
        "flow level": _step_of(conditions.downwash.flow_db),
        "SNR": _step_of(conditions.snr_db),
        "background": background,
    }


def draw_likeness(rng: Generator) -> float:
    """Draw how alike the two microphones' mixes of a recorded drone are. A third are the same."""
    return min(rng.uniform(0.25, 1.375), 1)


def with_any_latency(rng: Generator, conditions: Conditions) -> Conditions:
    """Let the doorbell's stream run as late as a visit allows."""
    doorbell = replace(conditions.doorbell, latency_s=rng.uniform(0, MAX_LATENCY_S))
    return replace(conditions, doorbell=doorbell)


def with_a_large_drone(rng: Generator, conditions: Conditions) -> Conditions:
    """Fly a synthetic drone that could carry some kilograms."""
    return replace(conditions, source=Airframe.draw(rng, LARGE_HZ))


def as_advised(rng: Generator, conditions: Conditions) -> Conditions:
    """Hover, with a windscreen that keeps the flow noise under the rotors' floor."""
    downwash = replace(conditions.downwash, flow_db=rng.uniform(-10, 0))
    hover = Trajectory.hover(rng, conditions.trajectory.hold_m)
    return replace(conditions, downwash=downwash, trajectory=hover)


def at_distance(distance_m: float, rng: Generator, conditions: Conditions) -> Conditions:
    """Hover the drone further up. Its sound falls by 6 dB each time the distance doubles."""
    snr_db = _SNR_AT_5_M_DB - 20 * float(np.log10(distance_m / 5))
    microphone_m = conditions.yard.microphone_m
    way_m = conditions.trajectory.hold_m - microphone_m
    hold_m = microphone_m + way_m * (distance_m / np.linalg.norm(way_m))
    return replace(conditions, trajectory=Trajectory.hover(rng, hold_m), snr_db=snr_db)


def with_an_ideal_attacker(rng: Generator, conditions: Conditions) -> Conditions:
    """Give the attacker a flat loudspeaker, and paths with little echo."""
    field = Yard.draw(rng).open_field()
    return replace(
        conditions,
        loudspeaker=replace(conditions.loudspeaker, bass_hz=20, resonances=(), drive=0.01),
        attack_yard=field if rng.random() < 0.5 else Yard(field.microphone_m),
    )


def with_a_loud_relay(rng: Generator, conditions: Conditions) -> Conditions:
    """Hover a look-alike at the door, and let the relay be as loud or up to 10 dB louder."""
    level_db = DRONE_AT_DOOR_DB + rng.uniform(0, 10)
    return replace(conditions, relay=replace(conditions.relay, look_alike=True, level_db=level_db))


def with_shared_noise(rng: Generator, conditions: Conditions) -> Conditions:
    """Give the scene `no-rotors` a noise of any colour, steady or swelling."""
    count = 6 * RATE_HZ
    swell = np.exp(max(rng.uniform(-0.5, 0.8), 0) * wander(rng, count, log_uniform(rng, 0.3, 6)))
    noise = rumble(rng, count, log_uniform(rng, 60, 4000), rng.uniform(0, 1.5))
    return replace(conditions, programme=noise * swell)


def held_still(_: Generator, conditions: Conditions) -> Conditions:
    """Fix the drone in its hold."""
    return replace(conditions, trajectory=Trajectory.at(conditions.trajectory.hold_m))


def on_a_test_stand(rng: Generator, conditions: Conditions) -> Conditions:
    """Hold the drone still indoors, with its microphone right under a rotor."""
    airframe = replace(
        Airframe.draw(rng),
        nudge=0,
        wander=log_uniform(rng, 3e-4, 8e-3),
        thump_db=rng.uniform(0, 25),
    )
    room = replace(conditions.yard, reverberation_db=rng.uniform(-6, 9))
    return replace(held_still(rng, conditions), source=airframe, yard=room)


def measured_loudspeaker(rng: Generator, material: Material) -> Loudspeaker:
    """Draw one of the material's real cabinets."""
    return Loudspeaker.measured(rng, pick(rng, material.loudspeakers)[1])


def with_real_loudspeakers(
    rng: Generator, conditions: Conditions, material: Material, *, training: bool
) -> Conditions:
    """Let some loudspeakers be measured ones, and let the radio read the news half of the time."""

    def equipped(relay: Relay) -> Relay:
        if not material.loudspeakers or rng.random() > _MEASURED_SHARE:
            return relay
        return replace(relay, loudspeaker=measured_loudspeaker(rng, material))

    spoken = material.backgrounds and rng.random() < 0.5
    return replace(
        conditions,
        relay=equipped(conditions.relay),
        radio=equipped(conditions.radio),
        programme=news(rng, training=training) if spoken else None,
    )


def one_of(rng: Generator, shares: Mapping[Choice, float]) -> Choice:
    """Draw a key, as often as its share says."""
    weights = np.array(list(shares.values()))
    return list(shares)[rng.choice(len(shares), p=weights / weights.sum())]


def _step_of(level_db: float) -> str:
    low_db = 5 * int(level_db // 5)
    return f"{low_db:2} to {low_db + 5} dB"
