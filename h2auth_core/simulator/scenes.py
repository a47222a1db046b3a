"""Who is where and who plays what, and how that becomes two recordings."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil

import numpy as np
from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import Floats
from ..checks.level import weighted_level_db
from ..checks.report import Report
from ..errors import H2AuthError
from . import attacks
from .conditions import Conditions
from .signals import RATE_HZ, ROTORS_DB, at_level, gain, recorded
from .stage import Sounds, Stage
from .take import Take

DURATION_RANGE_S = (1.0, 60.0)
LOUD_STREET_DB = 95.0
"""The loudest ambient sound that the paper expects."""

_MARGIN_S = 0.5
"""Rendered before the recordings start, for the sound in flight and the echoes to build up."""
_CALIBRATION_ERROR_DB = 0.4


def _genuine(stage: Stage) -> Sounds:
    """Hover the keyed drone at the door."""
    (keyed,) = stage.fly(1)
    return Sounds(keyed, stage.at_door(keyed), keyed_at_door=True)


def _impostor(stage: Stage) -> Sounds:
    """Hover a look-alike at the door, and the keyed drone elsewhere."""
    keyed, other = stage.fly(2)
    return Sounds(keyed, stage.at_door(other))


def _second_drone(stage: Stage) -> Sounds:
    """Hover both the keyed drone and a look-alike at the door."""
    keyed, other = stage.fly(2)
    other_gain = gain(stage.rng.uniform(0, 6))
    at_door = stage.at_door(keyed) + other_gain * stage.at_door(other)
    return Sounds(keyed, at_door, keyed_at_door=True)


def _porch_music(stage: Stage) -> Sounds:
    """Hover the keyed drone at a door where a loudspeaker plays music."""
    return replace(_genuine(stage), radio_on=True)


def _loud_street(stage: Stage) -> Sounds:
    """Hover the keyed drone at the door, with 95 dB of street noise at its microphone."""
    return replace(_genuine(stage), at_drone=stage.background(), at_drone_db=LOUD_STREET_DB)


SCENES: dict[str, Callable[[Stage], Sounds]] = {
    "genuine": _genuine,
    "porch-music": _porch_music,
    "loud-street": _loud_street,
    "impostor": _impostor,
    "second-drone": _second_drone,
    "relay": attacks.relay,
    "relay-clip-on": attacks.relay_clip_on,
    "relay-ground": attacks.relay_ground,
    "no-rotors": attacks.no_rotors,
    "dominant-sound": attacks.dominant_sound,
    "loud-at-drone": attacks.loud_at_drone,
    "quiet-noise": attacks.quiet_noise,
    "quiet-at-drone": attacks.quiet_at_drone,
    "quiet-at-door": attacks.quiet_at_door,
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
    stage = Stage(conditions, rng, count)
    sounds = SCENES[scene](stage)
    first = round((_MARGIN_S + doorbell.latency_s) * RATE_HZ)
    window = slice(first, first + round(duration_s * RATE_HZ))

    def weighted_db(sound: Floats) -> float:
        return weighted_level_db(Recording(sound[window].astype(np.float32), RATE_HZ))

    flow, gusts = sounds.wind or stage.wind(sounds.keyed)
    own, foreign = sounds.keyed.near + flow, np.broadcast_to(sounds.at_drone, count)
    offset_db = ROTORS_DB - weighted_db(own)
    heard = own + gusts
    if sounds.at_drone_db is not None:
        foreign = foreign * gain(sounds.at_drone_db - offset_db - weighted_db(foreign))
    heard += foreign
    speeds_hz = sounds.keyed.blade_pass_hz
    report = Report(
        weighted_db(heard) + offset_db,
        ROTORS_DB + rng.normal(0, _CALIBRATION_ERROR_DB),
        None if speeds_hz is None else conditions.telemetry.read(rng, speeds_hz, first, duration_s),
    )

    background = at_level(stage.background(), -conditions.snr_db)
    if conditions.radio_on or sounds.radio_on:
        background = background + stage.radio()
    porch = doorbell.hear(rng, sounds.at_door + background)[round(_MARGIN_S * RATE_HZ) :]
    verifier = doorbell.send(rng, porch[: round((duration_s + allowance_s) * RATE_HZ)])
    distance_m = conditions.yard.distance_m(conditions.trajectory) if sounds.keyed_at_door else None
    return Take(recorded(heard[window]), verifier, report, distance_m)
