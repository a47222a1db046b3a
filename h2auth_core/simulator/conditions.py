"""Everything about a visit that stays the same from one attempt to the next."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Floats
from ..checks.report import RotorSpeeds
from .doorbell import Doorbell
from .downwash import Downwash
from .loudspeakers import Loudspeaker
from .relay import DRONE_AT_DOOR_DB, Relay
from .signals import RATE_HZ, log_uniform, rumble
from .sources import Airframe, Source
from .trajectory import FLIGHTS, Trajectory, draw_hold
from .yard import Yard

_BOB_M = 0.015
"""A nudge of 3 % changes the thrust by 6 %, which at 1 Hz moves a drone this far."""


@dataclass(frozen=True)
class Telemetry:
    """How the flight controller reads the rotor speeds."""

    rate_hz: float
    lag_s: float
    error: float
    """The noise on each reading, as a share of it."""

    @classmethod
    def draw(cls, rng: Generator) -> "Telemetry":
        """Draw anything from a slow serial link to bidirectional DShot."""
        rate_hz = float(rng.choice([10, 20, 50, 100]))
        return cls(rate_hz, rng.uniform(0, 0.05), log_uniform(rng, 0.0005, 0.004))

    def read(self, rng: Generator, speeds_hz: Floats, first: int, duration_s: float) -> RotorSpeeds:
        """Return the readings of true speeds, shape (rotors, samples), from sample `first` on."""
        times_s = np.arange(int(duration_s * self.rate_hz) + 1) / self.rate_hz - self.lag_s
        true_hz = speeds_hz[:, first + (times_s * RATE_HZ).astype(np.intp)]
        read_hz = true_hz * rng.normal(1, self.error, true_hz.shape)
        return RotorSpeeds(read_hz.astype(np.float32), self.rate_hz)


@dataclass(frozen=True, eq=False)
class Conditions:
    """The drone, the yard, the doorbell, and the attacker's means in the scenes that have one."""

    source: Source
    downwash: Downwash
    telemetry: Telemetry
    yard: Yard
    trajectory: Trajectory
    """What every drone of the scene flies, each over its own yard."""
    snr_db: float
    """The drone at the door, relative to the background there."""
    doorbell: Doorbell
    loudspeaker: Loudspeaker
    injection_db: float
    """A quietly injected sound, relative to the drone beside which it is heard."""
    relay: Relay
    radio: Relay
    """A loudspeaker on the porch that plays music or news, if `radio_on`."""
    loud_db: float
    """A loudly injected sound at the drone, whose own rotors make 99.3 dB."""
    radio_on: bool = False
    programme: Floats | None = None
    """What the radio plays, in place of synthetic music."""
    background: Floats | None = None
    """A given background, in place of the synthetic street."""
    attack_yard: Yard | None = None
    """Where the attacker's devices are, in place of the door's yard and another as rough."""

    @classmethod
    def draw(cls, rng: Generator) -> "Conditions":
        """Draw from the whole range that the simulator covers."""
        (thief,) = rng.spawn(1)
        return cls(
            source=Airframe.draw(rng),
            downwash=Downwash.draw(rng),
            telemetry=Telemetry.draw(rng),
            yard=Yard.draw(rng),
            trajectory=FLIGHTS[rng.choice(list(FLIGHTS))](rng, draw_hold(rng)),
            snr_db=rng.uniform(-5, 20),
            doorbell=Doorbell.draw(rng),
            loudspeaker=Loudspeaker.draw(rng),
            injection_db=rng.uniform(-20, -4),
            relay=Relay.draw(thief),
            radio=Relay.draw(thief),
            loud_db=thief.uniform(105, 115),
        )

    @classmethod
    def ordinary(cls, rng: Generator) -> "Conditions":
        """Draw a mid-sized quadcopter with a windscreen, over a quiet porch on a calm day."""
        wide = cls.draw(rng)
        airframe = replace(
            Airframe.draw(rng),
            rotors=4,
            blade_pass_hz=rng.uniform(180, 400),
            trims=tuple(rng.normal(1, 0.03, 4)),
            nudge=rng.uniform(0.025, 0.035),
            rolloff=rng.uniform(0.6, 0.9),
            broadband_db=rng.uniform(-6, -2),
            span_m=0.3,
        )
        return replace(
            wide,
            source=airframe,
            downwash=replace(wide.downwash, kind="rumble", flow_db=-5, gust_db=-20),
            telemetry=Telemetry(rate_hz=50, lag_s=0.01, error=0.001),
            yard=replace(Yard.draw(rng, "porch"), reverberation_db=-18),
            trajectory=Trajectory.at((0, 0, -rng.uniform(4, 6)), sway_m_s=0.08, bob_m=_BOB_M),
            snr_db=rng.uniform(15, 20),
            relay=replace(wide.relay, level_db=DRONE_AT_DOOR_DB),
            radio=replace(wide.radio, level_db=DRONE_AT_DOOR_DB - 6),
            background=rumble(rng, 10 * RATE_HZ, corner_hz=300, slope=1),
            doorbell=Doorbell(
                resonances=wide.doorbell.resonances,
                codec="mulaw",
                clock_ppm=wide.doorbell.clock_ppm,
                latency_s=wide.doorbell.latency_s,
            ),
        )
