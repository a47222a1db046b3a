"""The attempts that models are fitted to, drawn from a wider range than any test is."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import Floats
from ..simulator.conditions import Conditions
from ..simulator.doorbell import Doorbell
from ..simulator.downwash import Downwash
from ..simulator.loudspeakers import Loudspeaker
from ..simulator.recorded_drone import RecordedDrone
from ..simulator.relay import Relay
from ..simulator.scenes import perform
from ..simulator.signals import (
    RATE_HZ,
    Resonance,
    at_level,
    delayed,
    log_uniform,
    recorded,
    rumble,
    wander,
    white,
)
from ..simulator.sources import Airframe
from ..simulator.take import Take
from ..simulator.trajectory import Trajectory
from ..simulator.yard import Ray, Yard
from .corpus import Material, pick
from .families import Labels, draw_families
from .sampling import (
    SYNTHETIC,
    draw_likeness,
    held_still,
    on_a_test_stand,
    one_of,
    with_a_loud_relay,
    with_an_ideal_attacker,
    with_real_loudspeakers,
    with_shared_noise,
)
from .speech import babble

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
_RECORDED_SHARE = 0.4
_STEADY_SHARE = 0.5
_RESTLESS_SHARE = 0.25
_WELL_EQUIPPED_SHARE = 0.1
_ALCOVE_SHARE = 0.3
_RADIO_SHARE = 0.12
"""In every kind of scene alike, or a thief would only have to bring a radio."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """One simulated attempt, and the truth about it."""

    kind: str
    """A scene, or one of the four above."""
    labels: Labels
    conditions: Conditions
    take: Take


def draw_lesson(rng: Generator, material: Material, kind: str | None = None) -> Lesson:
    """Render an attempt. Nothing about drone, yard or doorbell says whether it is an attack."""
    scene = kind = kind or one_of(rng, _SHARES)
    conditions, labels = draw_families(rng, material, training=True)
    conditions = with_real_loudspeakers(rng, conditions, material, training=True)
    drone, conditions = _with_a_drone(rng, conditions, material)
    conditions = _in_any_place(rng, conditions, material)
    if rng.random() < _WELL_EQUIPPED_SHARE:
        drone, conditions = SYNTHETIC, _well_equipped(rng, conditions)
    conditions = _with_an_attacker(rng, conditions)
    if kind == STAND:
        scene, conditions = "genuine", on_a_test_stand(rng, conditions)
    elif kind == HELD:
        scene, conditions = "genuine", held_still(rng, conditions)
    elif kind == SIDE_BY_SIDE:
        far = conditions.source.fly(rng, 9 * RATE_HZ, 1)[0].far
        conditions = replace(conditions, source=RecordedDrone(far, rng.uniform(0.8, 1)))
        scene, conditions = "genuine", _side_by_side(rng, conditions)
    elif kind == LOOK_ALIKE:
        scene = one_of(rng, dict(zip(RELAYS, (1, 1, 2), strict=True)))
        conditions = with_a_loud_relay(rng, conditions)
    elif kind == "no-rotors":
        conditions = _with_another_sound(rng, conditions, material)
    elif kind == "relay" and rng.random() < 0.35:
        conditions = _replayed_indoors(rng, conditions)
    take = perform(scene, conditions, rng, duration_s=one_of(rng, _DURATION_SHARES))
    if kind == STAND and rng.random() < 0.4:
        # On a bench, either microphone may be the one under the rotor.
        take = Take(take.verifier, take.drone, replace(take.whole_report, rotor_speeds=None))
    if rng.random() < (0.35 if kind == SIDE_BY_SIDE else 0.06):
        take = _in_gusts(rng, take)
    if rng.random() < 0.15:
        take = replace(take, drone=_overloaded(rng, take.drone))
    return Lesson(kind, labels | {"drone": drone}, conditions, take)


def _with_a_drone(
    rng: Generator, conditions: Conditions, material: Material
) -> tuple[str, Conditions]:
    def at_any_size(clip: Floats) -> Floats:
        # Played faster or slower, a clip is a smaller or a larger drone.
        rate_hz = 1000 * round(RATE_HZ * log_uniform(rng, 0.55, 2) / 1000)
        samples = Recording(clip, rate_hz).resampled(RATE_HZ).samples
        # In gusts, or flown by hand, its speed never rests.
        swing = log_uniform(rng, 0.005, 0.06) * (rng.random() < _RESTLESS_SHARE)
        changes = wander(rng, len(samples), log_uniform(rng, 1, 5))
        return delayed(samples, swing * np.cumsum(changes, dtype=np.float64) / RATE_HZ)

    if material.drones and rng.random() < _RECORDED_SHARE:
        name, clip = pick(rng, material.drones)
        recording = RecordedDrone(at_any_size(clip), _likeness(rng))
        return name, replace(conditions, source=recording)
    nudge = 0 if rng.random() < _STEADY_SHARE else log_uniform(rng, 0.01, 0.06)
    airframe = replace(Airframe.draw(rng), nudge=nudge, imbalance_db=rng.uniform(1, 6))
    if rng.random() < _RESTLESS_SHARE:
        airframe = replace(airframe, wander=log_uniform(rng, 0.01, 0.06))
    if rng.random() < 0.25:
        airframe = replace(airframe, harmonics=int(rng.integers(4, 25)))
    if rng.random() < 0.5:
        # Other simulators give both microphones one signal, and a real mount may come close.
        mixed = airframe.fly(rng, 9 * RATE_HZ, 1)[0].far
        return SYNTHETIC, replace(conditions, source=RecordedDrone(mixed, _likeness(rng)))
    return SYNTHETIC, replace(conditions, source=airframe)


def _likeness(rng: Generator) -> float:
    return 1 if rng.random() < 0.3 else draw_likeness(rng)


def _in_any_place(rng: Generator, conditions: Conditions, material: Material) -> Conditions:
    """Widen the range in both directions, so that neither a clean nor a rough sound is a sign."""
    doorbell, yard = conditions.doorbell, conditions.yard
    downwash = replace(
        conditions.downwash,
        flow_db=rng.uniform(-20 if rng.random() < 0.4 else -3, 16),
        slope=rng.uniform(0, 2),
    )
    background, snr_db = conditions.background, rng.uniform(-3, 22)
    if material.backgrounds and rng.random() < 0.7:
        background = pick(rng, material.backgrounds)[1]
    elif rng.random() < 0.3:
        background = rumble(rng, 8 * RATE_HZ, log_uniform(rng, 100, 4000), rng.random())
    if rng.random() < 0.1:
        downwash, background = _in_a_gale(rng, downwash)
    elif rng.random() < 0.12:
        downwash, snr_db = replace(downwash, flow_db=-30, gust_db=-50), rng.uniform(10, 40)
    if rng.random() < 0.15:
        doorbell = replace(doorbell, resonances=Resonance.draw(rng, 6, 8))
    elif rng.random() < 0.15:
        doorbell = replace(doorbell, high_pass_hz=log_uniform(rng, 20, 200), resonances=())
    if rng.random() < 0.08:
        yard = Yard(yard.microphone_m)
    elif rng.random() < _ALCOVE_SHARE:
        yard = _in_an_alcove(rng, yard)
    conditions = replace(
        conditions,
        downwash=downwash,
        background=background,
        snr_db=snr_db,
        doorbell=doorbell,
        yard=yard,
    )
    if rng.random() < _RADIO_SHARE:
        # A faint radio teaches nothing, and a loud one in a loud street leaves nothing to hear.
        radio = replace(conditions.radio, level_db=rng.uniform(58, 74))
        return replace(conditions, radio=radio, radio_on=True, snr_db=max(snr_db, 5))
    return conditions


def _in_an_alcove(rng: Generator, yard: Yard) -> Yard:
    """Add echoes from round the microphone, which follow a drone's direct sound wherever it is."""
    near = (
        Ray(yard.microphone_m + rng.normal(0, 0.1, 3), rng.uniform(0.15, 0.8), rng.uniform(0.5, 7))
        for _ in range(rng.integers(2, 5))
    )
    return replace(yard, surfaces=yard.surfaces[: rng.integers(3)], scatterers=tuple(near))


def _well_equipped(rng: Generator, conditions: Conditions) -> Conditions:
    """Fly a drone that has a windscreen and nudges its rotors, as the manual asks."""
    ordinary = Conditions.ordinary(rng)
    return replace(
        conditions,
        source=ordinary.source,
        downwash=ordinary.downwash,
        doorbell=ordinary.doorbell if rng.random() < 0.5 else conditions.doorbell,
        snr_db=rng.uniform(8, 22),
    )


def _in_a_gale(rng: Generator, downwash: Downwash) -> tuple[Downwash, Floats]:
    """Return wind that roars in the drone's microphone, and as much for the door's."""
    gale = replace(downwash, kind="buffeting", flow_db=rng.uniform(8, 22), slope=rng.uniform(1, 2))
    return replace(gale, gust_db=rng.uniform(-5, 12)), gale.flow(rng, white(rng, 8 * RATE_HZ))


def _with_an_attacker(rng: Generator, conditions: Conditions) -> Conditions:
    # A louder injection is the harder one to notice, and a faint one seldom matches at all.
    conditions = replace(conditions, injection_db=rng.uniform(-14, -3))
    if rng.random() < 0.3:
        conditions = with_an_ideal_attacker(rng, conditions)
    relay = Relay.strong(rng) if rng.random() < 0.12 else conditions.relay
    if rng.random() < 0.12:
        relay = replace(relay, loudspeaker=replace(relay.loudspeaker, equalised=True))
    return replace(conditions, relay=relay)


def _side_by_side(rng: Generator, conditions: Conditions) -> Conditions:
    """Put two microphones of one kind close together, with little air and no doorbell between."""
    yard = Yard(conditions.yard.microphone_m, reverberation_db=rng.uniform(-30, -8))
    return replace(
        conditions,
        yard=replace(yard, reverberation_s=log_uniform(rng, 0.005, 0.2)),
        trajectory=Trajectory.at(conditions.trajectory.hold_m, max(rng.uniform(-0.02, 0.02), 0)),
        doorbell=Doorbell(high_pass_hz=20, clipped_share=max(rng.uniform(-0.1, 0.05), 0)),
        downwash=replace(conditions.downwash, flow_db=rng.uniform(-25, 5)),
        snr_db=rng.uniform(3, 30),
    )


def _replayed_indoors(rng: Generator, conditions: Conditions) -> Conditions:
    """Play a clean recording through a small loudspeaker in a room that rings."""
    loudspeaker = replace(Loudspeaker.pocket(rng), drive=rng.uniform(0.05, 0.6))
    return replace(
        conditions,
        relay=replace(conditions.relay, loudspeaker=loudspeaker, sway_m_s=0),
        yard=replace(conditions.yard, reverberation_db=rng.uniform(2, 14)),
        downwash=replace(conditions.downwash, flow_db=rng.uniform(-30, 0), gust_db=-50),
    )


def _with_another_sound(rng: Generator, conditions: Conditions, material: Material) -> Conditions:
    """Choose what both sides hear in place of rotors: music or news, noise, or anything at all."""
    choice = rng.random()
    if choice < 0.35:
        conditions = with_shared_noise(rng, conditions)
    elif choice < 0.47 and material.backgrounds:
        conditions = replace(conditions, programme=pick(rng, material.backgrounds)[1])
    elif choice < 0.62:
        conditions = replace(conditions, programme=None)
    elif choice < 0.8:
        conditions = replace(conditions, programme=babble(rng, 6 * RATE_HZ))
    if conditions.programme is not None and choice >= 0.35 and rng.random() < 0.5:
        conditions = replace(conditions, programme=_in_a_room(rng, conditions.programme))
    if rng.random() < 0.2:
        clean = replace(conditions.downwash, flow_db=-40, gust_db=-60)
        conditions = replace(conditions, downwash=clean, snr_db=rng.uniform(0, 35))
    choice = rng.random()
    if choice < 0.15:
        return _side_by_side(rng, conditions)
    return held_still(rng, conditions) if choice < 0.45 else conditions


def _in_a_room(rng: Generator, sound: Floats) -> Floats:
    """Let a sound pause, and leave the hum and the hiss of the room in which it was recorded."""
    count = len(sound)
    speaking = np.clip(4 * (wander(rng, count, 0.7) + rng.uniform(-0.5, 1.5)), 0, 1)
    turns = np.outer(rng.uniform(50, 3000, rng.integers(1, 6)), np.arange(count) / RATE_HZ)
    hum = at_level(np.sin(2 * np.pi * turns).sum(axis=0), rng.uniform(-25, 0))
    room = hum + at_level(rumble(rng, count, log_uniform(rng, 100, 2000), 1))
    paused: Floats = (at_level(sound) * speaking + at_level(room, rng.uniform(-45, -15))).astype(
        np.float32
    )
    return paused


def _in_gusts(rng: Generator, take: Take) -> Take:
    """Let the same gusts roar in both microphones, until they clip."""
    depth, level_db, slope = rng.uniform(1, 2.2), rng.uniform(-12, 12), rng.uniform(0.8, 1.6)
    swell = wander(rng, 10 * RATE_HZ, log_uniform(rng, 1, 6))

    def blown(recording: Recording) -> Recording:
        sound = at_level(recording.resampled(RATE_HZ).samples)
        own = swell[: len(sound)] + 0.35 * wander(rng, len(sound), 12)
        gusts = at_level(rumble(rng, len(sound), 80, slope), level_db) * np.exp(depth * own)
        return recorded(np.clip(sound + gusts, -30, 30))

    return replace(take, drone=blown(take.drone), verifier=blown(take.verifier))


def _overloaded(rng: Generator, recording: Recording) -> Recording:
    """Saturate the drone's own microphone."""
    drive = log_uniform(rng, 0.05, 1) / recording.samples.std()
    samples = np.tanh(drive * recording.samples + rng.uniform(-0.05, 0.05))
    return Recording(samples.astype(np.float32), recording.rate_hz)
