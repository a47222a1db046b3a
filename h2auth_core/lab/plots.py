"""The plots of docs/accuracy.md."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..checks import match
from .figures import error_curve
from .trials import Trial

_BLUE, _ORANGE = "#0072b2", "#d55e00"
_DPI = 110


def errors(trials: Sequence[Trial], folder: Path) -> None:
    """Draw both matchers' ROC curves, as the two errors on logarithmic axes."""
    genuine = [trial.genuine for trial in trials]
    figure = Figure((6, 4.6), layout="constrained")
    axes = figure.subplots()
    for name, colour, values in (
        ("match", _BLUE, [trial.verdict.score for trial in trials]),
        ("the paper's method", _ORANGE, [trial.paper_score for trial in trials]),
    ):
        accepted, refused = error_curve(values, genuine)
        axes.plot(100 * accepted, 100 * refused, color=colour, label=name, linewidth=2.5)
    # The axes turn linear below one error, so that they can show none.
    one_error = 100 / sum(genuine)
    axes.set_xscale("symlog", linthresh=one_error, linscale=0.4)
    axes.set_yscale("symlog", linthresh=one_error, linscale=0.4)
    limits = (-one_error / 4, 100)
    axes.set(xlim=limits, xlabel="Impostors accepted", ylim=limits, ylabel="Genuine pairs refused")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g} %")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(folder / "accuracy-roc.png", dpi=_DPI)


def scores(trials: Sequence[Trial], folder: Path) -> None:
    """Draw how both matchers' scores are spread, with their thresholds."""
    genuine = np.array([trial.genuine for trial in trials])
    own = np.array([trial.verdict.score for trial in trials])
    paper = np.array([trial.paper_score for trial in trials])
    own_bins = match.THRESHOLD * np.sinh(
        np.histogram_bin_edges(np.arcsinh(own / match.THRESHOLD), 80)
    )
    figure = Figure((10, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for axes, title, values, bins, threshold in (
        (left, "match", own, own_bins, match.THRESHOLD),
        (right, "The paper's method", paper, np.histogram_bin_edges(paper, 80), 0),
    ):
        axes.hist(values[~genuine], bins, color=_ORANGE, alpha=0.7, label="impostors", log=True)
        axes.hist(values[genuine], bins, color=_BLUE, alpha=0.7, label="genuine", log=True)
        axes.axvline(threshold, color="black", linestyle="--", label="threshold")
        axes.set(title=title, xlabel="Score")
    left.set_xscale("asinh", linear_width=match.THRESHOLD)
    ticks = [tick for tick in (0, 10, 30, 100, 300, 1000) if tick < own.max()]
    left.set_xticks(ticks, map(str, ticks))
    left.set_ylabel("Attempts")
    right.legend()
    figure.savefig(folder / "accuracy-scores.png", dpi=_DPI)
