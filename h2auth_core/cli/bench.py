"""`h2auth bench`: reproduce the published figures."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import H2AuthError
from .laboratory import add_shared_arguments, make_folder, require_extra
from .options import add_models

_MAX_SCALE = 100


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the command line."""
    parser.add_argument(
        "studies",
        metavar="STUDY",
        nargs="*",
        help="docs/library.md lists them (default: all, or only pairs with --pairs)",
    )
    add_shared_arguments(parser)
    add_models(parser)
    size = parser.add_mutually_exclusive_group()
    size.add_argument(
        "--scale", metavar="X", type=float, default=1.0, help="the share of the trials to run"
    )
    size.add_argument(
        "--quick", action="store_true", help="a tenth of the judge's main studies, for daily work"
    )
    parser.add_argument("--plots", metavar="DIR", type=Path, help="where to write the plots")


def run(arguments: Namespace) -> int:
    """Print each table as Markdown, as soon as it is measured."""
    require_extra()
    from ..lab.bench import Bench
    from ..lab.pairs import load_pairs
    from ..lab.studies import QUICK, QUICK_SCALE, STUDIES
    from ..lab.workers import Workers

    usual = QUICK if arguments.quick else ("pairs",) if arguments.pairs else STUDIES
    names = arguments.studies or list(usual)
    if unknown := [name for name in names if name not in STUDIES]:
        raise H2AuthError(f"there is no study {unknown[0]!r}; choose from {', '.join(STUDIES)}")
    if names == ["pairs"] and not (arguments.pairs or arguments.corpus):
        raise H2AuthError("the study of real pairs needs --pairs or --corpus")
    if not 0 < arguments.scale <= _MAX_SCALE:
        raise H2AuthError(f"the scale must be above 0 and at most {_MAX_SCALE}")
    pairs = load_pairs(arguments.pairs) if arguments.pairs else []
    if arguments.plots:
        make_folder(arguments.plots)
    if not arguments.corpus:
        print("Without --corpus, every simulated drone and background is synthetic.\n")
    with Workers(arguments.workers) as workers:
        bench = Bench(
            workers,
            corpus=arguments.corpus,
            pairs=pairs,
            models=arguments.models,
            seed=arguments.seed,
            scale=QUICK_SCALE if arguments.quick else arguments.scale,
            plots=arguments.plots,
        )
        for name in names:
            for table in STUDIES[name](bench):
                print(table, flush=True)
    return 0
