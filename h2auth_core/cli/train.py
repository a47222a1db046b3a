"""`h2auth train`: fit the models of the judge's checks, or of a witness."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from .laboratory import add_shared_arguments, make_folder, natural, require_extra

EXAMPLES = 28_000
"""What the shipped models were fitted to."""


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the command line."""
    parser.add_argument("directory", metavar="DIR", type=Path, help="where to write the models")
    parser.add_argument(
        "--examples",
        metavar="N",
        type=natural,
        default=EXAMPLES,
        help="attempts to simulate (default: %(default)s)",
    )
    parser.add_argument(
        "--witness", choices=("heard", "seen"), help="fit this witness, and not the judge's checks"
    )
    add_shared_arguments(parser)


def run(arguments: Namespace) -> int:
    """Fit the models and write them."""
    require_extra()
    from ..lab.pairs import load_pairs
    from ..lab.training import train
    from ..lab.workers import Workers

    pairs = load_pairs(arguments.pairs) if arguments.pairs else []
    make_folder(arguments.directory)
    with Workers(arguments.workers) as workers:
        given = workers, arguments.corpus, arguments.seed, arguments.directory
        if arguments.witness:
            paths = import_module(f"..lab.{arguments.witness}.training", __package__).train(*given)
        else:
            paths = train(*given, pairs=pairs, count=arguments.examples)
    print(*paths, sep="\n")
    return 0
