"""The `beacon` check: a sound that the verifier plays bounds the distance to the drone."""

from .array import ArrayRecording
from .distance import DEFAULT_RANGE_M, MAX_RANGE_M, within_range
from .hearing import BeaconHeard, hear_beacon
from .search import SPEED_OF_SOUND_M_S
from .waveform import CODE_BYTES, DURATION_S, MIN_RATE_HZ, beacon_sound

__all__ = [
    "CODE_BYTES",
    "DEFAULT_RANGE_M",
    "DURATION_S",
    "MAX_RANGE_M",
    "MIN_RATE_HZ",
    "SPEED_OF_SOUND_M_S",
    "ArrayRecording",
    "BeaconHeard",
    "beacon_sound",
    "hear_beacon",
    "within_range",
]
