"""`h2auth drone`: one visit, as the drone."""

import argparse
import asyncio
import json
import logging
import os
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path

from ..audio.microphone import StreamMicrophone
from ..audio.source import Source
from ..drone.listening_body import ListeningBody
from ..drone.simulated_body import SimulatedBody
from ..errors import TicketError
from ..protocol.endings import VisitOutcome
from ..protocol.machine import State
from ..protocol.roles import Role
from ..protocol.ticket import MAX_TICKET_CHARS, Ticket
from ..simulator import Take
from ..visit.drone import DEFAULT_WAIT_S, DroneResult, visit_home
from ..visit.paho_transport import PahoTransport

_BROKER_VARIABLE = "H2AUTH_BROKER"
_REHEARSED = {"match": "Sound match", "liveness": "Loudspeaker check"}
_PROGRESS = {
    State.PREPARING: "waiting for the home to listen",
    State.RECORDING: "recording",
    State.DRONE_JUDGING: "the home accepts",
    State.OPENING: "the drone accepts; waiting for the box",
    State.LEASED: "the box is open; releasing the parcel",
    State.RELEASED: "clearing the line",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = (
        "Prints its progress on standard error, and the result as one line of JSON."
        " Exits with 0 if the parcel was delivered or the rehearsal passed, 1 if not,"
        " and 2 for unusable input."
    )
    parser.add_argument("ticket", type=Path, help="a file that holds the drone's ticket")
    parser.add_argument(
        "--broker",
        metavar="URL",
        default=os.environ.get(_BROKER_VARIABLE),
        required=_BROKER_VARIABLE not in os.environ,
        help=f"mqtt[s]://[user:password@]host[:port]; keep a password in ${_BROKER_VARIABLE}",
    )
    body = parser.add_mutually_exclusive_group(required=True)
    body.add_argument(
        "--microphone",
        metavar="SOURCE",
        help="for a rehearsal ticket: an ALSA device, such as default, or a stream's URL",
    )
    body.add_argument(
        "--simulated",
        metavar="DIR",
        type=Path,
        help="a simulated drone: a folder from `h2auth simulate --live`, heard in real time",
    )
    parser.add_argument(
        "--hover-level",
        metavar="DBFS",
        type=float,
        help="the microphone's level in a hover, as a rehearsal prints it (default: not checked)",
    )
    parser.add_argument(
        "--scene-start",
        metavar="UNIX_TIME",
        type=float,
        help="when the doorbell hears the scene's first sample (default: now)",
    )
    parser.add_argument(
        "--wait",
        metavar="SECONDS",
        type=float,
        default=DEFAULT_WAIT_S,
        help="how long the home may take to get ready (default: %(default).0f)",
    )
    parser.add_argument(
        "--hand-over",
        metavar="SECONDS",
        type=float,
        default=2.0,
        help="how long it takes to release the parcel and clear the line (default: %(default).0f)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Make the visit and print its result."""
    logging.basicConfig(format="h2auth: %(message)s")
    ticket = _read_ticket(arguments.ticket)
    result, level_db = asyncio.run(_visit(ticket, arguments))
    summary: dict[str, object] = {
        "delivery_id": ticket.delivery_id,
        "outcome": result.ending.outcome,
        "reason": result.ending.reason,
        "decided_by": result.ending.by,
        "released": result.released,
        "attempts": result.attempts,
        "seconds": result.seconds and round(result.seconds, 3),
    }
    if ticket.rehearsal:
        print(f"Messaging: {'works' if result.answered else 'no answer'}", file=sys.stderr)
        for name, label in _REHEARSED.items():
            print(f"{label}: {_finding(result.home_margins.get(name))}", file=sys.stderr)
        if level_db is not None:
            print(f"Level at the drone: {level_db:.1f} dBFS", file=sys.stderr)
        margins = {name: round(margin, 2) for name, margin in result.home_margins.items()}
        summary |= {"messaging": result.answered, "margins": margins}
    print(json.dumps(summary))
    return 0 if result.ending.outcome in {VisitOutcome.ACCEPTED, VisitOutcome.REHEARSED} else 1


async def _visit(ticket: Ticket, arguments: argparse.Namespace) -> tuple[DroneResult, float | None]:
    """Return the result, and the level that a real microphone heard."""
    async with AsyncExitStack() as parts:
        body: SimulatedBody | ListeningBody
        if arguments.simulated:
            body = SimulatedBody(
                Take.load(arguments.simulated),
                started_at=arguments.scene_start or time.time(),
                hand_over_s=arguments.hand_over,
            )
        elif ticket.rehearsal:
            microphone = await _open_microphone(arguments.microphone, parts)
            body = ListeningBody(microphone, hover_level_db=arguments.hover_level)
        else:
            raise TicketError("a microphone alone cannot release a parcel: use a rehearsal ticket")
        transport = await parts.enter_async_context(PahoTransport.connect(arguments.broker))
        result = await visit_home(ticket, transport, body, wait_s=arguments.wait, on_state=_tell)
    return result, body.level_db if isinstance(body, ListeningBody) else None


async def _open_microphone(name: str, parts: AsyncExitStack) -> StreamMicrophone:
    async def locate() -> Source:
        return Source.stream(name) if "://" in name else Source.alsa(name)

    microphone = StreamMicrophone(locate)
    parts.push_async_callback(microphone.stopped)
    parts.callback(microphone.stop)
    await microphone.open()
    return microphone


def _finding(margin: float | None) -> str:
    if margin is None:
        return "not assessed"
    return f"passed with {margin:.1f} to spare" if margin >= 0 else f"failed by {-margin:.1f}"


def _read_ticket(path: Path) -> Ticket:
    try:
        # A ticket is ASCII and skips what is no letter or digit, so UTF-16 and BOMs read the same.
        with path.open(encoding="latin-1") as file:
            return Ticket.from_text(file.read(MAX_TICKET_CHARS + 1), Role.DRONE)
    except OSError as error:
        # The name is not repeated, since it may be the ticket itself, pasted in place of a file.
        raise TicketError(f"cannot read the ticket's file: {error.strerror}") from None


def _tell(state: State) -> None:
    if state in _PROGRESS:
        print(_PROGRESS[state], file=sys.stderr)
