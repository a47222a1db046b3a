"""What `h2auth train` does: make examples, and fit the judge's models to them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..audio.spectra import Floats
from ..checks import liveness, match, motion, rotors
from ..checks.verdict import Reason
from ..errors import H2AuthError
from ..models.classifier import Model
from ..models.network import Network
from .examples import Example, Quantities, example_of, simulated_example
from .fitting import Labels, fit_committee, fit_scale
from .lessons import LOOK_ALIKE, RELAYS, UNFLOWN
from .pairs import RealPair, genuine_attempts, impostor_attempts
from .workers import Workers

LIVE = ("genuine", *UNFLOWN)
_CAUSES = {
    **dict.fromkeys((*LIVE, "relay"), Reason.VERIFIED),
    **dict.fromkeys(("second-drone", "quiet-at-door"), Reason.SECOND_DRONE),
    **dict.fromkeys(("quiet-at-drone", "quiet-noise"), Reason.FOREIGN_SOUND),
}
ANSWERS: dict[Model, Mapping[str, int]] = {
    rotors.SHARING: {kind: rotors.CAUSES.index(cause) for kind, cause in _CAUSES.items()},
    rotors.TIMBRE: {**dict.fromkeys((*LIVE, *RELAYS), 1), "no-rotors": 0},
    liveness.MODEL: {**dict.fromkeys(LIVE, 1), **dict.fromkeys((*RELAYS, LOOK_ALIKE), 0)},
}
"""What each model should say about each kind of attempt. It is not asked about the others."""
_FOLLOWS = {kind: int(cause is Reason.VERIFIED) for kind, cause in _CAUSES.items()}

Table = tuple[Floats, Labels]


def train(
    workers: Workers,
    corpus: Path | None,
    seed: int,
    directory: Path,
    *,
    pairs: Sequence[RealPair],
    count: int,
) -> list[Path]:
    """Write every model that `judge` reads."""
    examples = make_examples(workers, corpus, pairs, count=count, seed=seed)
    networks = fit_models(workers, examples, seed)
    return [model.save(directory, network) for model, network in networks.items()]


def make_examples(
    workers: Workers, corpus: Path | None, pairs: Sequence[RealPair], *, count: int, seed: int
) -> list[Example]:
    """Simulate `count` attempts, and add those that real pairs give."""
    examples = workers.map(partial(simulated_example, corpus, seed), range(count), "scenes")
    for kind, attempts in (
        ("genuine", genuine_attempts(pairs)),
        ("impostor", impostor_attempts(pairs)),
    ):
        if attempts:
            examples += workers.map(partial(example_of, kind), attempts, f"real {kind} pairs")
    return examples


def fit_models(workers: Workers, examples: Sequence[Example], seed: int) -> dict[Model, Network]:
    """Return a network for each model."""
    impostors = [(each.match, 0) for each in examples if each.kind == "impostor"]
    reports = [(each.motion, _FOLLOWS.get(each.kind)) for each in examples]
    reports += [(each.wrong_motion, 0) for each in examples]
    tables = {model: table_for(model, examples) for model in ANSWERS}
    tables[motion.MODEL] = _table(motion.MODEL, reports, {0, 1})
    scale = fit_scale(_table(match.MODEL, impostors, {0})[0])
    networks = workers.map(partial(_committee, seed), list(tables.values()), "fitting")
    return {match.MODEL: scale, **dict(zip(tables, networks, strict=True))}


def table_for(model: Model, examples: Iterable[Example]) -> Table:
    """Return the rows and the right answers for one of the models in `ANSWERS`."""
    answers = ANSWERS[model]
    rows = ((each.quantities, answers.get(each.kind)) for each in examples)
    return _table(model, rows, set(answers.values()))


def _table(
    model: Model, rows: Iterable[tuple[Quantities | None, int | None]], answers: set[int]
) -> Table:
    known = [(model.row(each), answer) for each, answer in rows if each and answer is not None]
    if {answer for _, answer in known} != answers:
        raise H2AuthError("there are too few examples to show every kind of scene")
    return np.array([row for row, _ in known]), np.array([answer for _, answer in known])


def _committee(seed: int, table: Table) -> Network:
    return fit_committee(*table, seed)
