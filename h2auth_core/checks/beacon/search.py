"""Look for a code at every moment and at every speed of the drone.

Each block's correlation is divided by the energy that went into it. For a code that the source of
a sound does not know, it then has a mean of 1 and an exponential tail, whatever that sound is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...audio.recording import Recording
from ...audio.spectra import TINY, Complexes, Floats, fast_length
from .prediction import error_filters
from .waveform import CARRIER_HZ, CHIP_RATE_HZ, CHIPS, PULSE_CHIPS, pulse

SPEED_OF_SOUND_M_S = 343.0
"""At 20 °C."""
STEPS_PER_CHIP = 2
RATE_HZ = STEPS_PER_CHIP * CHIP_RATE_HZ
BLOCK_CHIPS = 96
"""40 ms, over which a swaying drone's speed holds still enough to keep the carrier's phase."""
BLOCKS = CHIPS // BLOCK_CHIPS
SPEEDS_M_S = np.linspace(-1.2, 1.2, 11)
"""Away from the speaker. Half a step costs a block 0.9 dB."""
LEAD_S = 0.1
"""The search starts this long before the recording, so that no arrival lies at its edge."""

_BLOCK = BLOCK_CHIPS * STEPS_PER_CHIP
_TAIL_S = 0.3
"""A beacon may run this far past the end of the recording."""
_GRID_HZ = 10
"""Transforms last a multiple of 0.1 s, which puts the carrier and the new rate on whole bins."""
_WHITENING_TAPS = 24
_WHITENING_FLOOR = 0.01
"""Whitening lifts no frequency by more than 20 dB."""


def baseband(channels: Sequence[Recording]) -> Complexes:
    """Return the beacon's band at `RATE_HZ`, from `LEAD_S` before the start: (channels, steps).

    The whine of motors is taken out and the pulses are matched.
    """
    rate_hz, duration_s = channels[0].rate_hz, channels[0].duration_s
    cells = fast_length(int(np.ceil((LEAD_S + duration_s + _TAIL_S) * _GRID_HZ)))
    steps, carrier = (cells * hz // _GRID_HZ for hz in (RATE_HZ, CARRIER_HZ))
    bins = np.fft.ifftshift(np.arange(steps) - steps // 2)
    scale = max(float(np.abs(channel.samples).max()) for channel in channels) or 1.0
    size = round(cells * rate_hz / _GRID_HZ)
    spectra = np.array(
        [np.fft.rfft(each.samples / scale, size)[carrier + bins] for each in channels]
    )
    reach = PULSE_CHIPS * STEPS_PER_CHIP
    moments = np.fft.ifft(np.abs(spectra[0]).astype(np.float64) ** 2)[:_WHITENING_TAPS]
    whitener = error_filters(moments, _WHITENING_FLOOR)
    taps = np.convolve(whitener, pulse(np.arange(-reach, reach + 1) / STEPS_PER_CHIP))
    matched = np.fft.ifft(spectra * np.fft.fft(taps, steps))
    return np.roll(matched, round(LEAD_S * RATE_HZ) - reach, axis=1).astype(np.complex64)


@dataclass(frozen=True, eq=False)
class Sweep:
    """How well a code fits a recording, for each step at which it could start."""

    fits: Floats
    """The sum over the blocks, at the best speed. Noise gives about `BLOCKS` at each speed."""
    speeds_m_s: Floats

    @classmethod
    def of(cls, band: Complexes, code_chips: Complexes) -> "Sweep":
        """Search one channel of `baseband`, which is longer than the beacon."""
        starts = len(band) - BLOCKS * _BLOCK
        drifts = np.array([_drifts(speed) for speed in SPEEDS_M_S])
        margin = int(np.abs(drifts).max())
        band = np.pad(band, margin)
        count = starts + 2 * margin
        size = fast_length(count + _BLOCK)
        shifts = np.round(_doppler_hz(SPEEDS_M_S) * size / RATE_HZ).astype(int)
        comb = np.arange(_BLOCK - 1) % STEPS_PER_CHIP == 0
        energy = np.convolve(np.abs(band) ** 2, comb.astype(np.float32), "valid")
        # The floor keeps rounding errors from counting where the recording is silent.
        weights = 1 / (energy + 1e-6 * energy.max() + TINY)
        totals = np.zeros((len(SPEEDS_M_S), starts), np.float32)
        replica = np.zeros(size, np.complex64)
        for block, block_chips in enumerate(code_chips.reshape(BLOCKS, -1)):
            first = block * _BLOCK
            replica[:_BLOCK:STEPS_PER_CHIP] = block_chips
            wanted = np.fft.fft(replica).conj()
            heard = np.fft.fft(band[first : first + size], size)
            sums = np.fft.ifft([heard * np.roll(wanted, shift) for shift in shifts])[:, :count]
            fits = (sums.real**2 + sums.imag**2) * weights[first : first + count]
            for speed, drift in enumerate(margin + drifts[:, block]):
                totals[speed] += fits[speed, drift : drift + starts]
        return cls(totals.max(axis=0), SPEEDS_M_S[totals.argmax(axis=0)])


def block_sums(bands: Complexes, code_chips: Complexes, step: int, speed_m_s: float) -> Complexes:
    """Return each block's correlation for one arrival, with its phase: (channels, blocks)."""
    within = np.arange(BLOCK_CHIPS) * STEPS_PER_CHIP
    firsts = step + np.arange(BLOCKS) * _BLOCK + _drifts(speed_m_s)
    heard = bands.take(firsts[:, np.newaxis] + within, axis=1, mode="clip")
    turn = np.exp(2j * np.pi * _doppler_hz(np.array(speed_m_s)) * within / RATE_HZ)
    sums: Complexes = (heard * (code_chips.reshape(BLOCKS, -1) * turn).conj()).sum(axis=-1)
    return sums


def _doppler_hz(speed_m_s: Floats) -> Floats:
    return -CARRIER_HZ * speed_m_s / SPEED_OF_SOUND_M_S


def _drifts(speed_m_s: float) -> np.ndarray:
    """Return by how many steps each block comes later than the beacon's middle implies."""
    from_middle = (np.arange(BLOCKS) - (BLOCKS - 1) / 2) * _BLOCK
    return np.asarray(np.round(from_middle * speed_m_s / SPEED_OF_SOUND_M_S), int)
