"""The time and the memory that one verdict takes."""

import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np

from ...checks.judge import judge
from ...checks.policy import ATTEMPTS, DEFAULT_POLICY, AttemptPlan
from ...simulator.scenes import perform
from ..bench import Bench
from ..figures import table
from ..sampling import as_advised
from ..trials import PAPER_PLAN, Judges, Setup

_PAIRS = 40
_PLANS = (ATTEMPTS[0], PAPER_PLAN, *ATTEMPTS[1:], AttemptPlan(8, 0), AttemptPlan(30, 0))
_COLUMNS = (
    "Drone",
    "Verifier",
    "Median",
    "Slowest",
    "Peak memory",
    "Paper's bands, median",
    "Ratio",
)


def speed(bench: Bench) -> Iterator[str]:
    """Time genuine pairs with rotor speeds, which go through every check."""
    setup = replace(bench.setup("speed"), synthetic=True, vary=as_advised)
    # One job, so that no other worker competes for the processor.
    work = partial(_rows, bench.judges, setup)
    (rows,) = bench.workers.map(work, [bench.indices(_PAIRS)], "speed")
    yield table("Time of one verdict", _COLUMNS, rows)


def _rows(judges: Judges, setup: Setup, indices: range) -> list[list[str]]:
    rows = []
    for plan in _PLANS:
        own_ms, paper_ms, megabytes = np.array([_costs(judges, setup, plan, i) for i in indices]).T
        rows.append(
            [
                f"{plan.duration_s:g} s",
                f"{plan.duration_s + plan.allowance_s:g} s",
                f"{np.median(own_ms):.0f} ms",
                f"{own_ms.max():.0f} ms",
                f"{megabytes.max():.0f} MB",
                f"{np.median(paper_ms):.1f} ms",
                f"{np.median(own_ms) / np.median(paper_ms):.1f}",
            ]
        )
    return rows


def _costs(judges: Judges, setup: Setup, plan: AttemptPlan, index: int) -> tuple[float, ...]:
    rng, conditions, _ = setup.draw(index)
    take = perform(
        "genuine", conditions, rng, duration_s=plan.duration_s, allowance_s=plan.allowance_s
    )
    policy = replace(DEFAULT_POLICY, models=judges.models)
    own = partial(judge, take.drone, take.verifier, report=take.whole_report, policy=policy)
    tracemalloc.start()
    own()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    paper = partial(judges.baseline.measure, take.drone, take.verifier)
    return _milliseconds(own), _milliseconds(paper), peak_bytes / 1e6


def _milliseconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return 1000 * (perf_counter() - started)
