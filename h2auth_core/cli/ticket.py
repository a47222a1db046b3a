"""`h2auth ticket`: make a delivery's two tickets, or look into one."""

import argparse
import json
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from ..errors import H2AuthError
from ..protocol.broker import Broker
from ..protocol.roles import Role
from ..protocol.ticket import USUAL_WINDOW, Ticket, mint_tickets, read_ticket_file
from .ca import vouch
from .options import add_broker, read_file, write_secret


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the two verbs."""
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    show = verbs.add_parser("show", help="print what a ticket says, without its secrets")
    show.add_argument("file", type=Path)
    new = verbs.add_parser("new", help="write home.txt and drone.txt")
    new.add_argument("folder", type=Path)
    new.add_argument(
        "--home", required=True, metavar="NAME", help="the home's user name at the broker"
    )
    time_help = "ISO 8601, in this machine's zone unless it names one"
    new.add_argument("--start", metavar="TIME", help=f"{time_help} (default: now)")
    new.add_argument("--end", metavar="TIME", help="likewise (default: four hours after the start)")
    for role in Role:
        add_broker(new, f"--{role}-broker", f"mqtts:// or wss://, with the {role}'s login")
    new.add_argument(
        "--broker-ca", metavar="PEM", type=Path, help="if the broker's CA is a private one"
    )
    new.add_argument(
        "--ca", metavar="FOLDER", type=Path, help="trust this CA's drones, in place of a key"
    )
    new.add_argument("--rotor-telemetry", action="store_true", help="require the motion check")
    new.add_argument(
        "--beacon-range", metavar="METRES", type=float, help="require the beacon check"
    )
    new.add_argument("--rehearsal", action="store_true", help="end each visit at the verdicts")


def run(arguments: argparse.Namespace) -> int:
    """Do as the verb says, and print the ticket as JSON."""
    ticket = read_ticket_file(arguments.file) if arguments.verb == "show" else _new(arguments)
    shown = {
        "role": ticket.role,
        "delivery_id": ticket.delivery_id,
        "start": datetime.fromtimestamp(ticket.start, UTC).isoformat(),
        "end": datetime.fromtimestamp(ticket.end, UTC).isoformat(),
        "topic": ticket.topic,
        "broker": ticket.broker and str(ticket.broker),
        "credential": "certificate" if ticket.carrier or ticket.needs_certificate else "key",
        "rotor_telemetry": ticket.rotor_telemetry,
        "beacon_range_m": ticket.beacon_range_m,
        "rehearsal": ticket.rehearsal,
    }
    print(json.dumps(shown, indent=2))
    return 0


def _new(arguments: argparse.Namespace) -> Ticket:
    start = _moment(arguments.start) if arguments.start else datetime.now(UTC)
    end = _moment(arguments.end) if arguments.end else start + USUAL_WINDOW
    if end <= datetime.now(UTC):
        raise H2AuthError("the delivery's window is already over")
    broker_ca = _der(arguments.broker_ca) if arguments.broker_ca else None
    urls = {Role.HOME: arguments.home_broker, Role.DRONE: arguments.drone_broker}
    tickets = mint_tickets(
        start,
        end,
        home=arguments.home,
        rotor_telemetry=arguments.rotor_telemetry,
        rehearsal=arguments.rehearsal,
        beacon_range_m=arguments.beacon_range,
        carrier=vouch(arguments.ca, end) if arguments.ca else None,
        brokers={role: Broker(url, broker_ca) for role, url in urls.items() if url},
    )
    paths = {role: arguments.folder / f"{role}.txt" for role in Role}
    if any(path.exists() for path in paths.values()):
        raise H2AuthError(f"{arguments.folder} holds tickets already: name a new folder")
    for role, path in paths.items():
        write_secret(path, f"{tickets[role].to_text()}\n".encode())
    return tickets[Role.DRONE]


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip()).astimezone(UTC)
    except (ValueError, OverflowError):
        raise H2AuthError(f"{text!r} is no ISO 8601 time, such as 2027-03-01T18:00") from None


def _der(path: Path) -> bytes:
    try:
        return x509.load_pem_x509_certificate(read_file(path)).public_bytes(Encoding.DER)
    except ValueError:
        raise H2AuthError(f"{path} is no PEM certificate") from None
