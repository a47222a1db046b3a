"""Find when a code first reached a microphone, from where, and whether it came twice."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...audio.recording import Recording
from ...audio.spectra import Floats
from .array import ArrayRecording, direction
from .search import LEAD_S, RATE_HZ, Sweep, baseband, block_sums
from .waveform import DURATION_S, MIN_RATE_HZ, chips

THRESHOLD = 70.0
"""A sum of 20 exponentials reaches this once in 2e12, so a search of 7 s once in 5 million."""

_MAX_CLIPPED_SHARE = 0.05
"""A pure tone spends 3 % of its time within `_CLIPPED` of its peak, and other sounds far less."""
_CLIPPED = 0.999
_PEAK_STEPS = 4
"""Two chips: arrivals that are closer together than this are one."""
_MAX_ARRIVALS = 8
_LOUDER_COPY = 4.0
"""Echoes that coincide can outdo the direct sound, but hardly by 6 dB."""
_ECHO_S = 0.06
_LATE_COPY = 0.25
"""An echo that has gone 20 m further than the direct sound has lost well over 6 dB."""
_OTHER_DIRECTION_DEG = 25.0
_OTHER_DIRECTION_COPY = 0.5
"""A wall that stands off to one side lengthens the path, and returns less than half the power."""


@dataclass(frozen=True)
class BeaconHeard:
    """What one side heard of the beacon."""

    arrival_s: float
    """When its first sample arrived by the shortest path, counted from the recording's start."""
    second_source: bool = False
    """Whether the code also came in a way that no echo accounts for."""
    bearing_deg: float | None = None
    """With an array: where it came from, 0 to 360, from the array's x axis towards its y axis."""


def hear_beacon(sound: Recording | ArrayRecording, code: bytes) -> BeaconHeard | None:
    """Return what a recording holds of a code, if anything.

    A recording that is not wideband holds nothing. Nor does one that is clipped, since whatever
    overloaded the microphone may hide the first arrival.
    """
    code_chips = chips(code)
    channels = sound.channels if isinstance(sound, ArrayRecording) else (sound,)
    if channels[0].rate_hz < MIN_RATE_HZ or channels[0].duration_s < DURATION_S:
        return None
    size = np.abs(channels[0].samples)
    if np.mean(size >= _CLIPPED * size.max()) > _MAX_CLIPPED_SHARE:
        return None
    bands = baseband(channels)
    sweep = Sweep.of(bands[0], code_chips)
    if not (steps := _arrivals(sweep.fits)):
        return None
    sums = [block_sums(bands, code_chips, step, sweep.speeds_m_s[step]) for step in steps]
    powers = np.array([np.mean(np.abs(each) ** 2) for each in sums])
    late = np.array(steps) - steps[0] > _ECHO_S * RATE_HZ
    limits = np.where(late, _LATE_COPY, _LOUDER_COPY)
    bearing_deg = None
    if isinstance(sound, ArrayRecording):
        towards = np.array([direction(sound.positions_m, each) for each in sums])
        bearing_deg = float(np.degrees(np.arctan2(towards[0, 1], towards[0, 0])) % 360)
        aside = towards @ towards[0] < np.cos(np.radians(_OTHER_DIRECTION_DEG))
        limits = np.where(aside & ~late, _OTHER_DIRECTION_COPY, limits)
    second_source = bool(np.any(powers > limits * powers[0]))
    return BeaconHeard(steps[0] / RATE_HZ - LEAD_S, second_source, bearing_deg)


def _arrivals(fits: Floats) -> list[int]:
    """Return the step of the first arrival, and then those of the strongest later ones."""
    around = sliding_window_view(np.pad(fits, _PEAK_STEPS), 2 * _PEAK_STEPS + 1)
    peaks: list[int] = np.flatnonzero((fits >= THRESHOLD) & (fits == around.max(axis=1))).tolist()
    return peaks[:1] + sorted(peaks[1:], key=lambda step: -fits[step])[:_MAX_ARRIVALS]
