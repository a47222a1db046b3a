"""The yards, doorbells and attackers of training."""

from dataclasses import replace

from numpy.random import Generator

from ...audio.spectra import Floats
from ...simulator.conditions import Conditions
from ...simulator.doorbell import Doorbell
from ...simulator.downwash import Downwash
from ...simulator.loudspeakers import Loudspeaker
from ...simulator.relay import Relay
from ...simulator.signals import (
    RATE_HZ,
    Resonance,
    log_uniform,
    rumble,
    white,
)
from ...simulator.trajectory import Trajectory
from ...simulator.yard import Ray, Yard
from ..corpus import Material, pick
from ..sampling import (
    with_an_ideal_attacker,
)

_ALCOVE_SHARE = 0.3
_RADIO_SHARE = 0.12
"""In every kind of scene alike, or a thief would only have to bring a radio."""


def in_any_place(rng: Generator, conditions: Conditions, material: Material) -> Conditions:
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


def with_an_attacker(rng: Generator, conditions: Conditions) -> Conditions:
    """Equip the attacker, at times better than the tests do."""
    # A louder injection is the harder one to notice, and a faint one seldom matches at all.
    conditions = replace(conditions, injection_db=rng.uniform(-14, -3))
    if rng.random() < 0.3:
        conditions = with_an_ideal_attacker(rng, conditions)
    relay = Relay.strong(rng) if rng.random() < 0.12 else conditions.relay
    if rng.random() < 0.12:
        relay = replace(relay, loudspeaker=replace(relay.loudspeaker, equalised=True))
    return replace(conditions, relay=relay)


def side_by_side(rng: Generator, conditions: Conditions) -> Conditions:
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


def replayed_indoors(rng: Generator, conditions: Conditions) -> Conditions:
    """Play a clean recording through a small loudspeaker in a room that rings."""
    loudspeaker = replace(Loudspeaker.pocket(rng), drive=rng.uniform(0.05, 0.6))
    return replace(
        conditions,
        relay=replace(conditions.relay, loudspeaker=loudspeaker, sway_m_s=0),
        yard=replace(conditions.yard, reverberation_db=rng.uniform(2, 14)),
        downwash=replace(conditions.downwash, flow_db=rng.uniform(-30, 0), gust_db=-50),
    )


def _in_an_alcove(rng: Generator, yard: Yard) -> Yard:
    """Add echoes from round the microphone, which follow a drone's direct sound wherever it is."""
    near = (
        Ray(yard.microphone_m + rng.normal(0, 0.1, 3), rng.uniform(0.15, 0.8), rng.uniform(0.5, 7))
        for _ in range(rng.integers(2, 5))
    )
    return replace(yard, surfaces=yard.surfaces[: rng.integers(3)], scatterers=tuple(near))


def _in_a_gale(rng: Generator, downwash: Downwash) -> tuple[Downwash, Floats]:
    """Return wind that roars in the drone's microphone, and as much for the door's."""
    gale = replace(downwash, kind="buffeting", flow_db=rng.uniform(8, 22), slope=rng.uniform(1, 2))
    return replace(gale, gust_db=rng.uniform(-5, 12)), gale.flow(rng, white(rng, 8 * RATE_HZ))
