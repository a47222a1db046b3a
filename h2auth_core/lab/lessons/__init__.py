"""The attempts that models are fitted to, drawn from a wider range than any test is."""

from dataclasses import dataclass, replace

from numpy.random import Generator

from ...simulator.conditions import Conditions
from ...simulator.recorded_drone import RecordedDrone
from ...simulator.scenes import perform
from ...simulator.signals import (
    RATE_HZ,
)
from ...simulator.take import Take
from ..corpus import Material
from ..families import Labels, draw_families
from ..sampling import (
    SYNTHETIC,
    held_still,
    on_a_test_stand,
    one_of,
    with_a_loud_relay,
    with_real_loudspeakers,
)
from .drones import well_equipped, with_a_drone
from .no_rotors import with_another_sound
from .overload import in_gusts, overloaded
from .places import in_any_place, replayed_indoors, side_by_side, with_an_attacker

RELAYS = ("relay", "relay-clip-on", "relay-ground")
UNFLOWN = STAND, HELD, SIDE_BY_SIDE = "test stand", "held still", "side by side"
"""How people try the method out, and how the only public pairs of microphones were recorded."""
LOOK_ALIKE = "relay under a look-alike"

_SHARES = {
    "genuine": 31,
    STAND: 5,
    HELD: 7,
    SIDE_BY_SIDE: 3,
    "impostor": 3,
    "no-rotors": 11,
    "second-drone": 2,
    "quiet-noise": 5,
    "quiet-at-drone": 8,
    "quiet-at-door": 10,
    LOOK_ALIKE: 8,
    "relay": 4,
    "relay-clip-on": 2,
    "relay-ground": 3,
}
_DURATION_SHARES = {1.0: 3, 1.5: 27, 2.0: 5, 3.0: 48, 5.0: 15, 8.0: 2}
_WELL_EQUIPPED_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Lesson:
    """One simulated attempt, and the truth about it."""

    kind: str
    """A scene, or one of `UNFLOWN`, or `LOOK_ALIKE`."""
    labels: Labels
    conditions: Conditions
    take: Take


def draw_lesson(rng: Generator, material: Material, kind: str | None = None) -> Lesson:
    """Render an attempt. Nothing about drone, yard or doorbell says whether it is an attack."""
    scene = kind = kind or one_of(rng, _SHARES)
    conditions, labels = draw_families(rng, material, training=True)
    conditions = with_real_loudspeakers(rng, conditions, material, training=True)
    drone, conditions = with_a_drone(rng, conditions, material)
    conditions = in_any_place(rng, conditions, material)
    if rng.random() < _WELL_EQUIPPED_SHARE:
        drone, conditions = SYNTHETIC, well_equipped(rng, conditions)
    conditions = with_an_attacker(rng, conditions)
    if kind == STAND:
        scene, conditions = "genuine", on_a_test_stand(rng, conditions)
    elif kind == HELD:
        scene, conditions = "genuine", held_still(rng, conditions)
    elif kind == SIDE_BY_SIDE:
        far = conditions.source.fly(rng, 9 * RATE_HZ, 1)[0].far
        conditions = replace(conditions, source=RecordedDrone(far, rng.uniform(0.8, 1)))
        scene, conditions = "genuine", side_by_side(rng, conditions)
    elif kind == LOOK_ALIKE:
        scene = one_of(rng, dict(zip(RELAYS, (1, 1, 2), strict=True)))
        conditions = with_a_loud_relay(rng, conditions)
    elif kind == "no-rotors":
        conditions = with_another_sound(rng, conditions, material)
    elif kind == "relay" and rng.random() < 0.35:
        conditions = replayed_indoors(rng, conditions)
    take = perform(scene, conditions, rng, duration_s=one_of(rng, _DURATION_SHARES))
    if kind == STAND and rng.random() < 0.4:
        # On a bench, either microphone may be the one under the rotor.
        take = Take(take.verifier, take.drone, replace(take.whole_report, rotor_speeds=None))
    if rng.random() < (0.35 if kind == SIDE_BY_SIDE else 0.06):
        take = in_gusts(rng, take)
    if rng.random() < 0.15:
        take = replace(take, drone=overloaded(rng, take.drone))
    return Lesson(kind, labels | {"drone": drone}, conditions, take)
