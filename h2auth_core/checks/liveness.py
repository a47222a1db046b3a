"""The `liveness` check: the rotors' sound must reach the door through air, not a loudspeaker.

The drone holds the sound at its source, so the whole path to the door can be measured. Only what
both sides share takes part, which leaves out a radio on the porch.

A drone that gives a report is in the air, so it must move. Two plain recordings may come from a
test stand. A visit requires the report, so a thief gains nothing by withholding it.
"""

from ..models.classifier import Model
from .evidence import Evidence
from .verdict import CheckResult, Finding, Reason

MOVEMENT = ("speed", "bend", "gain_from_following")
ECHOES = (
    "steady_response",
    "late_echoes",
    "fixed_early_echoes",
    "fixed_late_echoes",
    "fixed_echoes_ahead",
    "strongest_fixed_echoes",
)
COLOUR = ("bass_gain", "fixed_bass", "direct_bass", "ripple", "door_tilt", "centre_of_tones")
TONES = (
    "coherence",
    "coherence_of_door_tones",
    "steady_tones_coincide",
    "tones_only_at_door",
    "lasting_high_drone_tones",
    "direct_tones_faint_at_door",
    "direct_follows_drone_tones",
)
"""A wire treats all rotors and the flow noise alike, and a look-alike adds tones of its own."""
CIRCUMSTANCES = ("duration", "reported")
MODEL = Model("liveness", (*CIRCUMSTANCES, *MOVEMENT, *ECHOES, *COLOUR, *TONES))

THRESHOLD = -0.7
EARLY_THRESHOLD = -0.5
"""While a longer attempt can follow, doubt only costs a few seconds, so more is asked."""
ALARM = -2.0
"""Above this, a drone that does not pass is not accused either."""


def check_liveness(evidence: Evidence) -> Finding:
    """Score the log odds of a live drone."""
    (score,) = MODEL(evidence.policy.models, evidence.quantities)
    needed = THRESHOLD if evidence.policy.final else EARLY_THRESHOLD
    result = CheckResult.at_least(needed, float(score))
    if result.passed:
        return Finding(result)
    doubt = Reason.LOUDSPEAKER if score < ALARM else Reason.UNCLEAR
    return Finding(result, evidence.impairment or doubt)
