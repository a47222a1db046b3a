"""Real microphones on both sides: nothing here is simulated but what the matchers learnt from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...audio.recording import Recording
from ...checks.policy import MAX_LATENCY_S
from ..bench import Bench
from ..corpus import load_corpus
from ..figures import count, table
from ..pairs import RealPair, genuine_attempts, impostor_attempts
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
_REPLAY_CUTS_S = (1.5, 3.0)
_REPLAY_STEP_S = 0.5
_PIECE_S, _FADE_S = 0.1, 0.01


def real_pairs(bench: Bench) -> Iterator[str]:
    """Judge every cut of every pair, at the same moment and at other moments, and each replay."""
    corpus = load_corpus(bench.corpus)
    if pairs := [*corpus.pairs, *bench.pairs]:
        yield table("Real pairs", _COLUMNS, _pair_rows(bench, pairs))
    if corpus.stereo:
        yield table("The channels of stereo clips", _COLUMNS, _pair_rows(bench, corpus.stereo)[-1:])
    if corpus.replays:
        cases = {replay.name: list(_replay_cuts(replay)) for replay in corpus.replays}
        if corpus.pairs:
            control = [_with_dips(cut) for cut in genuine_attempts(corpus.pairs)]
            cases["Control: the real pairs, with the same dips"] = control
        rows = (_replay_row(name, _judged(bench, cuts, name)) for name, cuts in cases.items())
        yield table("Real replays", ("Capture", "Accepted", "`match` alone", "Paper"), rows)


def _judged(
    bench: Bench, cuts: Sequence[RealPair], title: str, *, same: bool = True
) -> list[Trial]:
    return bench.workers.map(partial(real_trial, bench.judges, genuine=same), cuts, title)


def _pair_rows(bench: Bench, pairs: Sequence[RealPair]) -> list[list[str]]:
    genuine = _judged(bench, genuine_attempts(pairs), "same moment")
    impostors = _judged(bench, impostor_attempts(pairs), "other moments", same=False)

    def of(name: str, trials: Iterable[Trial]) -> list[Trial]:
        return [each for each in trials if each.labels["drone"] == name]

    names = dict.fromkeys(pair.name for pair in pairs)
    rows = [_row(name, of(name, genuine), of(name, impostors)) for name in names]
    return [*rows, _row("All", genuine, impostors)]


def _row(name: str, genuine: Sequence[Trial], impostors: Sequence[Trial]) -> list[str]:
    return [
        name,
        _accepted(genuine),
        f"{min(each.verdict.score for each in genuine):.1f}",
        count([each.verdict.accepted for each in impostors]),
        f"{max(each.verdict.score for each in impostors):.1f}" if impostors else "",
        count([each.paper_score > 0 for each in genuine]),
        count([each.paper_score > 0 for each in impostors]),
    ]


def _replay_row(name: str, trials: Sequence[Trial]) -> list[str]:
    matched = count([bool(each.verdict.checks["match"].passed) for each in trials])
    return [name, _accepted(trials), matched, count([each.paper_score > 0 for each in trials])]


def _accepted(trials: Sequence[Trial]) -> str:
    refusals = Counter(each.verdict.reason for each in trials if not each.verdict.accepted)
    reasons = (f"`{reason}` {times}" for reason, times in refusals.most_common())
    return ", ".join([count([each.verdict.accepted for each in trials]), *reasons])


def _replay_cuts(replay: RealPair) -> Iterator[RealPair]:
    """Set each stretch of a capture against what was sent within a loudspeaker's latency of it."""
    for duration_s in _REPLAY_CUTS_S:
        for start_s in np.arange(0, replay.verifier.duration_s - duration_s, _REPLAY_STEP_S):
            first_s = max(start_s - MAX_LATENCY_S, 0)
            sent = replay.drone.cut(first_s, start_s + duration_s + MAX_LATENCY_S - first_s)
            yield RealPair(replay.name, sent, replay.verifier.cut(start_s, duration_s))


def _with_dips(pair: RealPair) -> RealPair:
    """Rejoin the verifier's side from faded pieces, as the captures of a replayed drone were."""
    samples, rate_hz = pair.verifier.samples, pair.verifier.rate_hz
    within_s = np.arange(len(samples)) / rate_hz % _PIECE_S
    gain = np.minimum(np.minimum(within_s, _PIECE_S - within_s) / _FADE_S, 1)
    return replace(pair, verifier=Recording((samples * gain).astype(np.float32), rate_hz))
