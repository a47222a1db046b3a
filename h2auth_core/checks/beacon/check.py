"""The `beacon` check, as the judge asks it."""

from ..evidence import Evidence
from ..verdict import NOT_ASSESSED, Finding
from .distance import within_range


def check_beacon(evidence: Evidence) -> Finding:
    """Bound the distance, if the policy sets a range and the drone has reported."""
    report, range_m = evidence.report, evidence.policy.beacon_range_m
    if not (report and range_m):
        return NOT_ASSESSED
    return within_range(evidence.pair, report.beacon, evidence.verifier_beacon, range_m)
