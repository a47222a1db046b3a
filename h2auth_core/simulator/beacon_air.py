"""The way from the verifier's speaker to a microphone, above 10 kHz and in real sound levels.

Sound travels here as a complex envelope around the beacon's carrier, at the simulator's own rate.
An amplitude of 1 is 0 dB SPL.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Complexes, Floats
from ..checks.beacon import SPEED_OF_SOUND_M_S
from ..checks.beacon.waveform import CARRIER_HZ
from .air import Air
from .signals import RATE_HZ, delayed, gain, wander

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


def towards(bearing_deg: float, slant_deg: float) -> Floats:
    """Return the unit vector at a bearing and at an angle from straight down."""
    bearing, slant = np.radians([bearing_deg, slant_deg])
    return np.array(
        [np.cos(bearing) * np.sin(slant), np.sin(bearing) * np.sin(slant), np.cos(slant)]
    )


@dataclass(frozen=True)
class Route:
    """Where a speaker is, as seen from the microphones that hear it."""

    air: Air
    """Its distances are those that sound covers in the same time at 20 °C, as for the rotors."""
    weather: Weather = Weather()
    bearing_deg: float = 40.0
    slant_deg: float = 35.0
    speed_m_s: float = 0.0
    """A steady drift away from the speaker, on top of the sway. Clock error looks the same."""

    def carry(self, rng: Generator, sound: Complexes, positions_m: Floats) -> Complexes:
        """Return what arrives at each position of a sound that is given at 1 m from the speaker.

        The sound must end in enough silence for its echoes.
        """
        air, count = self.air, len(sound)
        along, across = air.sway_m(rng, count)
        along = along + self.speed_m_s * (np.arange(count) / RATE_HZ)
        loss_db_m = self.weather.absorption_db_m(CARRIER_HZ + np.fft.fftfreq(count, 1 / RATE_HZ))
        spectrum = np.fft.fft(sound)

        def after(path_m: float) -> Complexes:
            return np.fft.ifft(spectrum * 10 ** (-loss_db_m * path_m / 20)).astype(np.complex64)

        arrived = np.zeros((len(positions_m), count), np.complex64)
        for index, (extra_m, amplitude) in enumerate(((0.0, 1.0), *air.echoes)):
            # The ground's echo comes from below the speaker, and a wall's from beside it.
            aside_m = rng.choice([-1, 1]) * extra_m if index > 1 else 0.0
            turn = np.arctan(aside_m / air.distance_m)
            unit = towards(
                self.bearing_deg + np.degrees(2 * turn), self.slant_deg - 5 * (index == 1)
            )
            path_m = air.distance_m + extra_m + along * np.cos(turn) + across * np.sin(turn)
            ray = amplitude * self._turbulent(rng, after(air.distance_m + extra_m))
            for channel, lead_m in enumerate(positions_m @ unit):
                arrived[channel] += _late(ray, (path_m - lead_m) / SPEED_OF_SOUND_M_S)
        direct = np.fft.fft(
            _late(after(air.distance_m), (air.distance_m + along) / SPEED_OF_SOUND_M_S)
        )
        arrived += np.fft.ifft(direct * np.fft.fft([self._tail(rng) for _ in arrived], count))
        return arrived / air.distance_m

    def _turbulent(self, rng: Generator, sound: Complexes) -> Complexes:
        phase, swell = (wander(rng, len(sound), _TURBULENCE_HZ) for _ in range(2))
        flutter = _PHASE_WANDER * self.air.distance_m**0.5 * (1j * phase + 0.3 * swell)
        result: Complexes = sound * np.exp(flutter)
        return result / float(np.sqrt(np.mean(np.exp(2 * flutter.real))))

    def _tail(self, rng: Generator) -> Complexes:
        """Return the porch's diffuse response, as strong as it is for the rotors."""
        count = round(self.air.reverberation_s * RATE_HZ)
        tail: Complexes = rng.standard_normal(2 * count).view(complex) * np.logspace(0, -3, count)
        return tail * (gain(self.air.reverberation_db) / np.linalg.norm(tail))


def _late(envelope: Complexes, delay_s: Floats) -> Complexes:
    """Delay the envelope and its carrier, which makes the Doppler shift."""
    angle = (-2 * np.pi * (CARRIER_HZ * delay_s % 1)).astype(np.float32)
    moved = delayed(envelope.real, delay_s) + 1j * delayed(envelope.imag, delay_s)
    late: Complexes = moved * (np.cos(angle) + 1j * np.sin(angle))
    return late
