"""Seeded attempts with a beacon: a drone that is there, and a relay of one that is not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ...audio.recording import MIN_RATE_HZ
from ...checks.beacon import (
    CODE_BYTES,
    DEFAULT_RANGE_M,
    SPEED_OF_SOUND_M_S,
    beacon_sound,
    hear_beacon,
    within_range,
)
from ...checks.judge import examine
from ...checks.policy import ATTEMPTS, AttemptPlan
from ...checks.verdict import CheckResult, Reason
from ...simulator.beacon import (
    DOOR_LISTENER,
    DRONE_LISTENER,
    SPEAKER_DB,
    SPEAKER_GAP_M,
    Listener,
    Playback,
    beside_the_speaker,
    own_route,
)
from ...simulator.beacon_air import Route, Weather
from ...simulator.conditions import Conditions
from ...simulator.scenes import perform
from ...simulator.trajectory import Trajectory
from ...simulator.yard import Yard
from ..trials import Setup
from .relays import Relayed, Tactic, guessed_beacon

_RELAY_ROUTE = Route(Yard(np.zeros(3)), Trajectory.at((0, 0, -0.25)))
"""From a relay's loudspeaker to the microphone that it plays to, at each end."""
_RELAY_SNR_DB = 25.0
_RELAY_DB = 70.0
"""At 1 m, which gives the drone a clean beacon."""
_LEAD_S = (0.007, 0.02)
"""A prediction this far ahead would take 1.2 to 3.4 m off the distance."""


@dataclass(frozen=True)
class Measurement:
    """What the `beacon` check alone made of one attempt."""

    matched: bool
    result: CheckResult
    reason: Reason


def draw_route(rng: Generator, yard: Yard, distance_m: float) -> Route:
    """Draw a day from frost to heat, and a hover at some slant on the box's side of the speaker."""
    weather = Weather(rng.uniform(-10, 40), rng.uniform(0.2, 0.95))
    slant = np.radians(rng.uniform(20, 70))
    level = -yard.microphone_m[:2] / np.linalg.norm(yard.microphone_m[:2])
    way_m = np.append(np.sin(slant) * level, -np.cos(slant)) * distance_m
    hold_m = yard.microphone_m + way_m * (SPEED_OF_SOUND_M_S / weather.speed_m_s)
    return Route(yard, Trajectory.hover(rng, hold_m), weather)


def draw_listener(rng: Generator) -> Listener:
    """Draw a drone's own noise in the beacon's band."""
    return replace(DRONE_LISTENER, whine_hz=rng.uniform(16e3, 20e3), seed=int(rng.integers(2**32)))


def genuine_visit(setup: Setup, distance_m: float, index: int) -> list[Measurement]:
    """Make attempts until one matches and gives a distance."""
    rng, conditions, _ = setup.draw(index)
    route = draw_route(rng, conditions.yard, distance_m)
    made = []
    for plan in ATTEMPTS:
        made.append(_attempt(rng, conditions, plan, route, SPEAKER_DB))
        if made[-1].matched and made[-1].result.score is not None:
            break
    return made


def relay_delay_s(distance_m: float) -> float:
    """Return the delay, both ways together, at which a relay seems to be at a distance."""
    return (2 * (distance_m - _RELAY_ROUTE.distance_m) + SPEAKER_GAP_M) / SPEED_OF_SOUND_M_S


def relayed_attempt(setup: Setup, tactic: Tactic, delay_s: float, index: int) -> Measurement:
    """Let a relay make an attempt of each length in turn, with any split of its delay."""
    rng, conditions, _ = setup.draw(index)
    route, down_s, lead_s = _RELAY_ROUTE, rng.uniform(0, delay_s), rng.uniform(*_LEAD_S)
    source = Relayed(conditions.source, conditions.loudspeaker, tactic, down_s, lead_s)
    relayed = replace(conditions, source=source, snr_db=_RELAY_SNR_DB)
    decoys = []
    if tactic is Tactic.GUESSING:
        decoys.append(Playback(0, guessed_beacon(rng), route, _RELAY_DB + rng.uniform(0, 12)))
    plan = ATTEMPTS[index % len(ATTEMPTS)]
    return _attempt(rng, relayed, plan, route, _RELAY_DB, up_s=delay_s - down_s, decoys=decoys)


def _attempt(
    rng: Generator,
    conditions: Conditions,
    plan: AttemptPlan,
    route: Route,
    level_db: float,
    *,
    up_s: float = 0.0,
    decoys: Sequence[Playback] = (),
) -> Measurement:
    """Measure once. `up_s` is added to the beacon's way to the drone."""
    # Telephone codecs hold no beacon, so a verifier with one sends plain samples.
    doorbell = replace(conditions.doorbell, codec="pcm")
    if doorbell.suppressor != "none":
        # The real ones would delay the rotors' sound, and not the beacon that is added after them.
        doorbell = replace(doorbell, suppressor="subtraction")
    take = perform(
        "genuine",
        replace(conditions, doorbell=doorbell, yard=route.yard, trajectory=route.trajectory),
        rng,
        duration_s=plan.duration_s,
        allowance_s=plan.allowance_s,
    )
    code, start_s = rng.bytes(CODE_BYTES), doorbell.latency_s + rng.uniform(0, 0.5)
    sound, drift = beacon_sound(code), doorbell.clock_ppm * 1e-6
    # The speaker runs on the verifier's clock, and the drone's track starts a latency later.
    route = replace(route, speed_m_s=-drift * SPEED_OF_SOUND_M_S)
    sent = Playback(start_s * (1 - drift) - doorbell.latency_s + up_s, sound, route, level_db)
    (drone,) = draw_listener(rng).hear(take.drone, 0, plan.duration_s, [sent, *decoys])
    own = beside_the_speaker(start_s, sound, own_route(route.yard))
    (verifier,) = DOOR_LISTENER.hear(take.verifier, 0, take.verifier.duration_s, [own])
    found = examine(drone.resampled(MIN_RATE_HZ), verifier.resampled(MIN_RATE_HZ))
    if found.pair is None:
        return Measurement(False, CheckResult(None), found.verdict.reason)
    heard = hear_beacon(drone, code), hear_beacon(verifier, code)
    matched = bool(found.verdict.checks["match"].passed)
    return Measurement(matched, *within_range(found.pair, *heard, DEFAULT_RANGE_M))
