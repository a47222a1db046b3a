"""Seeded experiments on one side's hearing of the beacon."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.random import Generator

from ...audio.recording import Recording
from ...checks.beacon import CODE_BYTES, BeaconHeard, beacon_sound, hear_beacon
from ...checks.policy import ATTEMPTS
from ...simulator.beacon import (
    DOOR_LISTENER,
    SPEAKER_DB,
    WIDE_RATE_HZ,
    Listener,
    Playback,
    beside_the_speaker,
    own_route,
)
from ...simulator.beacon_air import Route
from ...simulator.signals import RATE_HZ, rumble
from ...simulator.yard import Yard
from ..workers import generator
from .relays import guessed_beacon
from .trials import draw_listener, draw_route

SQUARE_M = ((0.0, 0.0, 0.0), (0.009, 0.0, 0.0), (0.009, 0.009, 0.0), (0.0, 0.009, 0.0))
LEVELS_DB = (50.0, 114.0)
"""The speaker levels that are tried, to the nearest decibel."""

_START_S = 0.3
_SAME_ARRIVAL_S = 0.001


class Distraction(StrEnum):
    """What a recording without the code holds."""

    ROTORS = "Rotors alone"
    OTHER_CODE = "A loud beacon with another code"
    CLICKS = "Loud clicks"


@dataclass(frozen=True)
class _Hover:
    """A drone over a porch, and one beacon on its way to it."""

    rng: Generator
    code: bytes
    sent: Playback
    listener: Listener
    track: Recording

    @classmethod
    def draw(cls, seed: int, index: int, distance_m: float = 5.0) -> "_Hover":
        rng = generator(seed, "beacon-listening", index)
        code, route = rng.bytes(CODE_BYTES), draw_route(rng, Yard.draw(rng), distance_m)
        # Below 8 kHz only the level matters here.
        track = rumble(rng, round(ATTEMPTS[0].duration_s * RATE_HZ), 500, 1).astype(np.float32)
        sent = Playback(_START_S, beacon_sound(code), route, SPEAKER_DB)
        return cls(rng, code, sent, draw_listener(rng), Recording(track, RATE_HZ))

    def record(self, *played: Playback) -> Recording:
        return self.listener.hear(self.track, 0, self.track.duration_s, played)[0]

    def hear(self, *played: Playback, array: bool = False) -> BeaconHeard | None:
        if not array:
            return hear_beacon(self.record(*played), self.code)
        listener = replace(self.listener, positions_m=SQUARE_M)
        return hear_beacon(listener.hear_array(self.track, played), self.code)


def least_level_db(seed: int, distance_m: float, speed_m_s: float, index: int) -> float:
    """Return the lowest speaker level at which the drone hears the beacon, by bisection."""
    hover = _Hover.draw(seed, index, distance_m)
    sent = replace(hover.sent, route=replace(hover.sent.route, speed_m_s=speed_m_s))
    low_db, high_db = LEVELS_DB
    while high_db - low_db > 1:
        level_db = (low_db + high_db) / 2
        heard = hover.hear(replace(sent, level_db=level_db))
        low_db, high_db = (low_db, level_db) if heard else (level_db, high_db)
    return high_db


def is_falsely_heard(seed: int, distraction: Distraction, index: int) -> bool:
    """Listen for a code that nobody played."""
    hover = _Hover.draw(seed, index)
    loud = [replace(hover.sent, level_db=110)] if distraction is Distraction.OTHER_CODE else []
    samples = hover.record(*loud).samples
    if distraction is Distraction.CLICKS:
        samples[hover.rng.integers(len(samples), size=hover.rng.integers(1, 200))] += 5
    return hear_beacon(Recording(samples, WIDE_RATE_HZ), hover.rng.bytes(CODE_BYTES)) is not None


def bearing_error_deg(seed: int, distance_m: float, index: int) -> float | None:
    """Return how far a square of four microphones is off, if it hears the beacon."""
    hover = _Hover.draw(seed, index, distance_m)
    heard = hover.hear(hover.sent, array=True)
    if heard is None or heard.bearing_deg is None:
        return None
    return abs((heard.bearing_deg - hover.sent.route.bearing_deg + 180) % 360 - 180)


def is_second_source(seed: int, copy_db: float | None, index: int, *, array: bool) -> bool:
    """Let a neighbour's device repeat the beacon 5 to 50 ms later, unless `copy_db` is None."""
    hover = _Hover.draw(seed, index)
    played, route = [hover.sent], hover.sent.route
    if copy_db is not None:
        aside = _turned(route, hover.rng.uniform(90, 270))
        start_s = _START_S + hover.rng.uniform(0.005, 0.05)
        played.append(Playback(start_s, hover.sent.sound, aside, SPEAKER_DB + copy_db))
    heard = hover.hear(*played, array=array)
    return heard is not None and heard.second_source


def is_delayed_at_the_door(seed: int, copy_db: float, headroom_db: float, index: int) -> bool:
    """Tell whether a loud late copy passes for the verifier's own beacon, which shortens a trip."""
    hover = _Hover.draw(seed, index)
    hover = replace(hover, listener=replace(DOOR_LISTENER, headroom_db=headroom_db))
    own = beside_the_speaker(_START_S, hover.sent.sound, own_route(hover.sent.route.yard))
    start_s = _START_S + hover.rng.uniform(0.01, 0.2)
    copy = replace(own, start_s=start_s, level_db=own.level_db + copy_db)
    # Without noise to cover it, the true beacon would be heard alone until the copy starts.
    cover = replace(copy, start_s=0, sound=guessed_beacon(hover.rng))
    heard = hover.hear(own, copy, cover)
    return bool(heard and not heard.second_source and heard.arrival_s > _START_S + _SAME_ARRIVAL_S)


def _turned(route: Route, degrees: float) -> Route:
    """Return the way from another speaker, as far off, in an open field on another side."""
    hold_m = route.trajectory.hold_m
    north_m, east_m, down_m = route.yard.microphone_m - hold_m
    level_m = complex(north_m, east_m) * np.exp(1j * np.radians(degrees))
    speaker_m = hold_m + np.array([level_m.real, level_m.imag, down_m])
    return replace(route, yard=replace(route.yard.open_field(), microphone_m=speaker_m))
