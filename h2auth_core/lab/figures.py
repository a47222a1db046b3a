"""Error rates, their uncertainty, and the tables that show them."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binomtest
from sklearn.metrics import roc_curve

from ..audio.spectra import Floats

_RESAMPLES = 2000


def error_curve(scores: ArrayLike, genuine: ArrayLike) -> tuple[Floats, Floats]:
    """Return the shares of impostors accepted and of genuine pairs refused, at each threshold."""
    accepted, found, _ = roc_curve(genuine, scores, drop_intermediate=False)
    return accepted, 1 - found


def equal_error_rate(scores: ArrayLike, genuine: ArrayLike) -> float:
    """Return the error at the threshold that refuses as many genuine pairs as it admits others."""
    accepted, refused = error_curve(scores, genuine)
    return float(np.interp(0, accepted - refused, accepted))


def interval(events: Sequence[bool], groups: Sequence[str]) -> tuple[float, float]:
    """Return a 95 % interval for a share.

    It is the wider of the exact binomial one and one from resampling whole groups, since attempts
    with one source are not independent.
    """
    exact = binomtest(sum(events), len(events)).proportion_ci()
    _, group = np.unique(groups, return_inverse=True)
    hits, sizes = np.bincount(group, events), np.bincount(group)
    drawn = np.random.default_rng(0).integers(len(sizes), size=(_RESAMPLES, len(sizes)))
    low, high = np.quantile(hits[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [0.025, 0.975])
    return min(exact.low, low), max(exact.high, high)


def percent(share: float) -> str:
    """Write a share as a percentage."""
    return f"{100 * share:.2f} %"


def count(events: Sequence[bool]) -> str:
    """Write how many of some events happened."""
    return f"{sum(events):,} of {len(events):,}"


def rate(events: Sequence[bool], groups: Sequence[str]) -> str:
    """Write a count with its share and that share's interval."""
    low, high = interval(events, groups)
    return f"{count(events)}: {percent(float(np.mean(events)))} ({100 * low:.2f}-{100 * high:.2f})"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Write a titled Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)
