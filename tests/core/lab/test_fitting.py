import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.datasets import make_classification
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from h2auth_core.lab.baseline import CANDIDATES, Baseline, classifiers
from h2auth_core.lab.fitting import fit_scale, joined
from h2auth_core.models.classifier import Model


def problem(classes):
    features, labels = make_classification(
        300,
        8,
        n_informative=5,
        n_classes=classes,
        shift=3.0,
        scale=np.logspace(-1, 1, 8),
        random_state=0,
    )
    return features, labels


def members(features, labels, count):
    scaler = StandardScaler().fit(features)
    scaled = scaler.transform(features)
    return scaler, [
        MLPClassifier((6,), solver="lbfgs", alpha=1, max_iter=2000, random_state=start).fit(
            scaled, labels
        )
        for start in range(count)
    ]


def test_our_inference_equals_scikit_learns_after_saving(tmp_path):
    features, labels = problem(classes=3)
    scaler, (member,) = members(features, labels, 1)

    model = Model("model", tuple("abcdefgh"))
    model.save(tmp_path, joined(scaler, [member]))

    np.testing.assert_allclose(
        softmax(model.load(tmp_path)(features), axis=1),
        member.predict_proba(scaler.transform(features)),
        atol=1e-4,
    )


def test_a_committee_gives_the_mean_of_its_members_log_odds():
    features, labels = problem(classes=2)
    scaler, committee = members(features, labels, 3)

    chances = np.array([each.predict_proba(scaler.transform(features)) for each in committee])
    odds = np.log(chances[..., 1] / chances[..., 0]).mean(axis=0)
    np.testing.assert_allclose(
        expit(joined(scaler, committee)(features)[:, 0]), expit(odds), atol=1e-6
    )


def test_the_matcher_scores_in_standard_deviations_of_the_impostors_despite_an_outlier():
    impostors = np.random.default_rng(0).normal(2, 3, (5000, 3))

    scores = fit_scale(np.vstack([impostors, [1e4] * 3]))(impostors)

    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.04)


def test_the_baseline_keeps_the_bands_that_work_and_scores_as_its_svm_does():
    useful, genuine = problem(classes=2)
    features = np.random.default_rng(0).normal(size=(len(useful), len(CANDIDATES), 8))
    features[:, 3] = useful

    baseline = Baseline.fit(features, genuine)

    assert baseline.bands == CANDIDATES[3]
    expected = classifiers()["linear SVM"].fit(useful, genuine).decision_function(useful)
    np.testing.assert_allclose(baseline.svm(useful)[:, 0], expected, atol=1e-8)
