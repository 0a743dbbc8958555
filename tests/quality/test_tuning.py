from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from cutline.errors import InputError
from cutline.quality.tuning import (
    PROBABILITY_GRID,
    Labelled,
    even_grid,
    non_match_weight,
    tune,
    tune_probabilities,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PAIRS = st.lists(st.tuples(st.integers(-4, 4), st.booleans()), min_size=1, max_size=25)
REFERENCE = {
    "accuracy": metrics.accuracy_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "mcc": metrics.matthews_corrcoef,
}


@given(PAIRS, st.integers(-5, 5))
def test_counts_and_rates_agree_with_scikit_learn(pairs, threshold):
    scores, labels = map(np.array, zip(*pairs, strict=True))
    found = tune(Labelled.of(scores, labels), grid=[threshold])
    matrix = metrics.confusion_matrix(labels, scores >= threshold, labels=[False, True])
    assert [found.tn, found.fp, found.fn, found.tp] == matrix.ravel().tolist()
    for name, rate in REFERENCE.items():
        assert vars(found)[name] == pytest.approx(rate(labels, scores >= threshold))


@given(PAIRS, st.sampled_from(["f1", "mcc"]))
def test_the_tuner_takes_the_lowest_of_the_best_distinct_scores(pairs, metric):
    scores, labels = map(np.array, zip(*pairs, strict=True))
    rates = {t: round(REFERENCE[metric](labels, scores >= t), 12) for t in np.unique(scores)}
    assert tune(Labelled.of(scores, labels), metric).threshold == max(rates, key=rates.get)


def test_a_match_share_weights_the_rates_and_leaves_the_counts():
    random = np.random.default_rng(1)
    labels = np.arange(1000) < 100
    scores = np.clip(random.normal(0.3 + 0.4 * labels, 0.15), 0, 1)
    found = tune_probabilities(scores, labels, match_share=0.001)
    weights = np.where(labels, 1, 111)
    rates = [REFERENCE["mcc"](labels, scores >= t, sample_weight=weights) for t in PROBABILITY_GRID]
    assert found.threshold == PROBABILITY_GRID[np.argmax(rates)]
    assert found.threshold > tune_probabilities(scores, labels).threshold
    assert found.fp + found.tn == 900
    for name, rate in REFERENCE.items():
        expected = rate(labels, scores >= found.threshold, sample_weight=weights)
        assert vars(found)[name] == pytest.approx(expected)


def test_a_tenth_labelled_and_a_thousandth_true_weighs_111():
    assert non_match_weight(0.1, 0.001) == pytest.approx(111)


def test_all_pairs_labels_equal_the_materialised_ones():
    random = np.random.default_rng(2)
    truth = random.random((30, 40)) < 0.05
    scores = np.where(random.random((30, 40)) < 0.5, random.normal(2 * truth), -np.inf)
    scored = np.isfinite(scores)
    lazy = Labelled.of_all_pairs(np.argwhere(scored), scores[scored], np.argwhere(truth), (30, 40))
    grid = even_grid(-2, 4, 0.1)
    assert tune(lazy, grid=grid) == tune(Labelled.of(scores.ravel(), truth.ravel()), grid=grid)


def test_all_pairs_of_two_registers_need_no_memory():
    labelled = Labelled.of_all_pairs([(0, 0), (1, 2)], [0.9, 0.8], [(0, 0), (5, 5)], (10**7, 10**7))
    found = tune(labelled)
    assert (found.tp, found.fp, found.fn, found.tn) == (1, 0, 1, 10**14 - 2)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: tune_probabilities([0.5, np.nan], [0, 1]),
        lambda: tune_probabilities([0.5], [0, 1]),
        lambda: tune_probabilities([0.5, 0.6], [0, 2]),
        lambda: tune_probabilities([0.5, 0.6], [0, 1], match_share=1),
        lambda: tune_probabilities([0.5, 0.6], [1, 1], match_share=0.1),
        lambda: tune(Labelled.of([], [])),
        lambda: even_grid(0, 1, 0),
        lambda: even_grid(1, 0, 0.1),
        lambda: even_grid(0, np.inf, 0.1),
    ],
)
def test_bad_input_is_refused(attempt):
    with pytest.raises(InputError):
        attempt()


def test_the_manuals_example_runs():
    page = (files("cutline_resources") / "manual" / "thresholds.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["best"].f1 == 0.8
