"""Real microphones on both sides: nothing here is simulated but what the matchers learnt from."""

from collections.abc import Iterator, Sequence
from functools import partial

from ..bench import Bench
from ..corpus import load_corpus
from ..figures import count, table
from ..pairs import genuine_attempts, impostor_attempts
from ..trials import Trial, real_trial

_COLUMNS = (
    "Pair",
    "Same moment accepted",
    "Lowest score",
    "Other moments accepted",
    "Highest score",
    "Paper: same moment",
    "Paper: other moments",
)


def real_pairs(bench: Bench) -> Iterator[str]:
    """Judge every cut of every pair, at the same moment and at other moments."""
    pairs = [*load_corpus(bench.corpus).pairs, *bench.pairs]
    if not pairs:
        return
    genuine, impostors = (
        bench.workers.map(partial(real_trial, bench.judges, genuine=same), attempts, title)
        for same, attempts, title in (
            (True, genuine_attempts(pairs), "same moment"),
            (False, impostor_attempts(pairs), "other moments"),
        )
    )
    rows = [
        _row(
            pair.name,
            *(
                [each for each in side if each.labels["drone"] == pair.name]
                for side in (genuine, impostors)
            ),
        )
        for pair in pairs
    ]
    yield table("Real pairs", _COLUMNS, [*rows, _row("All", genuine, impostors)])


def _row(name: str, genuine: Sequence[Trial], impostors: Sequence[Trial]) -> list[str]:
    refusals = sorted(
        {f" `{each.verdict.reason}`" for each in genuine if not each.verdict.accepted}
    )
    return [
        name,
        count([each.verdict.accepted for each in genuine]) + ",".join(refusals),
        f"{min(each.verdict.score for each in genuine):.1f}",
        count([each.verdict.accepted for each in impostors]),
        f"{max(each.verdict.score for each in impostors):.1f}" if impostors else "",
        count([each.paper_score > 0 for each in genuine]),
        count([each.paper_score > 0 for each in impostors]),
    ]
