"""`h2auth drone`: one visit, as the drone."""

import argparse
import asyncio
import json
import logging
import os
import sys
import time
from pathlib import Path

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
        " Exits with 0 if the parcel was delivered, 1 if not, and 2 for unusable input."
    )
    parser.add_argument("ticket", type=Path, help="a file that holds the drone's ticket")
    parser.add_argument(
        "--broker",
        metavar="URL",
        default=os.environ.get(_BROKER_VARIABLE),
        required=_BROKER_VARIABLE not in os.environ,
        help=f"mqtt[s]://[user:password@]host[:port]; keep a password in ${_BROKER_VARIABLE}",
    )
    parser.add_argument(
        "--simulated",
        metavar="DIR",
        type=Path,
        required=True,
        help="the drone's body: a folder from `h2auth simulate --live`, heard in real time",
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
    body = SimulatedBody(
        Take.load(arguments.simulated),
        started_at=arguments.scene_start or time.time(),
        hand_over_s=arguments.hand_over,
    )

    async def visit() -> DroneResult:
        async with PahoTransport.connect(arguments.broker) as transport:
            return await visit_home(ticket, transport, body, wait_s=arguments.wait, on_state=_tell)

    result = asyncio.run(visit())
    summary = {
        "delivery_id": ticket.delivery_id,
        "outcome": result.ending.outcome,
        "reason": result.ending.reason,
        "ended_by": result.ending.by,
        "released": result.released,
        "attempts": result.attempts,
        "seconds": result.seconds and round(result.seconds, 3),
    }
    print(json.dumps(summary))
    return 0 if result.ending.outcome is VisitOutcome.ACCEPTED else 1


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
