"""Times every feature, and prints the tables of docs/performance.md. Linux only."""

import argparse
import asyncio
import io
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from .processes import StackError
from .tables import milliseconds, print_head, print_row
from .timed_features import FEATURES, IMPORTS, Calls
from .timed_home import time_home

_RUNS = 3
_H2AUTH = Path(sys.executable).with_name("h2auth")


def _call_s(call: Callable[[], object]) -> float:
    def once() -> float:
        began_s = time.process_time()
        call()
        return time.process_time() - began_s

    call()
    return statistics.median(once() for _ in range(_RUNS))


def _process_s(words: Sequence[object]) -> float:
    def once(run: int) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [str(word).replace("{run}", f"run{run}") for word in words]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        # Status 1 is a verdict, unless it comes with a traceback.
        if done.returncode > 1 or "Traceback" in done.stderr:
            raise StackError(f"{' '.join(command)} failed: {done.stderr}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return statistics.median(map(once, range(_RUNS)))


def _cells(calls: Calls) -> Iterator[str]:
    yield milliseconds(_call_s(calls.library)) if calls.library else ""
    yield milliseconds(_process_s([_H2AUTH, *calls.command])) if calls.command else ""


def _time_imports() -> None:
    print_head("A new process", "CPU time")
    for name, code in IMPORTS.items():
        print_row(name, milliseconds(_process_s([sys.executable, "-c", code])))


def _time_features(folder: Path, seed: int, only: str) -> None:
    print_head("Feature", "Usual size", "Library", "Command", "Tenfold: library", "Command")
    for number, feature in enumerate(each for each in FEATURES if only in each.name):
        cells: list[str] = []
        for scale in (1, 10) if feature.scales else (1,):
            (inputs := folder / f"{number}-{scale}").mkdir()
            with redirect_stdout(io.StringIO()):
                cells += _cells(feature.prepare(inputs, scale * feature.usual, seed))
        print_row(feature.name, f"{feature.usual:,} {feature.unit}", *[*cells, "", ""][:4])


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(prog="scripts/timings", description=__doc__)
    parser.add_argument("--only", choices=["imports", "features", "home"])
    parser.add_argument("--feature", metavar="WORD", default="", help="only those with this word")
    parser.add_argument("--seed", type=int, default=9000, help="of the simulated inputs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="h2auth-timings-") as folder:
        if arguments.only in {None, "imports"}:
            _time_imports()
        if arguments.only in {None, "features"}:
            _time_features(Path(folder), arguments.seed, arguments.feature)
        if arguments.only in {None, "home"}:
            asyncio.run(time_home(Path(folder), arguments.seed))


if __name__ == "__main__":
    main()
