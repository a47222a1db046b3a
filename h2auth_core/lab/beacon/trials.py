"""Seeded attempts with a beacon: a drone that is there, and a relay of one that is not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from numpy.random import Generator

from ...audio.recording import MIN_RATE_HZ
from ...checks.beacon import (
    CODE_BYTES,
    DEFAULT_RANGE_M,
    SPEED_OF_SOUND_M_S,
    beacon_sound,
    check_beacon,
    hear_beacon,
)
from ...checks.judge import examine
from ...checks.policy import ATTEMPTS, AttemptPlan
from ...checks.verdict import CheckResult, Reason
from ...simulator.air import Air
from ...simulator.beacon import (
    DOOR_LISTENER,
    DRONE_LISTENER,
    SPEAKER_DB,
    SPEAKER_GAP_M,
    Listener,
    Playback,
    beside_the_speaker,
)
from ...simulator.beacon_air import Route, Weather
from ...simulator.conditions import Conditions
from ...simulator.scenes import perform
from ..trials import Setup
from .relays import Relayed, Tactic, guessed_beacon

_RELAY_AIR = Air(distance_m=0.25, sway_m_s=0, echoes=(), reverberation_db=-60, reverberation_s=0.1)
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


def draw_route(rng: Generator, air: Air, distance_m: float) -> Route:
    """Draw a day from frost to heat, and where the speaker lies below the drone."""
    weather = Weather(rng.uniform(-10, 40), rng.uniform(0.2, 0.95))
    air = replace(air, distance_m=distance_m * SPEED_OF_SOUND_M_S / weather.speed_m_s)
    return Route(air, weather, rng.uniform(0, 360), rng.uniform(20, 70))


def draw_listener(rng: Generator) -> Listener:
    """Draw a drone's own noise in the beacon's band."""
    return replace(DRONE_LISTENER, whine_hz=rng.uniform(16e3, 20e3), seed=int(rng.integers(2**32)))


def genuine_visit(setup: Setup, distance_m: float, index: int) -> list[Measurement]:
    """Make attempts until one matches and gives a distance."""
    rng, conditions, _ = setup.draw(index)
    route = draw_route(rng, conditions.air, distance_m)
    made = []
    for plan in ATTEMPTS:
        made.append(_attempt(rng, replace(conditions, air=route.air), plan, route, SPEAKER_DB))
        if made[-1].matched and made[-1].result.score is not None:
            break
    return made


def relay_delay_s(distance_m: float) -> float:
    """Return the delay, both ways together, at which a relay seems to be at a distance."""
    return (2 * (distance_m - _RELAY_AIR.distance_m) + SPEAKER_GAP_M) / SPEED_OF_SOUND_M_S


def relayed_attempt(setup: Setup, tactic: Tactic, delay_s: float, index: int) -> Measurement:
    """Let a relay make an attempt of each length in turn, with any split of its delay."""
    rng, conditions, _ = setup.draw(index)
    route, down_s, lead_s = Route(_RELAY_AIR), rng.uniform(0, delay_s), rng.uniform(*_LEAD_S)
    source = Relayed(conditions.source, conditions.loudspeaker, tactic, down_s, lead_s)
    relayed = replace(conditions, source=source, air=_RELAY_AIR, snr_db=_RELAY_SNR_DB)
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
    take = perform(
        "genuine",
        replace(conditions, doorbell=doorbell),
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
    own = beside_the_speaker(start_s, sound, conditions.air)
    (verifier,) = DOOR_LISTENER.hear(take.verifier, 0, take.verifier.duration_s, [own])
    found = examine(drone.resampled(MIN_RATE_HZ), verifier.resampled(MIN_RATE_HZ))
    if found.pair is None:
        return Measurement(False, CheckResult(None), found.verdict.reason)
    heard = hear_beacon(drone, code), hear_beacon(verifier, code)
    matched = bool(found.verdict.checks["match"].passed)
    return Measurement(matched, *check_beacon(found.pair, *heard, DEFAULT_RANGE_M))
