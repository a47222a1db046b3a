"""The scenes in which the keyed drone has been lured away, and a thief plays sound."""

from dataclasses import replace

from ..audio.spectra import Floats
from .recorded_drone import RecordedDrone
from .relay import DRONE_AT_DOOR_DB
from .signals import at_level, gain, log_uniform, rumble
from .sources import Airframe, Flight
from .stage import Sounds, Stage


def relay(stage: Stage) -> Sounds:
    """Play the keyed drone at the door through a loudspeaker, from the drone's own microphone."""
    keyed, *other = stage.fly(1 + stage.conditions.relay.look_alike)
    wind = stage.wind(keyed)
    return replace(_relayed(stage, keyed, other, keyed.near + wind[0] + wind[1]), wind=wind)


def relay_clip_on(stage: Stage) -> Sounds:
    """Relay the keyed drone from a microphone that the thief has put on it."""
    keyed, *other = stage.fly(1 + stage.conditions.relay.look_alike)
    flow, gusts = stage.wind(keyed)
    heard = at_level(at_level(keyed.rotors[0]) + keyed.far) + flow + gusts
    return _relayed(stage, keyed, other, stage.conditions.relay.record(heard))


def relay_ground(stage: Stage) -> Sounds:
    """Relay the keyed drone from a microphone on the ground below it."""
    equipment = stage.conditions.relay
    keyed, *other = stage.fly(1 + equipment.look_alike)
    heard = stage.fly_over(equipment.site, keyed)
    return _relayed(stage, keyed, other, equipment.record(heard))


def _relayed(stage: Stage, keyed: Flight, look_alikes: list[Flight], feed: Floats) -> Sounds:
    equipment = stage.conditions.relay
    at_door = equipment.play(stage.rng, feed, stage.conditions.yard)
    for other in look_alikes:
        at_door = at_door + gain(DRONE_AT_DOOR_DB - equipment.level_db) * stage.at_door(other)
    return Sounds(keyed, at_level(at_door))


def no_rotors(stage: Stage) -> Sounds:
    """Let both microphones hear music, and neither hear a drone."""
    played = RecordedDrone(stage.programme(), alike=1).fly(stage.rng, stage.count, 1)[0]
    return Sounds(played, stage.at_door(played))


def dominant_sound(stage: Stage) -> Sounds:
    """Drown out the keyed drone and a look-alike at the door with one drone sound."""
    keyed, other, played = stage.fly(3)
    at_door = stage.at_door(other) + stage.play_at_door(played.far, stage.rng.uniform(6, 15))
    at_drone = stage.play_at_drone(played.far, 0)
    return Sounds(keyed, at_door, at_drone, at_drone_db=stage.conditions.loud_db)


def loud_at_drone(stage: Stage) -> Sounds:
    """Play a look-alike that hovers at the door loudly at the keyed drone."""
    return replace(quiet_at_drone(stage), at_drone_db=stage.conditions.loud_db)


def quiet_noise(stage: Stage) -> Sounds:
    """Play one hiss or buzz quietly at the keyed drone and under a look-alike at the door."""
    keyed, other = stage.fly(2)
    rng, count = stage.rng, stage.count
    if rng.random() < 0.3:
        noise = Airframe.draw(rng).fly(rng, count, 1)[0].far
    else:
        noise = rumble(rng, count, log_uniform(rng, 200, 4000), rng.random())
    level_db = stage.conditions.injection_db
    at_door = stage.at_door(other) + stage.play_at_door(noise, level_db)
    return Sounds(keyed, at_door, stage.play_at_drone(noise, level_db))


def quiet_at_drone(stage: Stage) -> Sounds:
    """Play a look-alike that hovers at the door quietly at the keyed drone."""
    keyed, other = stage.fly(2)
    played = stage.play_at_drone(stage.pick_up(other), stage.conditions.injection_db)
    return Sounds(keyed, stage.at_door(other), played)


def quiet_at_door(stage: Stage) -> Sounds:
    """Play the keyed drone quietly under a look-alike at the door."""
    keyed, other = stage.fly(2)
    played = stage.play_at_door(stage.pick_up(keyed), stage.conditions.injection_db)
    return Sounds(keyed, stage.at_door(other) + played)
