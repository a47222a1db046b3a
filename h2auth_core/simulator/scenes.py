"""Who is where, and who plays what. The keyed drone is the one that holds the delivery's key."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import Floats
from ..checks.level import weighted_level_db
from ..checks.report import Report
from ..errors import H2AuthError
from .air import Air, street
from .conditions import Conditions
from .devices import recorded
from .signals import RATE_HZ, at_level, gain, log_uniform, looped, rumble
from .sources import Airframe, Flight
from .take import Take

DURATION_RANGE_S = (1.0, 60.0)

_MARGIN_S = 0.5
"""Rendered before the recordings start, for the sound in flight and the echoes to build up."""
_HOVER_LEVEL_DB = 99.3
"""The level that the paper measured on its drone."""
_CALIBRATION_ERROR_DB = 0.4


@dataclass(frozen=True, eq=False)
class Sounds:
    """What a scene adds to the backgrounds, relative to a drone's level at each place."""

    keyed: Flight
    at_door: Floats
    at_drone: Floats | float = 0.0
    keyed_at_door: bool = False


@dataclass(frozen=True)
class Stage:
    """The steps that scenes are made of."""

    conditions: Conditions
    rng: Generator
    count: int

    def fly(self, flights: int) -> list[Flight]:
        """Fly drones of one model: the keyed one first, then its look-alikes."""
        flown = self.conditions.source.fly(self.rng, self.count, flights)
        return [
            replace(each, near=each.far) if self.conditions.same_mix else each for each in flown
        ]

    def hover_at_door(self, flight: Flight) -> Floats:
        """Return a drone as the doorbell hears it."""
        return self.conditions.air.carry(self.rng, flight.far)

    def pick_up(self, flight: Flight) -> Floats:
        """Return an attacker's feed, from a microphone on the drone or on the ground below it."""
        if self.rng.random() < 0.5:
            return flight.near + self.conditions.downwash.flow(self.rng, self.count)
        return self._attack_air().carry(self.rng, flight.far)

    def play_at_door(self, sound: Floats, level_db: float) -> Floats:
        """Return a loudspeaker that stands on the porch, as the doorbell hears it."""
        air = replace(self.conditions.attack_air or self.conditions.air, distance_m=4, sway_m_s=0)
        return gain(level_db) * air.carry(self.rng, self.conditions.loudspeaker.play(sound))

    def play_at_drone(self, sound: Floats, level_db: float) -> Floats:
        """Return a loudspeaker below the keyed drone, as that drone hears it."""
        air = self._attack_air()
        return gain(level_db) * air.carry(self.rng, self.conditions.loudspeaker.play(sound))

    def _attack_air(self) -> Air:
        return self.conditions.attack_air or replace(Air.draw(self.rng), distance_m=4)


def _genuine(stage: Stage) -> Sounds:
    """Hover the keyed drone at the door."""
    (keyed,) = stage.fly(1)
    return Sounds(keyed, stage.hover_at_door(keyed), keyed_at_door=True)


def _impostor(stage: Stage) -> Sounds:
    """Hover a look-alike at the door, and the keyed drone elsewhere."""
    keyed, other = stage.fly(2)
    return Sounds(keyed, stage.hover_at_door(other))


def _second_drone(stage: Stage) -> Sounds:
    """Hover both the keyed drone and a look-alike at the door."""
    keyed, other = stage.fly(2)
    other_gain = gain(stage.rng.uniform(0, 6))
    at_door = stage.hover_at_door(keyed) + other_gain * stage.hover_at_door(other)
    return Sounds(keyed, at_door, keyed_at_door=True)


def _relay(stage: Stage) -> Sounds:
    """Play the keyed drone, which hovers elsewhere, through a loudspeaker at the door."""
    (keyed,) = stage.fly(1)
    return Sounds(keyed, stage.play_at_door(stage.pick_up(keyed), 0))


def _dominant_sound(stage: Stage) -> Sounds:
    """Drown out the keyed drone and a look-alike at the door with one drone sound."""
    keyed, other, played = stage.fly(3)
    level_db = stage.rng.uniform(6, 15)
    at_door = stage.hover_at_door(other) + stage.play_at_door(played.far, level_db)
    return Sounds(keyed, at_door, stage.play_at_drone(played.far, level_db))


def _quiet_noise(stage: Stage) -> Sounds:
    """Play one hiss or buzz quietly at the keyed drone and under a look-alike at the door."""
    keyed, other = stage.fly(2)
    rng, count = stage.rng, stage.count
    if rng.random() < 0.3:
        noise = Airframe.draw(rng).fly(rng, count, 1)[0].far
    else:
        noise = rumble(rng, count, log_uniform(rng, 200, 4000), rng.random())
    level_db = stage.conditions.injection_db
    at_door = stage.hover_at_door(other) + stage.play_at_door(noise, level_db)
    return Sounds(keyed, at_door, stage.play_at_drone(noise, level_db))


def _quiet_at_drone(stage: Stage) -> Sounds:
    """Play a look-alike that hovers at the door quietly at the keyed drone."""
    keyed, other = stage.fly(2)
    played = stage.play_at_drone(stage.pick_up(other), stage.conditions.injection_db)
    return Sounds(keyed, stage.hover_at_door(other), played)


def _quiet_at_door(stage: Stage) -> Sounds:
    """Play the keyed drone quietly under a look-alike at the door."""
    keyed, other = stage.fly(2)
    played = stage.play_at_door(stage.pick_up(keyed), stage.conditions.injection_db)
    return Sounds(keyed, stage.hover_at_door(other) + played)


SCENES: dict[str, Callable[[Stage], Sounds]] = {
    "genuine": _genuine,
    "impostor": _impostor,
    "second-drone": _second_drone,
    "relay": _relay,
    "dominant-sound": _dominant_sound,
    "quiet-noise": _quiet_noise,
    "quiet-at-drone": _quiet_at_drone,
    "quiet-at-door": _quiet_at_door,
}
"""Each scene by its name. Its docstring says what happens."""


def render(scene: str, *, seed: int, duration_s: float = 3.0, live: bool = False) -> Take:
    """Render one of `SCENES` on an ordinary porch.

    With `live`, the two tracks share one clock and pass no codec, for a real stream to carry.
    """
    shortest_s, longest_s = DURATION_RANGE_S
    if scene not in SCENES:
        raise H2AuthError(f"there is no scene {scene!r}; choose from {', '.join(SCENES)}")
    if not shortest_s <= duration_s <= longest_s:
        raise H2AuthError(f"a scene lasts {shortest_s:g} to {longest_s:g} s, not {duration_s:g}")
    if seed < 0:
        raise H2AuthError(f"a seed is 0 or more, not {seed}")
    rng = np.random.default_rng(seed)
    conditions = Conditions.ordinary(rng)
    if live:
        doorbell = replace(conditions.doorbell, codec="pcm", clock_ppm=0, latency_s=0)
        conditions = replace(conditions, doorbell=doorbell)
    return perform(scene, conditions, rng, duration_s=duration_s)


def perform(
    scene: str, conditions: Conditions, rng: Generator, *, duration_s: float, allowance_s: float = 0
) -> Take:
    """Render one attempt, in which the doorbell records `allowance_s` longer than the drone."""
    doorbell = conditions.doorbell
    needed_s = max(doorbell.latency_s, allowance_s) + duration_s + 0.1
    # A whole number of margins keeps the transforms fast.
    count = (1 + ceil(needed_s / _MARGIN_S)) * round(_MARGIN_S * RATE_HZ)
    sounds = SCENES[scene](Stage(conditions, rng, count))

    own = sounds.keyed.near + conditions.downwash.flow(rng, count)
    heard = own + conditions.downwash.gusts(rng, count) + sounds.at_drone
    first = round((_MARGIN_S + doorbell.latency_s) * RATE_HZ)
    window = slice(first, first + round(duration_s * RATE_HZ))
    heard_db, own_db = (
        weighted_level_db(Recording(sound[window].astype(np.float32), RATE_HZ))
        for sound in (heard, own)
    )
    speeds_hz = sounds.keyed.blade_pass_hz
    report = Report(
        _HOVER_LEVEL_DB + heard_db - own_db,
        _HOVER_LEVEL_DB + rng.normal(0, _CALIBRATION_ERROR_DB),
        None if speeds_hz is None else conditions.telemetry.read(rng, speeds_hz, first, duration_s),
    )

    background = at_level(_background(conditions, rng, count), -conditions.snr_db)
    porch = doorbell.hear(rng, sounds.at_door + background)[round(_MARGIN_S * RATE_HZ) :]
    verifier = doorbell.send(rng, porch[: round((duration_s + allowance_s) * RATE_HZ)])
    distance_m = conditions.air.distance_m if sounds.keyed_at_door else None
    return Take(recorded(heard[window]), verifier, report, distance_m)


def _background(conditions: Conditions, rng: Generator, count: int) -> Floats:
    if conditions.background is None:
        return street(rng, count)
    return looped(conditions.background, int(rng.integers(len(conditions.background))), count)
