"""Metrics, calibration, intervals and stored trees, each against an independent answer."""

import lightgbm
import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics as peer

from optreport.errors import InputError
from optreport.study.fit.calibration import CERTAIN, Calibration
from optreport.study.fit.intervals import Intervals
from optreport.study.forest import Forest
from optreport.study.metrics import all_scores
from optreport.study.models.boosting.lightgbm_text import read_trees


def drawn(probabilities, generator):
    return (generator.random((len(probabilities), 1)) > probabilities.cumsum(axis=1)).sum(axis=1)


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_are_those_of_scikit_learn(classes):
    generator = np.random.default_rng(0)
    chances = softmax(generator.integers(3, size=(300, classes)), axis=1)  # with ties
    truth = drawn(chances, generator)
    scores, labels = (
        all_scores(truth, chances, list("abcd")[:classes], np.ones(classes)),
        chances.argmax(axis=1),
    )
    assert scores["log_loss"] == pytest.approx(peer.log_loss(truth, chances))
    assert scores["auc"] == pytest.approx(
        np.mean([peer.roc_auc_score(truth == i, chances[:, i]) for i in range(classes)])
    )
    assert scores["balanced_error"] == pytest.approx(1 - peer.balanced_accuracy_score(truth, labels))
    assert scores["recall:b"] == pytest.approx(peer.recall_score(truth == 1, labels == 1))


@pytest.mark.parametrize("classes", [2, 5])
def test_calibration_undoes_a_wrong_scale_and_offset(classes):
    generator = np.random.default_rng(0)
    logits = generator.normal(size=(20_000, classes)) * 1.5
    chances = softmax(logits, axis=1)
    scores = 0.01 * (logits + np.arange(classes))
    scores = scores if classes > 2 else np.diff(scores)
    calibration = Calibration.fit(scores, drawn(chances, generator), classes)
    assert calibration.slope == pytest.approx(100, rel=0.03)
    assert np.abs(calibration(scores) - chances).mean() < 0.005


def test_calibration_of_separable_backward_and_absent_classes():
    truth = np.repeat([0, 1], [30, 10])
    scores = 2.0 * truth[:, None] - 1
    assert Calibration.fit(scores, truth, 2)(scores)[[0, -1], 1] == pytest.approx([1 / 32, 11 / 12], rel=1e-3)
    assert Calibration.fit(-scores, truth, 2)(scores)[:, 1] == pytest.approx(0.25, abs=0.01)
    three = np.column_stack([-scores, scores, np.full(40, -CERTAIN)])
    chances = Calibration.fit(three, np.append(2, truth[1:]), 3)(three)
    assert not chances[:, 2].any() and np.array_equal(chances.argmax(axis=1), truth)


@pytest.mark.parametrize("rows", [19, 400, 5000])
def test_intervals_cover_skewed_noise_of_uneven_size(rows):
    generator, covered = np.random.default_rng(0), []
    for _ in range(200_000 // max(rows, 200)):
        predicted = generator.uniform(1, 10, rows + 1000)
        truth = predicted + predicted * (generator.exponential(size=rows + 1000) - 1)
        lower, upper = Intervals.fit(predicted[:rows], truth[:rows]).around(predicted, 0.9, None)
        inside = ((lower <= truth) & (truth <= upper))[rows:]
        covered.append([inside.mean(), inside[predicted[rows:] > 7].mean()])
    overall, where_large = np.mean(covered, axis=0)
    assert overall == pytest.approx(0.9, abs=0.008)
    assert rows < 5000 or where_large == pytest.approx(0.9, abs=0.02)


def test_a_level_that_the_rows_cannot_support_is_refused():
    intervals = Intervals.fit(np.zeros(19), np.arange(1.0, 20))
    assert np.concatenate(intervals.around(np.array([5.0]), 0.95, 0)) == pytest.approx([0, 24])
    with pytest.raises(InputError, match=r"up to 0\.95, not 0\.99"):
        intervals.around(np.zeros(1), 0.99, None)


@pytest.mark.parametrize("classes", [1, 3])
def test_stored_trees_predict_as_lightgbm_does(classes):
    generator = np.random.default_rng(0)
    x = np.column_stack([generator.normal(size=(3000, 2)), generator.integers(70, size=3000)])
    y = x[:, 0] * x[:, 1] + generator.normal(size=70)[x[:, 2].astype(int)]
    x[y > 1.5, 0], x[::9, 2] = np.nan, np.nan
    options = {"verbosity": -1, "num_threads": 1, "min_data_per_group": 5, "num_class": classes}
    options |= {"objective": "multiclass" if classes > 1 else "regression"}
    rows = lightgbm.Dataset(x, np.digitize(y, [-1, 1]), categorical_feature=[2])
    booster = lightgbm.train(options, rows, 20)
    trees = read_trees(booster.model_to_string(), np.nanmean(x, axis=0))
    x[:3, 2] = [-1, 70, 1e9]  # never seen
    forests = [Forest(trees, rounds * classes, np.arange(classes), np.zeros(classes)) for rounds in (5, 20)]
    for rounds, scores in zip((5, 20), Forest.scores_of(forests, x), strict=True):
        assert scores.squeeze() == pytest.approx(booster.predict(x, raw_score=True, num_iteration=rounds))
    assert trees.words.size

    gap, mean = x.copy(), x.copy()
    gap[:, 1], mean[:, 1] = np.nan, np.mean(x[:, 1])  # a column that had no gap in training
    assert np.array_equal(Forest.scores_of(forests, gap), Forest.scores_of(forests, mean))
