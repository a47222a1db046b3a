import numpy as np
import pytest

from h2auth_core import H2AuthError, Outcome, Reason
from h2auth_core.checks.verdict import CheckResult, Verdict
from h2auth_core.lab import speech
from h2auth_core.lab.liveness.paper import PaperLiveness
from h2auth_core.lab.liveness.srvoice import Segments, SparseClassifier
from h2auth_core.lab.studies.defences import opens


def test_the_papers_second_classifier_lets_music_pass():
    rng = np.random.default_rng(0)
    played, relayed = np.repeat([[False, True, True], [False, False, True]], 30, axis=1)
    features = np.column_stack([played, relayed]) + rng.normal(0, 0.1, (90, 2))

    quiet, music, relay = PaperLiveness.fit(features, played, relayed)([[0, 0], [1, 0], [1, 1]])

    assert min(quiet, music) > 0 > relay


def test_srvoice_follows_the_segments_that_weigh_most():
    rng = np.random.default_rng(0)
    shapes = np.eye(8)[:2]

    def attempt(kinds, weights):
        return Segments(shapes[kinds] + rng.normal(0, 0.03, (len(kinds), 8)), np.array(weights))

    kinds = np.arange(20) % 2
    classifier = SparseClassifier.fit([attempt([kind], [1]) for kind in kinds], kinds == 0)

    assert classifier(attempt([0, 1, 1], [5, 1, 1])) > 0 > classifier(attempt([0, 1, 1], [1, 1, 1]))


def test_a_visit_opens_without_a_defence_only_if_nothing_else_stops_it():
    def refused(outcome, reason, *names):
        checks = {"match": CheckResult(True)} | dict.fromkeys(names, CheckResult(False))
        return Verdict(outcome, reason, 0, checks)

    loud = refused(Outcome.REJECTED, Reason.TOO_LOUD, "level", "liveness")
    played = refused(Outcome.RETRY, Reason.LOUDSPEAKER, "liveness")

    assert opens([played], {"liveness"})
    assert not opens([played], {"level"})
    assert not opens([loud, played], {"liveness"})
    assert opens([loud, played], {"level", "liveness"})


def test_news_without_its_program_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    speech._spoken.cache_clear()

    with pytest.raises(H2AuthError, match="espeak-ng"):
        speech.news(np.random.default_rng(0), training=True)
