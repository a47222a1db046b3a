"""Several microphones on one clock, and the direction from which an arrival reaches them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...audio.recording import Recording
from ...audio.spectra import Complexes, Floats
from ...errors import UnusableAudioError
from .search import SPEED_OF_SOUND_M_S
from .waveform import CARRIER_HZ

Positions = Sequence[Sequence[float]]

MAX_SPAN_M = 0.1
"""Across more than this, a pulse reaches the microphones a whole chip apart."""
MAX_GAP_M = 0.01
"""Half a wavelength. With only wider gaps, several directions give the same phases."""
_LEAST_WIDTH_M = 0.002
"""Microphones closer than this to one line cannot tell its two sides apart."""
_GRID_STEP = 0.01
"""In the sine of the angle from straight down: 0.6 degrees there."""


@dataclass(frozen=True, eq=False)
class ArrayRecording:
    """What three or more microphones recorded on one sample clock.

    Raises `UnusableAudioError` unless the channels are of one rate and length, and the positions
    lie within `MAX_SPAN_M`, with neighbours within `MAX_GAP_M` in two level directions.
    """

    channels: tuple[Recording, ...]
    positions_m: Positions
    """For each channel (x, y) or (x, y, z): forward, right and down on a drone."""

    def __post_init__(self) -> None:
        if len({(each.rate_hz, len(each.samples)) for each in self.channels}) != 1:
            raise UnusableAudioError("an array's channels must have one rate and one length")
        object.__setattr__(self, "positions_m", checked_positions(self.positions_m))
        if len(self.positions_m) != len(self.channels):
            raise UnusableAudioError("an array needs one position for each channel")


def checked_positions(positions_m: Positions) -> tuple[tuple[float, ...], ...]:
    """Return an array's positions as (x, y, z), or raise `UnusableAudioError`."""
    try:
        points = np.array(positions_m, float)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.ndim != 2 or points.shape[1] not in (2, 3) or not np.isfinite(points).all():
        raise UnusableAudioError("each microphone's position is two or three numbers, in metres")
    gaps = (points[:, np.newaxis] - points).reshape(-1, points.shape[1])
    lengths_m = np.linalg.norm(gaps, axis=1).round(6)
    if np.linalg.matrix_rank(gaps[lengths_m <= MAX_GAP_M, :2], _LEAST_WIDTH_M) < 2:
        raise UnusableAudioError(
            f"an array needs three microphones, not on one line, with gaps up to {MAX_GAP_M:g} m"
        )
    if lengths_m.max() > MAX_SPAN_M:
        raise UnusableAudioError(f"an array's microphones must lie within {MAX_SPAN_M:g} m")
    return tuple(map(tuple, np.pad(points, ((0, 0), (0, 3 - points.shape[1]))).tolist()))


def direction(positions_m: Positions, sums: Complexes) -> Floats:
    """Return the unit vector towards an arrival, given its `block_sums`."""
    towards, steering = _lower_half(positions_m)
    power = ((steering @ (sums @ sums.conj().T)) * steering.conj()).sum(axis=1).real
    best: Floats = towards[np.argmax(power)]
    return best


@lru_cache(maxsize=2)
def _lower_half(positions_m: Positions) -> tuple[Floats, Complexes]:
    """Return the directions below the drone, and the phases that line up the channels for each."""
    across = np.arange(-1, 1 + _GRID_STEP, _GRID_STEP)
    flat = np.stack(np.meshgrid(across, across), axis=-1).reshape(-1, 2)
    down_squared = 1 - (flat**2).sum(axis=1)
    towards = np.column_stack([flat[down_squared >= 0], np.sqrt(down_squared[down_squared >= 0])])
    lead_s = towards @ np.transpose(positions_m) / SPEED_OF_SOUND_M_S
    return towards, np.exp(-2j * np.pi * CARRIER_HZ * lead_s).astype(np.complex64)
