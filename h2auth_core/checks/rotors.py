"""The `rotors` check: what the two sides share must be a rotor's sound, and the main one on both.

`match` takes any sound. It also finds one that is 20 dB below the rotors, which an attacker can
inject without tripping `level`.
"""

import numpy as np

from ..models.classifier import Model
from .evidence import Evidence
from .motion import motion_score
from .verdict import CheckResult, Finding, Reason

SHARING = Model(
    "rotors",
    (
        "duration",
        "coherence",
        "coherence_of_drone_tones",
        "coherence_of_door_tones",
        "coherence_follows_drone_tones",
        "coherence_follows_door_tones",
        "unshared_drone_tones",
        "tones_only_at_door",
        "low_tones_coincide",
        "steady_tones_coincide",
        "lasting_low_tones",
        "lasting_high_drone_tones",
        "low_door_tones_hold_phase",
        "high_drone_tones_hold_phase",
        "direct_bass",
        "direct_treble",
        "direct_door_tones",
        "direct_tones_faint_at_door",
        "direct_follows_drone_tones",
        "direct_follows_door_tones",
        "door_tones",
        "clearest_steady_tones",
        "rival_comb",
        "tones_keep_their_pitch",
        "gain_from_following",
        "late_echoes",
        "strongest_fixed_echoes",
        "ripple",
        "bass_gain",
    ),
)
"""Says whose sound is shared: its outputs stand for `CAUSES`."""
CAUSES = (Reason.VERIFIED, Reason.SECOND_DRONE, Reason.FOREIGN_SOUND)
TIMBRE = Model(
    "rotor_sound",
    (
        "duration",
        "coherence",
        "coherence_of_drone_tones",
        "coherence_follows_door_tones",
        "unshared_drone_tones",
        "low_tones_coincide",
        "high_tones_coincide",
        "lasting_low_tones",
        "lasting_tones",
        "common_tones_hold_phase",
        "direct_treble",
        "direct_door_tones",
        "direct_follows_drone_tones",
        "direct_when_loud",
        "door_is_more_tonal",
        "door_tones",
        "common_tones",
        "clearest_steady_tones",
        "tones_never_pause",
        "lasting_spacing",
        "drone_swell",
        "shared_comb",
        "momentary_comb",
        "shared_onsets",
        "shared_notes",
        "tonal_when_loud",
        "tones_on_a_scale",
        "centre_of_tones",
        "drone_tilt",
    ),
)
"""Gives the log odds that the shared sound is a rotor's, and no speech, music or noise."""

SHARING_THRESHOLD = 1.0
TIMBRE_THRESHOLD = 1.5
_LASTING = 5.5
_TONELESS_THRESHOLD = 3.0
"""Rotors whose tones are buried sound like any noise. So unless the shared tones last, by
`_LASTING` standard deviations of chance, this much is asked of the rest."""
_ALARM = -2.0
"""Above these log odds, a pair that does not pass is not accused of anything."""
_CLEAR_MOTION = 3.0
"""Rotors that cross each other's pitch sound like two drones. Log odds of `motion` above this count
here too, since they show that the door's main tones are all this drone's. No report can fake that
without knowing what the door hears."""


def check_rotors(evidence: Evidence) -> Finding:
    """Score the weaker of the two answers, as log odds above its threshold."""
    models, quantities = evidence.policy.models, evidence.quantities
    genuine, *others = SHARING(models, quantities)
    shared = float(genuine - np.logaddexp.reduce(others))
    of_rotors = float(TIMBRE(models, quantities)[0])
    lasting = quantities["lasting_tones_over_chance"] >= _LASTING
    needed = TIMBRE_THRESHOLD if lasting else _TONELESS_THRESHOLD
    score = min(shared - SHARING_THRESHOLD, of_rotors - needed)
    result = CheckResult.at_least(0, score + max((motion_score(evidence) or 0) - _CLEAR_MOTION, 0))
    if result.passed:
        return Finding(result)
    if shared < _ALARM:
        cause = CAUSES[1 + int(np.argmax(others))]
    else:
        cause = Reason.FOREIGN_SOUND if of_rotors < _ALARM else Reason.UNCLEAR
    return Finding(result, evidence.impairment or cause)
