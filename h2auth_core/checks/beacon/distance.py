"""Turn the beacon's two arrivals and the rotors' lag into a distance.

The beacon goes up and the rotors' sound comes down. Each lag holds the offset between the two
recordings, with opposite signs, so their sum is the round trip.
"""

import numpy as np

from ...audio.recording import MAX_DURATION_S
from ..alignment import Aligned
from ..verdict import CheckResult, Finding, Reason
from .hearing import BeaconHeard
from .lag import rotor_lag_s
from .search import LEAD_S, SPEED_OF_SOUND_M_S

DEFAULT_RANGE_M = 10.0
"""Drones hand over from 3 to 7 m up, and seldom straight above the speaker."""
MAX_RANGE_M = 50.0
"""Air takes over 20 dB from the beacon on such a path, on top of 34 dB of spreading."""


def within_range(
    pair: Aligned,
    drone: BeaconHeard | None,
    verifier: BeaconHeard | None,
    range_m: float,
) -> Finding:
    """Measure the distance, which is the result's score in metres."""
    if not (drone and verifier and _is_time(drone.arrival_s) and _is_time(verifier.arrival_s)):
        return Finding(CheckResult(None), Reason.BEACON_UNHEARD)
    if drone.second_source or verifier.second_source:
        return Finding(CheckResult(False), Reason.SECOND_BEACON)
    lag_s = rotor_lag_s(pair)
    if lag_s is None:
        return Finding(CheckResult(None), Reason.UNCLEAR)
    distance_m = SPEED_OF_SOUND_M_S / 2 * float(drone.arrival_s - verifier.arrival_s + lag_s)
    if not distance_m >= 0:
        # No sound arrives before it is played, so one side heard a copy.
        return Finding(CheckResult(False, distance_m, distance_m), Reason.SECOND_BEACON)
    result = CheckResult(distance_m <= range_m, distance_m, range_m - distance_m)
    return Finding(result, Reason.TOO_FAR)


def _is_time(value: object) -> bool:
    """Tell whether a peer's number could be a moment of a recording."""
    return isinstance(value, int | float | np.floating) and bool(-LEAD_S <= value <= MAX_DURATION_S)
