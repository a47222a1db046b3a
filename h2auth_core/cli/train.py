"""`h2auth train`: fit the models of `match`, `rotors` and `motion`."""

from argparse import ArgumentParser, Namespace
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
    add_shared_arguments(parser)


def run(arguments: Namespace) -> int:
    """Fit the models and write them."""
    require_extra()
    from ..lab.pairs import load_pairs
    from ..lab.training import fit_models, make_examples
    from ..lab.workers import Workers

    pairs = load_pairs(arguments.pairs) if arguments.pairs else []
    make_folder(arguments.directory)
    with Workers(arguments.workers) as workers:
        examples = make_examples(
            workers, arguments.corpus, pairs, count=arguments.examples, seed=arguments.seed
        )
    for name, network in fit_models(examples, arguments.seed).items():
        print(network.save(arguments.directory, name))
    return 0
