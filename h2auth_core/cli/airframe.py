"""`h2auth airframe`: read an airframe's number, or compare an airframe with its enrolment."""

import asyncio
import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..checks.report import Testimony
from ..errors import H2AuthError
from ..witnesses.airframe import Number, bias_of
from ..witnesses.airframe.identification import Identification
from ..witnesses.earth import Array
from .options import add_mavlink, read_file


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = (
        "Prints the number for `h2auth ca issue --airframe`. Exits with 1 if the airframe is not"
        " the enrolled one, and 2 for unusable input."
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "log", metavar="LOG", type=Path, nargs="?", help="a ULog of PX4 with some seconds at rest"
    )
    add_mavlink(source)
    enrolment = parser.add_mutually_exclusive_group()
    enrolment.add_argument(
        "--certificate", metavar="FILE", type=Path, help="compare with the number in this"
    )
    enrolment.add_argument("--number", help="compare with this number")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> int:
    """Print the number, and how it compares."""
    enrolled = _enrolled(arguments)
    bias = _from_log(arguments.log) if arguments.log else asyncio.run(_live(arguments.mavlink))
    number = enrolled.read_again(bias) if enrolled else Number.of(bias)
    found = Identification.of(enrolled, bias) if enrolled else None
    if arguments.json:
        shown = {
            "number": str(number),
            "airframe": found and found.testimony,
            "gyroscope_rad_s": bias[:3].round(4).tolist(),
            "accelerometer_m_s2": bias[3:].round(3).tolist(),
        }
        print(json.dumps(shown))
    else:
        print(f"{number}\n{found.detail.capitalize()}." if found else number)
    return 1 if found and found.testimony is Testimony.DISAGREES else 0


def _enrolled(arguments: Namespace) -> Number | None:
    text = arguments.number
    if arguments.certificate:
        from ..protocol.credentials import Identity

        text = Identity.from_pem(read_file(arguments.certificate)).airframe
        if text is None:
            raise H2AuthError(f"{arguments.certificate} was issued with no airframe's number")
    return None if text is None else Number.parse(text)


def _from_log(path: Path) -> Array:
    from ..drone.flight_log import FlightLog

    log = FlightLog.read(path)
    return bias_of(log.readings, log.corrections[0])


async def _live(address: str) -> Array:
    from ..drone.autopilot import Autopilot
    from ..drone.inertial import read_bias

    async with Autopilot.connect(address) as autopilot:
        return await read_bias(autopilot)
