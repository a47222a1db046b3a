"""The porches and microphones that `liveness` must not take for a loudspeaker."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ...audio.recording import Recording
from ...simulator.conditions import Conditions
from ...simulator.devices import Doorbell
from ...simulator.signals import (
    Resonance,
    at_level,
    colouring,
    filtered,
    frequencies_hz,
    gain,
    log_uniform,
)
from ...simulator.sources import Flight, Source
from ..sampling import on_a_test_stand


def with_more_variety(rng: Generator, conditions: Conditions) -> Conditions:
    """Give live drones and relays alike the things that could pass for a loudspeaker.

    A relay has two paths and two microphones in a row. A model that had met only plain porches
    would learn to count echoes and resonances.
    """
    air, doorbell, source = conditions.air, conditions.doorbell, conditions.source
    if rng.random() < 0.2:
        more = [(log_uniform(rng, 0.1, 10), rng.uniform(0.05, 0.4)) for _ in range(4)]
        air = replace(air, echoes=(*air.echoes, *more), reverberation_db=rng.uniform(-12, 3))
    elif rng.random() < 0.15:
        air = replace(air, echoes=air.echoes[: rng.integers(2)], reverberation_db=-40)
    if rng.random() < 0.15:
        doorbell = replace(doorbell, resonances=Resonance.draw(rng, 6, 8))
    elif rng.random() < 0.15:
        doorbell = Doorbell(high_pass_hz=log_uniform(rng, 20, 400))
    if rng.random() < 0.3:
        source = _NearField(source, gain(rng.uniform(0, 15)), Resonance.draw(rng, 3, 6))
    air = replace(air, sway_m_s=air.sway_m_s * log_uniform(rng, 0.7, 1.4))
    snr_db = conditions.snr_db + rng.uniform(10, 25) * (rng.random() < 0.1)
    return replace(conditions, air=air, doorbell=doorbell, source=source, snr_db=snr_db)


def held_still(rng: Generator, conditions: Conditions) -> Conditions:
    """Record as people do who try the method out: on a stand, or with both microphones together."""
    kind = rng.random()
    if kind < 0.35:
        return on_a_test_stand(rng, conditions)
    air = replace(conditions.air, sway_m_s=0)
    if kind < 0.7:
        return replace(conditions, air=air, same_mix=rng.random() < 0.5)
    echoes = tuple((rng.uniform(0.02, 0.5), rng.uniform(0, 0.3)) for _ in range(2))
    air = replace(air, echoes=echoes, reverberation_db=rng.uniform(-40, -10))
    doorbell = Doorbell(high_pass_hz=20, resonances=Resonance.draw(rng, 3, 3))
    return replace(conditions, air=air, doorbell=doorbell, same_mix=True)


def overloaded(rng: Generator, recording: Recording) -> Recording:
    """Saturate the drone's own microphone, which is distortion too, but no loudspeaker's."""
    drive = log_uniform(rng, 0.05, 0.5) / recording.samples.std()
    samples = np.tanh(drive * recording.samples + rng.uniform(-0.05, 0.05))
    return Recording(samples.astype(np.float32), recording.rate_hz)


@dataclass(frozen=True)
class _NearField:
    """A drone whose microphone hears more bass than travels, which mimics a small loudspeaker."""

    source: Source
    bass_gain: float
    resonances: tuple[Resonance, ...]

    def fly(self, rng: Generator, count: int, flights: int) -> list[Flight]:
        hz = frequencies_hz(count)
        shelf = 1 + (self.bass_gain - 1) / (1 + 1j * hz / 300)
        response = shelf * colouring(hz, self.resonances)
        return [
            replace(flight, near=at_level(filtered(flight.near, response)))
            for flight in self.source.fly(rng, count, flights)
        ]
