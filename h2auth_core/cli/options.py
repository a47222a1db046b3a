"""Options that several subcommands share."""

import argparse
import math
import os
from collections.abc import Callable
from pathlib import Path

from ..errors import H2AuthError
from ..models.network import SHIPPED


def add_broker(
    parser: argparse.ArgumentParser, option: str, about: str, *, required: bool = False
) -> None:
    """Add a broker's URL, which a variable can give so that `ps` shows no password."""
    variable = f"H2AUTH_{option.strip('-').replace('-', '_').upper()}"
    parser.add_argument(
        option,
        metavar="URL",
        default=os.environ.get(variable),
        required=required and variable not in os.environ,
        help=f"{about}; keep one that has a password in ${variable}",
    )


def add_mavlink(group: argparse._ActionsContainer) -> None:
    """Add a flight controller's address."""
    group.add_argument(
        "--mavlink",
        metavar="ADDRESS",
        help="/dev/PORT[,BAUD], udpin:HOST:PORT, udpout:HOST:PORT or tcp:HOST:PORT",
    )


def add_models(parser: argparse.ArgumentParser) -> None:
    """Add the folder of models."""
    parser.add_argument(
        "--models", metavar="DIR", type=Path, default=SHIPPED, help="models from `h2auth train`"
    )


def between(low: float, high: float) -> Callable[[str], float]:
    """Return an option's type for a finite number within bounds."""

    def number(text: str) -> float:
        if not (math.isfinite(value := float(text)) and low <= value <= high):
            span = f"from {low:g} to {high:g}" if high < math.inf else f"of {low:g} or more"
            raise argparse.ArgumentTypeError(f"{text} is not a number {span}")
        return value

    return number


def read_file(path: Path) -> bytes:
    """Return a small file's content."""
    try:
        with path.open("rb") as file:
            return file.read(1_000_000)
    except OSError as error:
        raise H2AuthError(f"{path}: {error.strerror}") from None


def write_secret(path: Path, content: bytes) -> None:
    """Write a new file that only its owner can read. An existing one may hold the only key."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600, exist_ok=False)
        path.write_bytes(content)
    except OSError as error:
        raise H2AuthError(f"{path}: {error.strerror}") from None
