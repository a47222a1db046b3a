"""The conditions that models are trained in, and those that they are tested in."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import Floats
from ..checks.policy import MAX_LATENCY_S
from ..simulator.conditions import Conditions
from ..simulator.signals import RATE_HZ, log_uniform
from ..simulator.sources import Airframe, RecordedDrone
from .corpus import Clips, Material

TEST_SNR_DB = (0.0, 15.0)
SYNTHETIC = "synthetic"

_SNR_AT_5_M_DB = 15.0
"""A drone of 70 dB at the door, in a street of 55 dB."""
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
    rarity = 1 if genuine else _ATTACK_RARITY
    # A louder injection is the harder one to notice, and a faint one seldom matches at all.
    conditions = replace(Conditions.draw(rng), injection_db=rng.uniform(-16, -3))
    conditions = replace(conditions, downwash=replace(conditions.downwash, slope=rng.uniform(0, 2)))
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


def _pick(rng: Generator, clips: Clips) -> tuple[str, Floats]:
    """Pick a kind and then one of its clips, so that no kind outweighs the others."""
    kind = sorted(clips)[rng.integers(len(clips))]
    return kind, clips[kind][rng.integers(len(clips[kind]))]
