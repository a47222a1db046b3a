"""The options of `h2auth drone`, and the combinations that make no sense."""

import argparse
import math
from pathlib import Path

from ..errors import H2AuthError
from ..protocol.messages import MAX_WAIT_S, MIN_WAIT_S
from ..visit.drone import DEFAULT_WAIT_S
from .options import add_mavlink, between

BROKER_VARIABLE = "H2AUTH_BROKER"
SIMULATED_HAND_OVER_S = 2.0
MAX_CAMERA_DELAY_S = 2.0

_NEEDS = {
    "calibrate": ["microphone"],
    "blades": ["calibrate"],
    "calibration": ["microphone"],
    "mavlink": ["microphone"],
    "gripper": ["mavlink"],
    "winch": ["mavlink"],
    "winch_speed": ["winch"],
    "release_delay": ["gripper", "winch"],
    "nudge": ["mavlink"],
    "tolerance": ["mavlink"],
    "camera": ["mavlink"],
    "camera_view": ["camera"],
    "camera_turn": ["camera"],
    "camera_delay": ["camera"],
    "camera_gimbal": ["camera"],
    "scene_start": ["simulated"],
    "hand_over": ["simulated"],
}
"""An option that would be ignored is refused, since the operator counts on it."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = (
        "Prints its progress on standard error, and one line of JSON for each ticket."
        " Exits with 0 if every delivery, rehearsal or check went well, 1 if not,"
        " and 2 for unusable input."
    )

    def number(group: argparse._ActionsContainer, name: str, metavar: str, text: str) -> None:
        group.add_argument(name, metavar=metavar, type=between(0, math.inf), help=text)

    def flag(group: argparse._ActionsContainer, name: str, text: str) -> None:
        group.add_argument(name, action="store_true", default=None, help=text)

    parser.add_argument(
        "tickets",
        metavar="TICKET",
        nargs="*",
        help="a file that holds the drone's ticket, or - for any number on standard input",
    )
    parser.add_argument(
        "--broker",
        metavar="URL",
        help="mqtt[s]://[user:password@]host[:port] (default: the ticket's, or else"
        f" ${BROKER_VARIABLE}, which keeps a password off the command line)",
    )
    parser.add_argument(
        "--certificate", metavar="FILE", type=Path, help="the drone's certificate and key, as PEM"
    )
    parser.add_argument(
        "--wait",
        metavar="SECONDS",
        type=between(MIN_WAIT_S, MAX_WAIT_S),
        default=DEFAULT_WAIT_S,
        help="how long the home and the drone may take to get ready (default: %(default).0f)",
    )
    job = parser.add_mutually_exclusive_group()
    flag(job, "--check", "before take-off: ask each home and test the drone, with no visit")
    job.add_argument(
        "--calibrate",
        metavar="FILE",
        type=Path,
        help="in a hover, with no ticket: measure the airframe's level, and write it to FILE",
    )

    sound = parser.add_argument_group("sound")
    source = sound.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--microphone", metavar="SOURCE", help="an ALSA device, such as default, or a stream's URL"
    )
    source.add_argument(
        "--simulated",
        metavar="DIR",
        type=Path,
        help="a simulated drone: a folder from `h2auth simulate --live`, heard in real time",
    )
    sound.add_argument(
        "--calibration", metavar="FILE", type=Path, help="from --calibrate; a delivery needs it"
    )
    sound.add_argument("--blades", metavar="N", type=int, help="of each propeller (default: 2)")
    number(sound, "--scene-start", "UNIX_TIME", "when the simulated scene begins (default: now)")
    number(
        sound,
        "--hand-over",
        "SECONDS",
        f"how long the simulated winch takes (default: {SIMULATED_HAND_OVER_S:g})",
    )

    flight = parser.add_argument_group("flight controller")
    add_mavlink(flight)
    flag(flight, "--gripper", "release by opening the gripper; with --winch, at the line's end")
    number(flight, "--winch", "METRES", "release by lowering the parcel this far (ArduPilot)")
    number(flight, "--winch-speed", "M/S", "the least that the winch manages, to size the lease")
    number(flight, "--release-delay", "SECONDS", "how long the parcel takes to come free and land")
    number(flight, "--tolerance", "METRES", "how near its hold the drone must stand")
    flag(flight, "--nudge", "allow hops of a few centimetres, in Guided or Offboard mode")

    camera = parser.add_argument_group("ground track")
    camera.add_argument(
        "--camera",
        metavar="SOURCE",
        help="/dev/videoN or a stream's URL, looking down: keep the parcel if it belies GPS",
    )
    number(camera, "--camera-view", "DEGREES", "its angle of view across the picture's width")
    camera.add_argument(
        "--camera-turn",
        metavar="DEGREES",
        type=between(-360, 360),
        help="where the picture's top points, clockwise from the nose (default: 0)",
    )
    camera.add_argument(
        "--camera-delay",
        metavar="SECONDS",
        type=between(0, MAX_CAMERA_DELAY_S),
        help="how old a picture is when it arrives (default: 0.05)",
    )
    flag(camera, "--camera-gimbal", "a gimbal keeps it straight down, and turns it with the nose")


def vet(arguments: argparse.Namespace) -> None:
    """Raise unless the options fit together."""
    given = {name for name, value in vars(arguments).items() if value is not None}
    for name, needs in _NEEDS.items():
        if name in given and given.isdisjoint(needs):
            raise H2AuthError(f"{_option(name)} needs {' or '.join(map(_option, needs))}")
    if "camera" in given and "camera_view" not in given:
        raise H2AuthError("--camera needs --camera-view")
    if arguments.calibrate and (arguments.tickets or "camera" in given):
        raise H2AuthError("--calibrate takes no ticket and no camera")
    if not arguments.calibrate and not arguments.tickets:
        raise H2AuthError("name a file that holds a ticket, or - for standard input")


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
