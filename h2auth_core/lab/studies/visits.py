"""Whole visits of up to three attempts, with the checks that a home requires."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...checks.policy import ATTEMPTS
from ..bench import Bench
from ..figures import rate, table
from ..sampling import as_advised, with_a_large_drone, with_a_loud_relay, with_any_latency
from ..trials import Setup, visit
from .attacks import QUIET_ATTACKS

_VISITS = 300
_COLUMNS = ("Visit", "Accepted", "At attempt 1, 2, 3", "The others ended as")


def visits(bench: Bench) -> Iterator[str]:
    """Count the visits that open the box. The paper makes one attempt only, so it has no column."""
    recorded = bench.setup("visits")
    late = replace(recorded, name="late", vary=with_any_latency)
    synthetic = replace(recorded, synthetic=True)
    large = replace(synthetic, vary=with_a_large_drone)
    advised = replace(synthetic, vary=as_advised)
    loud = replace(recorded, vary=with_a_loud_relay)
    cases = [
        ("`genuine`", recorded, "genuine", 5 * _VISITS),
        ("`genuine`, up to 2 s of latency", late, "genuine", _VISITS),
        ("`genuine`, synthetic rotors", synthetic, "genuine", _VISITS),
        ("`genuine`, large synthetic rotors", large, "genuine", _VISITS),
        ("`genuine`, synthetic rotors, as advised", advised, "genuine", _VISITS),
        ("`porch-music`", recorded, "porch-music", _VISITS),
        *((f"`{scene}`, synthetic rotors", synthetic, scene, _VISITS) for scene in QUIET_ATTACKS),
        ("A loud `relay-ground` under a look-alike", loud, "relay-ground", _VISITS),
    ]
    yield table("Visits", _COLUMNS, (_row(bench, *case) for case in cases))


def _row(bench: Bench, name: str, setup: Setup, scene: str, count: int) -> list[str]:
    work = partial(visit, bench.models, setup, scene)
    ended = bench.workers.map(work, bench.indices(count), f"{scene} visits")
    attempts = Counter(each.attempts for each in ended if each.verdict.accepted)
    refusals = Counter(each.verdict.reason for each in ended if not each.verdict.accepted)
    return [
        name,
        rate([each.verdict.accepted for each in ended], [each.labels["drone"] for each in ended]),
        ", ".join(str(attempts[number + 1]) for number in range(len(ATTEMPTS))),
        ", ".join(f"`{reason}` {times}" for reason, times in refusals.most_common()),
    ]
