"""Combine the checks into one verdict. Nothing is accepted by default."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..audio.recording import Recording
from . import quality
from .alignment import Aligned
from .beacon import BeaconHeard, check_beacon
from .copies import is_copy
from .flashes import is_crackle, without_flashes
from .level import check_level, why_loud
from .liveness import check_liveness, liveness_features
from .match import MISMATCH, Search, check_match, search
from .motion import check_motion, motion_features
from .policy import DEFAULT_POLICY, Policy
from .report import Report
from .rotors import check_rotors, rotor_features
from .sound import Sound
from .verdict import CheckResult, Outcome, Reason, Verdict

MIN_DURATION_S = 1.0
MAX_JUDGED_S = 8.0
"""Of longer recordings the middle is judged. More sound adds time, but no certainty."""

CHECKS = ("match", "rotors", "liveness", "level", "motion", "beacon")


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
    checks = dict.fromkeys(CHECKS, CheckResult(None)) | {"level": check_level(report)}
    shorter_s = min(drone.duration_s, verifier.duration_s)
    if shorter_s < MIN_DURATION_S:
        return Examination(_verdict(Reason.TOO_SHORT, checks, policy))
    trim_s = max(shorter_s - MAX_JUDGED_S, 0) / 2
    sounds = [
        Sound.of(side.cut(trim_s, side.duration_s - 2 * trim_s)) for side in (drone, verifier)
    ]
    if fault := quality.missing_sound(sounds):
        return Examination(_verdict(fault, checks, policy))

    found, pair, checks["match"] = _match(sounds[0], sounds[1], policy)
    faint = (checks["match"].score or 0) > MISMATCH
    doubts = {"match": Reason.UNCLEAR if faint else Reason.NO_MATCH}
    if checks["match"].passed and is_copy(pair):
        checks["match"] = CheckResult(False, checks["match"].score)
        return Examination(_verdict(Reason.SAME_RECORDING, checks, policy), found, pair)
    if checks["match"].passed and is_crackle(pair.drone) and is_crackle(pair.verifier):
        checks["match"] = CheckResult(False, checks["match"].score)
        doubts["match"] = Reason.POOR_AUDIO
    if checks["match"].passed:
        if report and report.rotor_speeds:
            features = motion_features(pair, report.rotor_speeds, skipped_s=trim_s)
            checks["motion"] = check_motion(features, policy.models)
        checks["rotors"], doubts["rotors"] = check_rotors(
            rotor_features(pair, found), policy.models, checks["motion"]
        )
        checks["liveness"], doubts["liveness"] = check_liveness(
            liveness_features(pair, reported=report is not None), policy.models, final=policy.final
        )
        if report and policy.beacon_range_m and checks["rotors"].passed:
            checks["beacon"], doubts["beacon"] = check_beacon(
                pair, report.beacon, verifier_beacon, policy.beacon_range_m
            )
    reason = _reason(checks, doubts, sounds, policy)
    return Examination(_verdict(reason, checks, policy), found, pair)


def _match(drone: Sound, verifier: Sound, policy: Policy) -> tuple[Search, Aligned, CheckResult]:
    """Search for the lag, and make sure that a match does not rest on a few moments alone."""
    found = search(drone, verifier, policy.slack_s)
    pair = Aligned.at(drone, verifier, found.lag_s)
    result = check_match(found, policy.models)
    if result.passed and (muted := without_flashes(drone, pair)):
        again = search(muted, verifier, policy.slack_s)
        if not (lasting := check_match(again, policy.models)).passed:
            return again, pair, lasting
    return found, pair, result


def _reason(
    checks: Mapping[str, CheckResult],
    doubts: Mapping[str, Reason],
    sounds: Sequence[Sound],
    policy: Policy,
) -> Reason:
    """Name the first obstacle. `doubts` holds what each check would say if it is no pass.

    Bad audio accounts for a failed check before an attacker does.
    """
    failed = {name for name, check in checks.items() if check.passed is False}
    if "level" in failed:
        return Reason.WIND if quality.is_windy(sounds[0]) else why_loud(checks["level"])
    if "beacon" in failed:
        return doubts["beacon"]
    if failed:
        first = next(name for name in ("match", "rotors", "motion", "liveness") if name in failed)
        return quality.impairment(sounds) or doubts.get(first, Reason.WRONG_MOTION)
    missing = {name for name in policy.required if name not in checks or not checks[name].passed}
    if missing == {"beacon"} and "beacon" in doubts:
        return doubts["beacon"]
    if missing:
        return Reason.NO_REPORT if missing <= {"level", "motion"} else Reason.NOT_ASSESSED
    return Reason.VERIFIED


def _verdict(reason: Reason, checks: Mapping[str, CheckResult], policy: Policy) -> Verdict:
    refused = Outcome.REJECTED if policy.final else Outcome.RETRY
    outcome = {
        Reason.VERIFIED: Outcome.ACCEPTED,
        Reason.TOO_LOUD: Outcome.REJECTED,
        Reason.SAME_RECORDING: Outcome.REJECTED,
        Reason.NO_MATCH: refused,
        Reason.LOUDSPEAKER: refused,
        Reason.TOO_FAR: refused,
        Reason.SECOND_BEACON: refused,
    }.get(reason, Outcome.RETRY)
    return Verdict(outcome, reason, checks["match"].score or 0.0, checks)
