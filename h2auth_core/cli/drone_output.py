"""What `h2auth drone` says: lines for a person on standard error, and JSON on standard output."""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict

from ..drone.agent import Visit
from ..drone.preflight import Finding
from ..protocol.endings import VisitOutcome
from ..protocol.machine import State
from ..protocol.ticket import Ticket

_PROGRESS = {
    State.PREPARING: "waiting for the home to listen",
    State.RECORDING: "recording",
    State.DRONE_JUDGING: "the home accepts",
    State.OPENING: "the drone accepts; waiting for the box",
    State.LEASED: "the box is open; releasing the parcel",
    State.RELEASED: "clearing the line",
}


def say(line: str) -> None:
    """Tell the operator. A terminal that has gone away must not end a hand-over."""
    with suppress(OSError):
        print(line, file=sys.stderr)


def tell_progress(state: State) -> None:
    """Say what a visit is doing."""
    if state in _PROGRESS:
        say(_PROGRESS[state])


def tell_visit(ticket: Ticket, visit: Visit, *, calibrated: bool) -> bool:
    """Print a visit's result, and tell whether all went well."""
    result = visit.result
    checks = result.verdict.checks if result.verdict else {}
    scores = {name: _rounded(check.score, 2) for name, check in checks.items()}
    summary: dict[str, object] = {
        "delivery_id": ticket.delivery_id,
        "outcome": result.ending.outcome,
        "reason": result.ending.reason,
        "decided_by": result.ending.by,
        "released": result.released,
        "attempts": result.attempts,
        "seconds": _rounded(result.seconds, 3),
        "distance_m": scores.pop("beacon", None),
        "scores": scores,
        "resumed": visit.resumed,
        "ground_track": visit.ground_track and visit.ground_track.testimony,
        "airframe": visit.airframe,
    }
    if visit.ground_track:
        say(f"Ground track: {visit.ground_track}")
    if ticket.rehearsal:
        _tell_rehearsal(ticket, visit, calibrated)
        margins = {name: round(margin, 2) for name, margin in result.home_margins.items()}
        if not calibrated:
            # The level was compared with itself.
            scores["level"] = None
            margins.pop("level", None)
        summary |= {"messaging": result.answered, "margins": margins}
    print(json.dumps(summary), flush=True)
    passed = result.ending.outcome in {VisitOutcome.ACCEPTED, VisitOutcome.REHEARSED}
    return passed and visit.resumed is not False


def tell_check(ticket: Ticket, findings: Mapping[str, Finding]) -> bool:
    """Print the findings for a ticket, and tell whether the drone may take off."""
    for part, finding in findings.items():
        label = part.replace("_", " ").capitalize()
        say(f"{label}: {'' if finding.ok else 'NOT READY: '}{finding.detail}")
    ready = all(finding.ok for finding in findings.values())
    parts = {part: asdict(finding) for part, finding in findings.items()}
    print(json.dumps({"delivery_id": ticket.delivery_id, "ready": ready} | parts), flush=True)
    return ready


def _tell_rehearsal(ticket: Ticket, visit: Visit, calibrated: bool) -> None:
    margins = visit.result.home_margins
    say(f"Messaging: {'works' if visit.result.answered else 'no answer'}")
    say(f"Sound match: {_finding(margins.get('match'))}")
    say(f"Loudspeaker check: {_finding(margins.get('liveness'))}")
    if ticket.rotor_telemetry:
        say(f"Rotor speeds: {_finding(margins.get('motion'))}")
    if visit.level_db is not None:
        say(f"Level at the drone: {visit.level_db:.1f} dBFS")
        say(f"Level check: {_finding(margins.get('level')) if calibrated else 'not calibrated'}")


def _finding(margin: float | None) -> str:
    if margin is None:
        return "not assessed"
    return f"passed with {margin:.1f} to spare" if margin >= 0 else f"failed by {-margin:.1f}"


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
