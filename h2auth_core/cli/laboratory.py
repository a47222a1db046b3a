"""What `h2auth bench` and `h2auth train` have in common."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from importlib.util import find_spec
from pathlib import Path

from ..errors import H2AuthError

_EXTRA = ("sklearn", "matplotlib", "tqdm", "pyspeex_noise", "webrtc_noise_gain")


def add_shared_arguments(parser: ArgumentParser) -> None:
    """Add the options that choose the data and the size of the pool."""
    parser.add_argument(
        "--corpus", metavar="DIR", type=Path, help="real sound, listed in DIR/audio.csv"
    )
    parser.add_argument(
        "--pairs",
        metavar="DIR",
        type=Path,
        help="your own genuine pairs: folders that each hold a drone.* and a verifier.* file",
    )
    parser.add_argument("--seed", metavar="N", type=natural, default=0, help="default: 0")
    parser.add_argument(
        "--workers", metavar="N", type=natural, default=os.cpu_count(), help="default: one a core"
    )


def natural(text: str) -> int:
    """Read a whole number that is not negative."""
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def require_extra() -> None:
    """Say what to install, before an import fails on it."""
    if not all(map(find_spec, _EXTRA)):
        raise H2AuthError("this command needs the lab extra: in the checkout, pip install '.[lab]'")


def make_folder(folder: Path) -> None:
    """Create an output folder now, so that a long run does not fail at its end."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise H2AuthError(f"cannot write to {folder}: {error.strerror}") from error
