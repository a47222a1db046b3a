"""`h2auth simulate`: write the two recordings of a scene, and the drone's report."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

from ..checks.pair_folder import DRONE_FILE, REPORT_FILE, VERIFIER_FILE
from ..simulator import SCENES, render
from ..simulator.take import SCENE_FILE


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the command line."""
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "scenes:\n" + "\n".join(
        f"  {name:16}{scene.__doc__}" for name, scene in SCENES.items()
    )
    parser.add_argument("scene", metavar="SCENE", help="one of the scenes below")
    parser.add_argument("directory", metavar="DIR", type=Path, help="the folder to write to")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="picks drone and porch")
    parser.add_argument("--seconds", metavar="S", type=float, default=3.0, help="default: 3")
    parser.add_argument(
        "--live", action="store_true", help="no latency, clock error or codec, for streaming"
    )


def run(arguments: Namespace) -> int:
    """Render the scene and list the files."""
    take = render(
        arguments.scene, seed=arguments.seed, duration_s=arguments.seconds, live=arguments.live
    )
    take.save(arguments.directory)
    for name in (DRONE_FILE, VERIFIER_FILE, REPORT_FILE, SCENE_FILE):
        print(arguments.directory / name)
    return 0
