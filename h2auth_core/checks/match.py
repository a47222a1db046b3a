"""The `match` check: the two microphones must have heard the same sound at the same moment."""

from pathlib import Path

import numpy as np

from ..models.classifier import Model
from .copies import is_copy
from .evidence import Evidence
from .flashes import is_crackle, without_flashes
from .search import Search, search
from .verdict import CheckResult, Finding, Reason

MODEL = Model("match", ("tracked", "coherence", "coherence_in_parts"))
THRESHOLD = 8.5
"""Three impostors of 10,000 reach this in the benchmark, and `rotors` refuses those."""
MISMATCH = 4.0
"""Hardly any impostor scores above this. Between the two, the judge cannot tell."""

_GUMBEL_SCALE = 6**0.5 / np.pi
"""How much the greatest of some scores of unit spread grows when there are e times as many."""


def check_match(evidence: Evidence) -> Finding:
    """Score the search, and make sure that a match rests on two microphones and lasts."""
    policy = evidence.policy
    score = match_score(evidence.search, policy.models)
    if score >= THRESHOLD and (muted := without_flashes(evidence.drone, evidence.pair)):
        lasting = match_score(search(muted, evidence.verifier, policy.slack_s), policy.models)
        score = score if lasting >= THRESHOLD else lasting
    result = CheckResult.at_least(THRESHOLD, score)
    if not result.passed:
        doubt = Reason.UNCLEAR if score > MISMATCH else Reason.NO_MATCH
        return Finding(result, evidence.impairment or doubt)
    if is_copy(evidence.pair):
        return Finding(CheckResult(False, score), Reason.SAME_RECORDING)
    if is_crackle(evidence.drone) and is_crackle(evidence.verifier):
        return Finding(CheckResult(False, score), evidence.impairment or Reason.POOR_AUDIO)
    return Finding(result)


def match_quantities(found: Search) -> dict[str, float]:
    """Return each measure at the best lag."""
    return dict(zip(MODEL.features, found.curves[:, found.best].tolist(), strict=True))


def match_score(found: Search, models: Path) -> float:
    """Score a search, in standard deviations above an impostor's typical score."""
    (score,) = MODEL(models, match_quantities(found))
    # The model is fitted to a search of one second, and a wider one gives chance more tries.
    return float(score - _GUMBEL_SCALE * np.log(max(float(np.ptp(found.lags_s)), 1)))
