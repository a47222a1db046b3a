"""The equipment of a thief who has lured the drone away, and plays its sound at the door."""

from dataclasses import dataclass, replace

from numpy.random import Generator

from ..audio.spectra import Floats
from .loudspeakers import Loudspeaker
from .signals import Resonance, colouring, filtered, frequencies_hz, gain, high_pass, log_uniform
from .trajectory import Trajectory
from .yard import Yard

LEVEL_RANGE_DB = (55.0, 75.0)
"""At the door, as in the paper."""
DRONE_AT_DOOR_DB = 70.0

_HAND_HELD_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Relay:
    """A microphone where the drone is, and a loudspeaker on the porch."""

    loudspeaker: Loudspeaker
    """As it is driven for the top of `LEVEL_RANGE_DB`."""
    level_db: float
    distance_m: float
    """From the loudspeaker to the door."""
    sway_m_s: float
    """A loudspeaker that is held in the hand moves a little."""
    look_alike: bool
    """Whether a drone of the same model hovers at the door, for show."""
    site: Yard
    """Where the drone really is, with the thief's microphone if that is on the ground."""
    microphone_bass_hz: float
    microphone_resonances: tuple[Resonance, ...]

    @classmethod
    def draw(cls, rng: Generator) -> "Relay":
        """Draw what anyone has at home, used in an ordinary yard."""
        kind = Loudspeaker.pocket if rng.random() < 0.5 else Loudspeaker.portable
        return cls(
            loudspeaker=kind(rng),
            level_db=rng.uniform(*LEVEL_RANGE_DB),
            distance_m=rng.uniform(1, 4),
            sway_m_s=log_uniform(rng, 0.003, 0.015) * (rng.random() < _HAND_HELD_SHARE),
            look_alike=False,
            site=Yard.draw(rng),
            microphone_bass_hz=log_uniform(rng, 40, 200),
            microphone_resonances=Resonance.draw(rng, 2, 4),
        )

    @classmethod
    def strong(cls, rng: Generator) -> "Relay":
        """Draw a studio monitor close to the door, and a flat microphone in an open field."""
        plain = cls.draw(rng)
        return replace(
            plain,
            loudspeaker=Loudspeaker.monitor(rng),
            distance_m=rng.uniform(0.3, 1),
            site=plain.site.open_field(),
            microphone_bass_hz=20,
            microphone_resonances=(),
        )

    def record(self, sound: Floats) -> Floats:
        """Return what the thief's own microphone makes of a sound."""
        hz = frequencies_hz(len(sound))
        response = high_pass(hz, self.microphone_bass_hz, 2)
        return filtered(sound, response * colouring(hz, self.microphone_resonances))

    def play(self, rng: Generator, sound: Floats, yard: Yard) -> Floats:
        """Return a sound as it arrives at the door from the loudspeaker, at unit level."""
        drive = self.loudspeaker.drive * gain(self.level_db - LEVEL_RANGE_DB[1])
        played = replace(self.loudspeaker, drive=drive).play(sound)
        place_m = yard.beside(rng, self.distance_m)
        return yard.carry(rng, played, Trajectory.at(place_m, self.sway_m_s))
