"""The way from the verifier's speaker to a microphone, above 10 kHz and in real sound levels.

Sound travels here as a complex envelope around the beacon's carrier, at the simulator's own rate.
An amplitude of 1 is 0 dB SPL.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Complexes, Floats, phasors
from ..checks.beacon import SPEED_OF_SOUND_M_S
from ..checks.beacon.waveform import CARRIER_HZ
from .signals import RATE_HZ, delayed, gain, wander
from .trajectory import Trajectory, by_sample
from .yard import Ray, Yard

_KELVIN = 273.15
_PHASE_WANDER = 0.25
"""Radians at the carrier that turbulence adds, per root of a metre. Assumed."""
_TURBULENCE_HZ = 8


@dataclass(frozen=True)
class Weather:
    """The air's state, at sea level."""

    temperature_c: float = 20.0
    humidity: float = 0.5

    @property
    def speed_m_s(self) -> float:
        """The speed of sound."""
        return float(SPEED_OF_SOUND_M_S * self._warmth**0.5)

    @property
    def _warmth(self) -> float:
        return (self.temperature_c + _KELVIN) / (20 + _KELVIN)

    def absorption_db_m(self, hz: Floats) -> Floats:
        """Return what a metre of this air takes at each frequency (ISO 9613-1)."""
        kelvin, warmth = self.temperature_c + _KELVIN, self._warmth
        vapour = 100 * self.humidity * 10 ** (4.6151 - 6.8346 * (273.16 / kelvin) ** 1.261)
        oxygen_hz = 24 + 4.04e4 * vapour * (0.02 + vapour) / (0.391 + vapour)
        nitrogen_hz = (9 + 280 * vapour * np.exp(4.17 * (1 - warmth ** (-1 / 3)))) / warmth**0.5
        oxygen = 0.01275 * np.exp(-2239.1 / kelvin) / (oxygen_hz + hz**2 / oxygen_hz)
        nitrogen = 0.1068 * np.exp(-3352 / kelvin) / (nitrogen_hz + hz**2 / nitrogen_hz)
        loss: Floats = 8.686 * hz**2 * (1.84e-11 * warmth**0.5 + (oxygen + nitrogen) / warmth**2.5)
        return loss


@dataclass(frozen=True, eq=False)
class Route:
    """From a speaker, which sits where a yard's microphone does, to a listener."""

    yard: Yard
    trajectory: Trajectory
    """The listener's. Distances are those that sound covers in the same time at 20 °C."""
    weather: Weather = Weather()
    speed_m_s: float = 0.0
    """A steady drift away from the speaker, on top of the sway. Clock error looks the same."""

    @property
    def distance_m(self) -> float:
        """The length of the direct way."""
        return self.yard.distance_m(self.trajectory)

    @property
    def longest_m(self) -> float:
        """The length of the longest echo's way."""
        return max(float(ray.length_m(self.trajectory.hold_m)) for ray in self._rays())

    @property
    def bearing_deg(self) -> float:
        """Where the speaker lies, as the listener sees it."""
        north_m, east_m, _ = self.yard.microphone_m - self.trajectory.hold_m
        return float(np.degrees(np.arctan2(east_m, north_m)) % 360)

    def carry(self, rng: Generator, sound: Complexes, positions_m: Floats) -> Complexes:
        """Return what arrives at each position of a sound that is given at 1 m from the speaker.

        The sound must end in enough silence for its echoes.
        """
        count, hold_m = len(sound), self.trajectory.hold_m
        listener_m = self.trajectory.positions_m(rng, count)
        drift_m = self.speed_m_s * (np.arange(count) / RATE_HZ)
        loss_db_m = self.weather.absorption_db_m(CARRIER_HZ + np.fft.fftfreq(count, 1 / RATE_HZ))
        spectrum = np.fft.fft(sound)
        arrived = np.zeros((len(positions_m), count), np.complex64)
        for index, ray in enumerate(self._rays()):
            length_m = float(ray.length_m(hold_m))
            faded = np.fft.ifft(spectrum * 10 ** (-loss_db_m * length_m / 20)).astype(np.complex64)
            faded *= ray.strength / length_m
            path_m = by_sample(ray.length_m(listener_m), count) + drift_m
            unit = (ray.point_m - hold_m) / (length_m - ray.onward_m)
            fluttering = self._turbulent(rng, faded)
            for channel, lead_m in enumerate(positions_m @ unit):
                arrived[channel] += _late(fluttering, (path_m - lead_m) / SPEED_OF_SOUND_M_S)
            if index == 0:
                direct = np.fft.fft(_late(faded, path_m / SPEED_OF_SOUND_M_S))
                tails = np.fft.fft([self._tail(rng) for _ in arrived], count)
                arrived += np.fft.ifft(direct * tails)
        return arrived

    def _rays(self) -> list[Ray]:
        """At 2 cm of wavelength every surface is rough, and mirrors half of what it would."""
        direct, *echoes = *self.yard.images(), *self.yard.scatterers
        return [direct, *(replace(ray, strength=ray.strength / 2) for ray in echoes)]

    def _turbulent(self, rng: Generator, sound: Complexes) -> Complexes:
        phase, swell = (wander(rng, len(sound), _TURBULENCE_HZ) for _ in range(2))
        flutter = _PHASE_WANDER * self.distance_m**0.5 * (1j * phase + 0.3 * swell)
        result: Complexes = sound * np.exp(flutter)
        return result / float(np.sqrt(np.mean(np.exp(2 * flutter.real))))

    def _tail(self, rng: Generator) -> Complexes:
        """Return the yard's diffuse response, as strong as it is for the rotors."""
        count = round(self.yard.reverberation_s * RATE_HZ)
        tail: Complexes = rng.standard_normal(2 * count).view(complex) * np.logspace(0, -3, count)
        return tail * (gain(self.yard.diffuse_db(self.distance_m)) / np.linalg.norm(tail))


def _late(envelope: Complexes, delay_s: Floats) -> Complexes:
    """Delay the envelope and its carrier, which makes the Doppler shift."""
    moved = delayed(envelope.real, delay_s) + 1j * delayed(envelope.imag, delay_s)
    late: Complexes = moved * phasors(-2 * np.pi * (CARRIER_HZ * delay_s % 1))
    return late
