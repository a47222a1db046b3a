"""What scenes are made of. The keyed drone is the one that holds the delivery's key."""

from dataclasses import dataclass, replace

from numpy.random import Generator

from ..audio.spectra import Floats
from .air import Air, street
from .conditions import Conditions
from .music import music
from .relay import DRONE_AT_DOOR_DB
from .signals import gain, looped
from .sources import Flight

Wind = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Sounds:
    """What a scene adds to the backgrounds, relative to a drone's level at each place."""

    keyed: Flight
    at_door: Floats
    at_drone: Floats | float = 0.0
    keyed_at_door: bool = False
    radio_on: bool = False
    at_drone_db: float | None = None
    """The A-weighted level to bring `at_drone` to, on the scale of the drone's report."""
    wind: Wind | None = None
    """What the drone's microphone hears of the air, if the scene had to know it."""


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

    def wind(self) -> Wind:
        """Return the steady flow and the gusts at a microphone on a drone."""
        downwash = self.conditions.downwash
        return downwash.flow(self.rng, self.count), downwash.gusts(self.rng, self.count)

    def background(self) -> Floats:
        """Return the sound of the street."""
        given = self.conditions.background
        return street(self.rng, self.count) if given is None else self._excerpt(given)

    def radio(self) -> Floats:
        """Return the radio on the porch, as the doorbell hears it."""
        radio, given = self.conditions.radio, self.conditions.programme
        programme = music(self.rng, self.count) if given is None else self._excerpt(given)
        played = radio.play(self.rng, programme, self.conditions.air)
        return gain(radio.level_db - DRONE_AT_DOOR_DB) * played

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

    def _excerpt(self, sound: Floats) -> Floats:
        return looped(sound, int(self.rng.integers(len(sound))), self.count)

    def _attack_air(self) -> Air:
        return self.conditions.attack_air or replace(Air.draw(self.rng), distance_m=4)
