"""The `motion` check: the tones at the door must follow the rotor speeds that the drone reports.

The drone nudges itself at random, which a look-alike at the door cannot foresee.
"""

from ..models.classifier import Model
from .evidence import Evidence
from .verdict import CheckResult, Finding, Reason

_OF_A_SIDE = ("lead_over_decoys", "lead", "lead_over_rivals", "strongest_is_reported", "harmonics")
MODEL = Model(
    "motion",
    (
        *(f"{side}_{name}" for side in ("door", "drone") for name in _OF_A_SIDE),
        "pitches_coincide",
        "reported_share",
        "blade_pass",
        "nudge",
    ),
)
THRESHOLD = 0.0
MIN_DECOY_LEAD = 1.5
"""Whatever the model says, the report must beat its decoys by this many standard deviations."""


def check_motion(evidence: Evidence) -> Finding:
    """Score the log odds that the reported rotors are the ones that the door hears most."""
    if (score := motion_score(evidence)) is None:
        return Finding(CheckResult(None), Reason.NO_REPORT)
    result = CheckResult.at_least(THRESHOLD, score)
    if result.passed:
        return Finding(result)
    return Finding(result, evidence.impairment or Reason.WRONG_MOTION)


def motion_score(evidence: Evidence) -> float | None:
    """Return those log odds, or None if no readings trace a nudge."""
    if (quantities := evidence.following) is None:
        return None
    score = float(MODEL(evidence.policy.models, quantities)[0])
    if quantities["door_lead_over_decoys"] < MIN_DECOY_LEAD:
        return min(score, THRESHOLD - 1)
    return score
