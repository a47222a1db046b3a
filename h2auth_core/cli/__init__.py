"""The `h2auth` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import H2AuthError

UNUSABLE_INPUT = 2
INTERRUPTED = 130

SUBCOMMANDS = {
    "verify": "judge whether two audio files heard the same drone at the same moment",
    "detect": "tell whether there is a drone in a sound, a picture, or both",
    "simulate": "write the two recordings of a simulated scene",
    "bench": "measure accuracy and speed, beside the paper's method",
    "train": "fit the models that the checks use",
    "drone": "visit homes as the drone, check before take-off, or calibrate",
    "dock": "run a dock's microphone, speaker and lid",
    "track": "compare a flight's down-looking photographs with their GPS tags",
    "airframe": "read an airframe's number, or compare an airframe with its enrolment",
    "traffic": "train a detector of abnormal link traffic on your own table, or run it",
    "ticket": "make a delivery's tickets, or look into one",
    "ca": "issue and revoke a carrier's drone certificates",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    words = sys.argv[1:] if argv is None else list(argv)
    parser = argparse.ArgumentParser(
        prog="h2auth", description="Verify a delivery drone by the sound of its rotors."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, summary in SUBCOMMANDS.items():
            subparser = subparsers.add_parser(name, help=summary, description=summary)
            # Only the subcommand in use is imported, so each pays for its own libraries alone.
            if words[:1] == [name]:
                module = import_module(f".{name}", __package__)
                module.add_arguments(subparser)
                subparser.set_defaults(run=module.run)
        arguments = parser.parse_args(words)
        status: int = arguments.run(arguments)
    except H2AuthError as error:
        print(f"h2auth: {error}", file=sys.stderr)
        return UNUSABLE_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return status
