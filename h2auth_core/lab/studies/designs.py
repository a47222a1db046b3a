"""Three kinds of classifier, each tested on every family that it was fitted without."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ...audio.spectra import Floats
from ...checks import liveness, rotors
from ...models.classifier import Model
from ..bench import Bench
from ..corpus import load_corpus
from ..examples import Example, example_of
from ..figures import count, equal_error_rate, percent, table
from ..fitting import Labels, fit_committee
from ..pairs import genuine_attempts
from ..sampling import SYNTHETIC
from ..training import ANSWERS, make_examples, table_for

_EXAMPLES = 6000
_LEAST_EXAMPLES = 400
_REFUSED = 0.05
"""Real pairs are judged at the score that refuses this share of the simulated genuine ones."""
_AXES = ("flow noise", "processing", "echoes")
_QUESTIONS = {
    "`rotors`: whose sound": rotors.SHARING,
    "`rotors`: a rotor's sound": rotors.TIMBRE,
    "`liveness`": liveness.MODEL,
}

Scorer = Callable[[Floats], Floats]


def _linear(rows: Floats, genuine: Labels) -> Scorer:
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    scorer: Scorer = model.fit(rows, genuine).decision_function
    return scorer


def _trees(rows: Floats, genuine: Labels) -> Scorer:
    model = HistGradientBoostingClassifier(max_depth=5, random_state=0)
    scorer: Scorer = model.fit(rows, genuine).decision_function
    return scorer


def _network(rows: Floats, genuine: Labels) -> Scorer:
    network = fit_committee(rows, genuine, seed=0, members=2)
    return lambda tested: network(tested)[:, 0]


_DESIGNS = {"Linear": _linear, "Boosted trees": _trees, "Network, as shipped": _network}


def designs(bench: Bench) -> Iterator[str]:
    """Compare the designs by the families left out, and by the real pairs."""
    size = max(len(bench.indices(_EXAMPLES)), _LEAST_EXAMPLES)
    examples = make_examples(bench.workers, bench.corpus, [], count=size, seed=bench.seed)
    cuts = genuine_attempts([*load_corpus(bench.corpus).pairs, *bench.pairs])
    real = bench.workers.map(partial(example_of, "genuine"), cuts, "real pairs")
    jobs = [(question, design) for question in _QUESTIONS for design in _DESIGNS]
    rows = bench.workers.map(partial(_row, examples, real), jobs, "designs")
    header = ("Question", "Design", "Mean EER", "Worst family", "Real pairs passed")
    yield table(f"Designs, fitted to {size:,} attempts less one family", header, rows)


def _row(examples: Sequence[Example], real: Sequence[Example], job: tuple[str, str]) -> list[str]:
    model, fit = _QUESTIONS[job[0]], _DESIGNS[job[1]]
    asked = [each for each in examples if each.quantities and each.kind in ANSWERS[model]]
    rows, genuine = _genuine_or_not(model, asked)
    errors = {}
    for family in sorted({family for each in asked for family in _families(each)}):
        left_out = np.array([family in _families(each) for each in asked])
        if len(set(genuine[left_out])) == len(set(genuine[~left_out])) == 2:
            scores = fit(rows[~left_out], genuine[~left_out])(rows[left_out])
            errors[family] = equal_error_rate(scores, genuine[left_out])
    worst = max(errors, key=errors.__getitem__)
    scorer = fit(rows[::2], genuine[::2])
    least = np.quantile(scorer(rows[1::2][genuine[1::2]]), _REFUSED)
    matched = [model.row(each.quantities) for each in real if each.quantities]
    passed = count((scorer(np.array(matched)) >= least).tolist()) if matched else "-"
    mean = float(np.mean(list(errors.values())))
    return [*job, percent(mean), f"{percent(errors[worst])} ({worst})", passed]


def _genuine_or_not(model: Model, examples: Sequence[Example]) -> tuple[Floats, Labels]:
    rows, answers = table_for(model, examples)
    return rows, answers == ANSWERS[model]["genuine"]


def _families(example: Example) -> list[str]:
    drone = "synthetic rotors" if example.labels["drone"] == SYNTHETIC else "recorded drones"
    return [drone, *(f"{axis}: {example.labels[axis]}" for axis in _AXES)]
