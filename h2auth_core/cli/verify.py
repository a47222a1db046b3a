"""`h2auth verify`: judge two audio files."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from ..audio.recording import Recording
from ..checks.judge import MIN_DURATION_S, examine
from ..checks.policy import DEFAULT_POLICY, Policy
from ..checks.report import Report
from ..checks.verdict import Verdict
from ..errors import H2AuthError, UnusableAudioError
from .options import add_models

NOT_ACCEPTED = 1


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the command line."""
    parser.epilog = "Exit status: 0 accepted, 1 not accepted, 2 unusable input."
    parser.add_argument("drone", metavar="DRONE", type=Path, help="what the drone recorded")
    parser.add_argument("verifier", metavar="VERIFIER", type=Path, help="what the door recorded")
    parser.add_argument(
        "--report", metavar="JSON", type=Path, help="the drone's sound level and rotor speeds"
    )
    parser.add_argument(
        "--slack",
        metavar="S",
        type=float,
        default=DEFAULT_POLICY.slack_s,
        help="seconds by which the shorter file may start early or end late (default: %(default)s)",
    )
    add_models(parser)
    parser.add_argument("--plot", metavar="PNG", type=Path, help="draw why the pair matched or not")
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")


def run(arguments: Namespace) -> int:
    """Print the verdict."""
    examination = examine(
        _load(arguments.drone),
        _load(arguments.verifier),
        report=Report.load(arguments.report) if arguments.report else None,
        policy=Policy(slack_s=arguments.slack, models=arguments.models),
    )
    if arguments.plot:
        from ..picture import draw

        try:
            draw(examination).save(arguments.plot, "PNG")
        except OSError as error:
            raise H2AuthError(f"cannot write to {arguments.plot}: {error.strerror}") from error
    verdict = examination.verdict
    lag_s = (
        examination.search.lag_s if examination.search and verdict.checks["match"].passed else None
    )
    if arguments.json:
        print(json.dumps({"accepted": verdict.accepted, **asdict(verdict), "lag_s": lag_s}))
    else:
        print(_describe(verdict))
    return 0 if verdict.accepted else NOT_ACCEPTED


def _load(path: Path) -> Recording:
    recording = Recording.from_file(path)
    if recording.duration_s < MIN_DURATION_S:
        raise UnusableAudioError(f"{path}: the sound is shorter than {MIN_DURATION_S:g} s")
    return recording


def _describe(verdict: Verdict) -> str:
    lines = [f"{verdict.outcome} ({verdict.reason}): {verdict.reason.advice}"]
    for name, check in verdict.checks.items():
        state = {True: "passed", False: "failed", None: "not assessed"}[check.passed]
        score = "" if check.score is None else f"{check.score:8.2f}"
        lines.append(f"  {name:9}{state:13}{score}".rstrip())
    return "\n".join(lines)
