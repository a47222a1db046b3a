"""Combine the checks into one verdict. Nothing is accepted by default."""

from dataclasses import dataclass

from ..audio.recording import Recording
from . import quality
from .alignment import Aligned
from .copies import is_copy
from .level import check_level
from .match import MISMATCH, Search, check_match, search
from .policy import DEFAULT_POLICY, Policy
from .report import Report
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
) -> Verdict:
    """Decide whether the verifier heard this drone's rotors while the drone recorded them.

    Either recording may be the longer one, and their rates and levels may differ.
    """
    return examine(drone, verifier, report=report, policy=policy).verdict


def examine(
    drone: Recording,
    verifier: Recording,
    *,
    report: Report | None = None,
    policy: Policy = DEFAULT_POLICY,
) -> Examination:
    """Do as `judge` does, and keep the evidence."""
    checks = dict.fromkeys(CHECKS, CheckResult(None)) | {"level": check_level(report)}
    shorter_s = min(drone.duration_s, verifier.duration_s)
    if shorter_s < MIN_DURATION_S:
        return Examination(Verdict(Outcome.RETRY, Reason.TOO_SHORT, 0.0, checks))
    trim_s = max(shorter_s - MAX_JUDGED_S, 0) / 2
    sounds = [
        Sound.of(side.cut(trim_s, side.duration_s - 2 * trim_s)) for side in (drone, verifier)
    ]
    if (gap_share := max(map(quality.gap_share, sounds))) > quality.MAX_GAP_SHARE:
        reason = Reason.SILENCE if gap_share > quality.SILENT_GAP_SHARE else Reason.POOR_AUDIO
        return Examination(Verdict(Outcome.RETRY, reason, 0.0, checks))

    found = search(sounds[0], sounds[1], policy.slack_s)
    pair = Aligned.at(sounds[0], sounds[1], found.lag_s)
    checks["match"] = match = check_match(found)
    assert match.score is not None
    if match.passed and is_copy(pair):
        return Examination(
            Verdict(Outcome.REJECTED, Reason.SAME_RECORDING, match.score, checks), found, pair
        )
    if checks["level"].passed is False:
        outcome, reason = Outcome.REJECTED, Reason.TOO_LOUD
    elif match.passed:
        outcome, reason = Outcome.ACCEPTED, Reason.VERIFIED
        if report is None and "level" in policy.required:
            outcome, reason = Outcome.RETRY, Reason.NO_REPORT
    elif any(map(quality.is_windy, sounds)):
        outcome, reason = Outcome.RETRY, Reason.WIND
    elif any(map(quality.is_poor, sounds)):
        outcome, reason = Outcome.RETRY, Reason.POOR_AUDIO
    elif match.score > MISMATCH:
        outcome, reason = Outcome.RETRY, Reason.UNCLEAR
    else:
        outcome, reason = Outcome.REJECTED if policy.final else Outcome.RETRY, Reason.NO_MATCH
    return Examination(Verdict(outcome, reason, match.score, checks), found, pair)
