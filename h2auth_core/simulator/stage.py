"""What scenes are made of. The keyed drone is the one that holds the delivery's key."""

from dataclasses import dataclass

from numpy.random import Generator

from ..audio.spectra import Floats
from .conditions import Conditions
from .music import music
from .relay import DRONE_AT_DOOR_DB
from .signals import at_level, gain, looped
from .sources import Flight
from .street import street
from .trajectory import Trajectory
from .yard import Yard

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
        return self.conditions.source.fly(self.rng, self.count, flights)

    def wind(self, flight: Flight) -> Wind:
        """Return the steady flow and the gusts at a microphone on a drone."""
        downwash = self.conditions.downwash
        rotors = flight.near if flight.hiss is None else flight.hiss
        return downwash.flow(self.rng, rotors), downwash.gusts(self.rng, self.count)

    def background(self) -> Floats:
        """Return the sound of the street."""
        given = self.conditions.background
        return street(self.rng, self.count) if given is None else self._excerpt(given)

    def programme(self) -> Floats:
        """Return music, or whatever else the radio is given to play."""
        given = self.conditions.programme
        return music(self.rng, self.count) if given is None else self._excerpt(given)

    def radio(self) -> Floats:
        """Return the radio on the porch, as the doorbell hears it."""
        radio = self.conditions.radio
        played = radio.play(self.rng, self.programme(), self.conditions.yard)
        return gain(radio.level_db - DRONE_AT_DOOR_DB) * played

    def fly_over(self, yard: Yard, flight: Flight) -> Floats:
        """Return a drone as a yard's microphone hears it."""
        return yard.carry(self.rng, flight.rotors, self.conditions.trajectory, flight.span_m)

    def at_door(self, flight: Flight) -> Floats:
        """Return a drone as the doorbell hears it."""
        return self.fly_over(self.conditions.yard, flight)

    def pick_up(self, flight: Flight) -> Floats:
        """Return an attacker's feed, from a microphone on the drone or on the ground below it."""
        if self.rng.random() < 0.5:
            return at_level(flight.near + self.wind(flight)[0])
        return self.fly_over(self._attack_yard(), flight)

    def play_at_door(self, sound: Floats, level_db: float) -> Floats:
        """Return a loudspeaker that stands on the porch, as the doorbell hears it."""
        yard = self.conditions.attack_yard or self.conditions.yard
        standing = Trajectory.at(yard.beside(self.rng, self.rng.uniform(1, 4)))
        played = self.conditions.loudspeaker.play(sound)
        return gain(level_db) * yard.carry(self.rng, played, standing)

    def play_at_drone(self, sound: Floats, level_db: float) -> Floats:
        """Return a loudspeaker below the keyed drone, as that drone hears it.

        Sound takes the same ways in both directions, so the loudspeaker is a yard's microphone.
        """
        played = self.conditions.loudspeaker.play(sound)
        arrived = self._attack_yard().carry(self.rng, played, self.conditions.trajectory)
        return gain(level_db) * arrived

    def _excerpt(self, sound: Floats) -> Floats:
        return looped(sound, int(self.rng.integers(len(sound))), self.count)

    def _attack_yard(self) -> Yard:
        return self.conditions.attack_yard or Yard.draw(self.rng)
