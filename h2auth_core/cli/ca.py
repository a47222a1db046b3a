"""`h2auth ca`: a carrier's certificate authority, kept in one folder."""

import argparse
import asyncio
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from ..errors import H2AuthError, TransportError
from ..protocol.broker import Broker
from ..protocol.credentials import Carrier, Identity
from ..protocol.ticket import Ticket, read_ticket_file
from .options import add_broker, read_file, write_secret

_CA_FILE, _ISSUED, _REVOKED = "ca.pem", "issued", "revoked"
_CA_LIFE = timedelta(days=3650)
_ECHO_S = 10.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the three verbs."""
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    new = verbs.add_parser("new", help="make a CA")
    issue = verbs.add_parser("issue", help="make a drone's certificate and key")
    revoke = verbs.add_parser("revoke", help="revoke every certificate of a drone")
    for verb in (new, issue, revoke):
        verb.add_argument("folder", type=Path, help="where the CA is kept")
        verb.add_argument("name", help="the carrier's name" if verb is new else "the drone's name")
    issue.add_argument("output", type=Path, help="the file for `h2auth drone --certificate`")
    issue.add_argument("--days", type=int, default=90, help="its life (default: %(default)s)")
    issue.add_argument(
        "--airframe", metavar="NUMBER", help="from `h2auth airframe`: warn on any other airframe"
    )
    revoke.add_argument(
        "--tell",
        metavar="TICKET",
        type=Path,
        nargs="+",
        default=[],
        help="tickets that are already out, whose homes are to learn of it through the broker",
    )
    add_broker(revoke, "--broker", "a login that may write the revocation topics")


def run(arguments: argparse.Namespace) -> int:
    """Do as the verb says."""
    folder, name, now = arguments.folder, arguments.name, datetime.now(UTC)
    if not re.fullmatch(r"\w[\w -]{0,63}", name, re.ASCII):
        raise H2AuthError("a name has 1 to 64 letters, digits, spaces, hyphens or underscores")
    if arguments.verb == "new":
        write_secret(
            folder / _CA_FILE, Identity.issue(name, now, now + _CA_LIFE, is_ca=True).to_pem()
        )
        print(f"The CA is in {folder}. Keep that folder secret, and back it up.")
    elif arguments.verb == "issue":
        if not 1 <= arguments.days <= _CA_LIFE.days:
            raise H2AuthError(f"a certificate lasts 1 to {_CA_LIFE.days} days")
        drone = Identity.issue(
            name,
            now,
            now + timedelta(arguments.days),
            issuer=_authority(folder),
            airframe=None if arguments.airframe is None else _checked(arguments.airframe),
        )
        write_secret(arguments.output, drone.to_pem())
        record = folder / _ISSUED / f"{name}.{drone.certificate.serial_number:x}.pem"
        write_secret(record, drone.certificate.public_bytes(Encoding.PEM))
        print(
            f"{arguments.output} is valid until {drone.certificate.not_valid_after_utc:%Y-%m-%d}."
        )
    else:
        _revoke(folder, name, [read_ticket_file(path) for path in arguments.tell], arguments.broker)
    return 0


def vouch(folder: Path, until: datetime) -> Carrier:
    """Return what a home needs to know of this carrier's drones, for a window that ends then."""
    authority = _authority(folder)
    try:
        revoked = [
            x509.load_pem_x509_certificate(read_file(each))
            for each in folder.glob(f"{_REVOKED}/*.pem")
        ]
    except ValueError:
        raise H2AuthError(f"a file in {folder / _REVOKED} is no certificate") from None
    return authority.vouch(revoked, until)


def _checked(number: str) -> str:
    from ..witnesses.airframe import Number

    return str(Number.parse(number))


def _authority(folder: Path) -> Identity:
    return Identity.from_pem(read_file(folder / _CA_FILE))


def _revoke(folder: Path, name: str, tickets: list[Ticket], url: str | None) -> None:
    if tickets and not url:
        raise H2AuthError("--tell needs --broker")
    issued = list(folder.glob(f"{_ISSUED}/{name}.*.pem"))
    if not issued:
        raise H2AuthError(f"the CA in {folder} has issued nothing to {name}")
    for path in issued:
        if not (folder / _REVOKED / path.name).exists():
            write_secret(folder / _REVOKED / path.name, read_file(path))
    print(f"{name} is revoked in every ticket that is made from now on.")
    for ticket in tickets:
        assert url
        revoked = vouch(folder, datetime.fromtimestamp(ticket.end, UTC)).revoked
        broker = Broker(url, ticket.broker.ca if ticket.broker else None)
        asyncio.run(_leave(broker, ticket.revocation_topic, revoked))
        print(f"The broker holds the news for delivery {ticket.delivery_id}.")


async def _leave(broker: Broker, topic: str, payload: bytes) -> None:
    """Retain a payload and see it come back, since a broker drops a forbidden one in silence."""
    from ..visit.paho_transport import PahoTransport

    async with PahoTransport.connect(broker) as transport:
        echo = asyncio.Event()
        await transport.subscribe(topic, lambda _: echo.set())
        transport.retain(topic, payload)
        with suppress(TimeoutError):
            await asyncio.wait_for(echo.wait(), _ECHO_S)
            return
    raise TransportError(f"this login may not both write and read {topic}")
