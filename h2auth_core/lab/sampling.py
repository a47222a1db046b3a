"""The conditions that models are trained in, and those that they are tested in."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import Floats
from ..checks.policy import MAX_LATENCY_S
from ..simulator.air import Air
from ..simulator.conditions import Conditions
from ..simulator.devices import Doorbell
from ..simulator.loudspeakers import Loudspeaker
from ..simulator.relay import Relay
from ..simulator.signals import RATE_HZ, log_uniform, rumble
from ..simulator.sources import Airframe, RecordedDrone
from .corpus import Clips, Material
from .speech import news

Ideal = TypeVar("Ideal")
Choice = TypeVar("Choice")

TEST_SNR_DB = (0.0, 15.0)
SYNTHETIC = "synthetic"

_SNR_AT_5_M_DB = 15.0
"""A drone of 70 dB at the door, in a street of 55 dB."""
_MEASURED_SHARE = 1 / 3
_RADIO_SHARE = 0.2
"""In every kind of scene alike, or a thief would only have to bring a radio."""
_IDEAL_SHARE = 0.65
_GALE_SHARE = 0.1
_RECORDED_SHARE = 0.4
_STAND_SHARE = 0.3
_STEADY_SHARE = 0.25
"""Each is a share of the conditions that the ones above it leave, but for the gale."""
_ATTACK_RARITY = 0.25
"""Deliveries are not made in a gale or on a test stand, so fewer attacks are. But that is where
people try the method out, and where the only public pairs of microphones were recorded."""


def testing_conditions(rng: Generator, material: Material) -> tuple[Conditions, dict[str, str]]:
    """Draw a drone and a porch, with real sound wherever the material has some, and label them."""
    conditions = replace(Conditions.draw(rng), snr_db=rng.uniform(*TEST_SNR_DB))
    conditions = _with_real_loudspeakers(rng.spawn(1)[0], conditions, material, training=False)
    drone = background = SYNTHETIC
    if material.backgrounds:
        background, clip = _pick(rng, material.backgrounds)
        conditions = replace(conditions, background=clip)
    if material.drones:
        drone, clip = _pick(rng, material.drones)
        conditions = replace(conditions, source=RecordedDrone(clip))
    doorbell = conditions.doorbell
    flaws = {
        "noise suppression": doorbell.suppression_db,
        "gain pumping": doorbell.pumping_db,
        "clipping": doorbell.clipped_share,
        "lost packets": doorbell.lost_share,
    }
    present = [name for name, size in flaws.items() if size] or ["none"]
    low_db = 5 * int(conditions.snr_db // 5)
    return conditions, {
        "drone": drone,
        "background": background,
        "SNR": f"{low_db:2} to {low_db + 5} dB",
        "codec": doorbell.codec,
        "doorbell flaw": "several" if len(present) > 1 else present[0],
    }


def with_any_latency(rng: Generator, conditions: Conditions) -> Conditions:
    """Let the doorbell's stream run as late as a visit allows."""
    doorbell = replace(conditions.doorbell, latency_s=rng.uniform(0, MAX_LATENCY_S))
    return replace(conditions, doorbell=doorbell)


def at_distance(distance_m: float, _: Generator, conditions: Conditions) -> Conditions:
    """Move the drone, whose sound falls by 6 dB each time the distance doubles."""
    snr_db = _SNR_AT_5_M_DB - 20 * float(np.log10(distance_m / 5))
    return replace(conditions, air=replace(conditions.air, distance_m=distance_m), snr_db=snr_db)


def training_conditions(rng: Generator, material: Material, *, genuine: bool) -> Conditions:
    """Draw from a wider range than any test does, since the material holds only a few drones."""
    return _widely(rng, material, 1 if genuine else _ATTACK_RARITY)


def hovering_conditions(rng: Generator, material: Material) -> Conditions:
    """Draw as widely, but only where a delivery could be made."""
    return _widely(rng, material, 0)


def _widely(rng: Generator, material: Material, rarity: float) -> Conditions:
    # A louder injection is the harder one to notice, and a faint one seldom matches at all.
    conditions = replace(Conditions.draw(rng), injection_db=rng.uniform(-16, -3))
    conditions = replace(conditions, downwash=replace(conditions.downwash, slope=rng.uniform(0, 2)))
    conditions = _with_real_loudspeakers(rng, conditions, material, training=True)
    if rng.random() < _RADIO_SHARE:
        # A faint radio teaches nothing, and a loud one in a loud street leaves nothing to hear.
        radio = replace(conditions.radio, level_db=rng.uniform(60, 76))
        snr_db = max(conditions.snr_db, rng.uniform(0, 10))
        conditions = replace(conditions, radio=radio, radio_on=True, snr_db=snr_db)
    if material.backgrounds and rng.random() < 0.75:
        conditions = replace(conditions, background=_pick(rng, material.backgrounds)[1])
    if rng.random() < _GALE_SHARE * rarity:
        conditions = _in_a_gale(rng, conditions)
    if material.drones and rng.random() < _RECORDED_SHARE:
        # Played faster or slower, a clip is a smaller or a larger drone.
        rate_hz = 100 * round(RATE_HZ * log_uniform(rng, 0.55, 1.8) / 100)
        clip = Recording(_pick(rng, material.drones)[1].astype(np.float32), rate_hz)
        return replace(conditions, source=RecordedDrone(clip.resampled(RATE_HZ).samples))
    if rng.random() < _STAND_SHARE * rarity:
        return on_a_test_stand(rng, conditions)
    nudge = 0 if rng.random() < _STEADY_SHARE else log_uniform(rng, 0.01, 0.06)
    return replace(conditions, source=replace(Airframe.draw(rng), nudge=nudge))


def idealised(rng: Generator, conditions: Conditions) -> Conditions:
    """Take away most imperfections, each at random.

    A model that has only met rough attacks learns that a clean shared sound is genuine. An
    attacker with a good loudspeaker close by would pass it.
    """

    def maybe(ideal: Ideal, real: Ideal) -> Ideal:
        return ideal if rng.random() < _IDEAL_SHARE else real

    source, air, downwash = conditions.source, conditions.air, conditions.downwash
    if isinstance(source, Airframe):
        source = replace(
            source,
            harmonics=maybe(int(rng.integers(4, 25)), source.harmonics),
            broadband_db=rng.uniform(-30, 0),
        )
    air = replace(
        air,
        sway_m_s=maybe(rng.uniform(0, 0.05), air.sway_m_s),
        echoes=air.echoes[: rng.integers(4)],
        reverberation_db=maybe(-60.0, air.reverberation_db),
    )
    hiss = rumble(rng, 8 * RATE_HZ, log_uniform(rng, 100, 4000), rng.random())
    return replace(
        with_an_ideal_attacker(rng, conditions),
        source=source,
        same_mix=maybe(True, False),
        air=air,
        downwash=replace(downwash, gust_db=maybe(-60.0, downwash.gust_db)),
        doorbell=maybe(Doorbell(high_pass_hz=log_uniform(rng, 20, 400)), conditions.doorbell),
        background=hiss if rng.random() < 0.4 else conditions.background,
    )


def with_an_ideal_attacker(rng: Generator, conditions: Conditions) -> Conditions:
    """Give the attacker a flat loudspeaker, and paths with little echo or movement."""
    rough = Air.draw(rng)
    return replace(
        conditions,
        loudspeaker=replace(conditions.loudspeaker, bass_hz=20, resonances=(), drive=0.01),
        attack_air=replace(
            rough,
            distance_m=rng.uniform(0.5, 4),
            sway_m_s=max(rng.uniform(-0.1, 0.1), 0),
            echoes=rough.echoes[: max(int(rng.integers(-1, 3)), 0)],
            reverberation_db=-60,
        ),
    )


def measured_loudspeaker(rng: Generator, material: Material) -> Loudspeaker:
    """Draw one of the material's real cabinets."""
    return Loudspeaker.measured(rng, _pick(rng, material.loudspeakers)[1])


def _with_real_loudspeakers(
    rng: Generator, conditions: Conditions, material: Material, *, training: bool
) -> Conditions:
    """Let some loudspeakers be measured ones, and let the radio read the news half of the time."""

    def equipped(relay: Relay) -> Relay:
        if not material.loudspeakers or rng.random() > _MEASURED_SHARE:
            return relay
        return replace(relay, loudspeaker=measured_loudspeaker(rng, material))

    spoken = material.backgrounds and rng.random() < 0.5
    return replace(
        conditions,
        relay=equipped(conditions.relay),
        radio=equipped(conditions.radio),
        programme=news(rng, training=training) if spoken else None,
    )


def _in_a_gale(rng: Generator, conditions: Conditions) -> Conditions:
    """Let wind roar in both microphones."""
    downwash = replace(
        conditions.downwash, flow_db=rng.uniform(-5, 12), gust_db=rng.uniform(-5, 12)
    )
    count = 8 * RATE_HZ
    wind = downwash.flow(rng, count) + downwash.gusts(rng, count)
    return replace(conditions, downwash=downwash, background=wind, snr_db=rng.uniform(-12, 5))


def on_a_test_stand(rng: Generator, conditions: Conditions) -> Conditions:
    """Hold the drone still indoors, with one microphone or both right under a rotor."""
    airframe = Airframe.draw(rng)
    thump_db = rng.uniform(5, 30), rng.uniform(5, 30) if rng.random() < 0.3 else None
    return replace(
        conditions,
        source=replace(airframe, nudge=0, wander=log_uniform(rng, 5e-4, 8e-3), thump_db=thump_db),
        downwash=replace(
            conditions.downwash, flow_db=rng.uniform(-8, 8), slope=rng.uniform(0.3, 1)
        ),
        air=replace(conditions.air, sway_m_s=0, reverberation_db=rng.uniform(-6, 9)),
    )


def one_of(rng: Generator, shares: Mapping[Choice, float]) -> Choice:
    """Draw a key, as often as its share says."""
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))]


def _pick(rng: Generator, clips: Clips) -> tuple[str, Floats]:
    """Pick a kind and then one of its clips, so that no kind outweighs the others."""
    kind = sorted(clips)[rng.integers(len(clips))]
    return kind, clips[kind][rng.integers(len(clips[kind]))]
