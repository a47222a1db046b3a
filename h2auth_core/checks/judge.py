"""Combine the checks into one verdict. Nothing is accepted by default."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..audio.recording import Recording
from .alignment import Aligned
from .beacon import BeaconHeard
from .beacon.check import check_beacon
from .evidence import Evidence
from .level import check_level
from .liveness import check_liveness
from .match import check_match
from .motion import check_motion
from .policy import DEFAULT_POLICY, Policy
from .quality import missing_sound
from .report import Report
from .rotors import check_rotors
from .search import Search
from .sound import Sound
from .verdict import NOT_ASSESSED, Finding, Reason, Verdict

MIN_DURATION_S = 1.0
MAX_JUDGED_S = 8.0
"""Of longer recordings the middle is judged. More sound adds time, but no certainty."""


@dataclass(frozen=True)
class Check:
    """One row of the judge's table."""

    run: Callable[[Evidence], Finding]
    after: str | None = None
    """An earlier check, without whose pass this one has nothing to look at."""


CHECKS = {
    "level": Check(check_level),
    "match": Check(check_match),
    "rotors": Check(check_rotors, after="match"),
    "beacon": Check(check_beacon, after="rotors"),
    "motion": Check(check_motion, after="match"),
    "liveness": Check(check_liveness, after="match"),
}
"""The first to fail gives the verdict its reason."""


@dataclass(frozen=True, eq=False)
class Examination:
    """A verdict and what it rests on. The evidence is missing if the audio was unusable."""

    verdict: Verdict
    search: Search | None = None
    pair: Aligned | None = None


def judge(
    drone: Recording,
    verifier: Recording,
    *,
    report: Report | None = None,
    policy: Policy = DEFAULT_POLICY,
    verifier_beacon: BeaconHeard | None = None,
) -> Verdict:
    """Decide whether the verifier heard this drone's rotors while the drone recorded them.

    Either recording may be the longer one, and their rates and levels may differ.
    """
    return examine(
        drone, verifier, report=report, policy=policy, verifier_beacon=verifier_beacon
    ).verdict


def examine(
    drone: Recording,
    verifier: Recording,
    *,
    report: Report | None = None,
    policy: Policy = DEFAULT_POLICY,
    verifier_beacon: BeaconHeard | None = None,
) -> Examination:
    """Do as `judge` does, and keep the evidence."""
    findings = dict.fromkeys(CHECKS, NOT_ASSESSED)
    evidence = gather(drone, verifier, report, policy, verifier_beacon)
    if isinstance(evidence, Reason):
        return Examination(_verdict(evidence, findings, policy))
    for name, check in CHECKS.items():
        if check.after is None or findings[check.after].result.passed:
            findings[name] = check.run(evidence)
    verdict = _verdict(_first_obstacle(findings, policy), findings, policy)
    return Examination(verdict, evidence.search, evidence.pair)


def gather(
    drone: Recording,
    verifier: Recording,
    report: Report | None = None,
    policy: Policy = DEFAULT_POLICY,
    verifier_beacon: BeaconHeard | None = None,
) -> Evidence | Reason:
    """Return what the checks look at, or why these recordings cannot be judged at all."""
    shorter_s = min(drone.duration_s, verifier.duration_s)
    if shorter_s < MIN_DURATION_S:
        return Reason.TOO_SHORT
    trim_s = max(shorter_s - MAX_JUDGED_S, 0) / 2
    own, heard = (
        Sound.of(side.cut(trim_s, side.duration_s - 2 * trim_s)) for side in (drone, verifier)
    )
    fault = missing_sound([own, heard])
    return fault or Evidence(own, heard, policy, report, verifier_beacon, trim_s)


def _first_obstacle(findings: Mapping[str, Finding], policy: Policy) -> Reason:
    failed = [name for name, finding in findings.items() if finding.result.passed is False]
    passed = {name for name, finding in findings.items() if finding.result.passed}
    missing = [name for name in (*findings, *policy.required) if name in policy.required - passed]
    for name in failed or missing:
        return findings.get(name, NOT_ASSESSED).reason
    return Reason.VERIFIED


def _verdict(reason: Reason, findings: Mapping[str, Finding], policy: Policy) -> Verdict:
    checks = {name: finding.result for name, finding in findings.items()}
    outcome = reason.outcome(final=policy.final)
    return Verdict(outcome, reason, checks["match"].score or 0.0, checks)
