"""`h2auth traffic`: train a detector of abnormal link traffic on an operator's table, or run it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from ..errors import H2AuthError
from ..table import Table
from ..witnesses.airframe.traffic import Detector
from .laboratory import natural, require_extra

_NORMAL = "normal", "benign", "0", "0.0", "false", "no"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the two verbs."""
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    train = verbs.add_parser("train", help="fit the detector, and test it on held-out rows")
    check = verbs.add_parser(
        "check", help="print each row's probability as CSV; exit with 1 if any is abnormal"
    )
    for verb in (train, check):
        verb.add_argument("table", type=Path, help="CSV with a row of names, one row a window")
        verb.add_argument("detector", type=Path, help="the detector's file")
    train.add_argument("--label", metavar="COLUMN", default="label", help="default: %(default)s")
    train.add_argument(
        "--normal", metavar="TEXT", help=f"the label of normal rows (default: {', '.join(_NORMAL)})"
    )
    train.add_argument(
        "--airframe", metavar="COLUMN", help="the airframe's number: train with it and without"
    )
    train.add_argument(
        "--group", metavar="COLUMN", help="such as the flight: no group is both trained and tested"
    )
    train.add_argument(
        "--ignore", metavar="COLUMN", nargs="+", default=[], help="such as times and notes"
    )
    train.add_argument("--seed", metavar="N", type=natural, default=0, help="default: 0")


def run(arguments: Namespace) -> int:
    """Do as the verb says."""
    table = Table.read(arguments.table)
    if arguments.verb == "train":
        _train(table, arguments)
        return 0
    probabilities = Detector.load(arguments.detector).abnormal(table)
    print("line,abnormal,probability")
    for line, probability in zip(table.lines, probabilities.tolist(), strict=True):
        print(f"{line},{probability > 0.5:d},{probability:.3f}")
    return int((probabilities > 0.5).any())


def _train(table: Table, arguments: Namespace) -> None:
    require_extra()
    from ..lab.figures import count
    from ..lab.traffic import held_out, train

    if arguments.detector.exists():
        # Anything else in that place is not ours to overwrite, least of all the table.
        Detector.load(arguments.detector)
    normal = _NORMAL if arguments.normal is None else (arguments.normal.strip().casefold(),)
    labels = [label.casefold() for label in table.texts(arguments.label)]
    abnormal = ~np.isin(labels, normal)
    if abnormal.all():
        seen = ", ".join(dict.fromkeys(labels))
        raise H2AuthError(f"no row is labelled normal: choose --normal from {seen:.200}")
    aside = arguments.label, arguments.airframe, arguments.group, *arguments.ignore
    left_out = {table.key(name) for name in aside if name}
    # A column with no name is a script's row numbers, or a spreadsheet's stray delimiter.
    if not (columns := [name for name in table.names if name and name not in left_out]):
        raise H2AuthError(f"{table.path} has no column of statistics")
    tested = held_out(abnormal, table.texts(arguments.group) if arguments.group else None)
    print(f"Training on {len(columns)} statistics in {(~tested).sum():,} rows. Held out:")
    for column in dict.fromkeys([None, arguments.airframe]):
        done = train(table, columns, abnormal, tested, airframe_column=column, seed=arguments.seed)
        print(
            f"{'With' if column else 'Without'} the airframe's number:"
            f" {count(done.alarms[done.abnormal].tolist())} abnormal rows caught,"
            f" {count(done.alarms[~done.abnormal].tolist())} normal rows falsely"
        )
    done.detector.save(arguments.detector)
