import numpy as np
import pytest
from scipy import stats

from cutline.errors import Refused
from cutline.quality.acceptance import rule_for
from cutline.quality.suggest import Best, CostRatio, ErrorBounds, PrecisionAtLeast, ReviewBudget
from cutline.thresholds import Thresholds
from tests.support.sampling import Population


@pytest.fixture(scope="module")
def pairs():
    return Population.invented(40_000)


def test_the_best_f1_beats_its_neighbours(pairs):
    truth = pairs.truth()
    best = Best("f1").suggest(truth).thresholds.accept
    assert max((-1, -0.1, 0, 0.1, 1), key=lambda d: truth.assess(best + d).f1.estimate) == 0


def test_a_precision_target_is_met_at_the_lower_limit(pairs):
    figures = pairs.figures(next(pairs.samples(1, 1000)))
    accept = PrecisionAtLeast(0.95).suggest(figures).thresholds.accept
    assert figures.assess(accept).precision.low >= 0.95 > figures.assess(accept - 0.1).precision.low
    assert pairs.truth().assess(accept).precision.estimate >= 0.95


def test_a_small_sample_cannot_show_a_high_precision(pairs):
    with pytest.raises(Refused, match="further wave"):
        PrecisionAtLeast(0.999).suggest(pairs.figures(next(pairs.samples(1, 100))))


def test_a_cost_ratio_cuts_at_its_own_log_odds_when_the_model_is_calibrated(pairs):
    assert CostRatio(8).suggest(pairs.truth()).thresholds.accept == pytest.approx(3, abs=0.8)


def test_both_error_bounds_hold_and_are_tight(pairs):
    found = ErrorBounds(0.001, 0.005).suggest(pairs.truth())
    matches, others = pairs.frame.weight[pairs.is_match], pairs.frame.weight[~pairs.is_match]
    assert (
        np.mean(others >= found.thresholds.accept)
        <= 0.001
        < np.mean(others >= found.thresholds.accept - 0.1)
    )
    assert (
        np.mean(matches < found.thresholds.reject)
        <= 0.005
        < np.mean(matches < found.thresholds.reject + 0.1)
    )


def test_a_budget_is_kept_and_buys_f1(pairs):
    truth, results = pairs.truth(), []
    for hours in (0, 2, 8):
        found = ReviewBudget(hours, 10).suggest(truth)
        assert (
            truth.row_of(found.thresholds.accept) - truth.row_of(found.thresholds.reject)
            <= hours * 360
        )
        results.append(truth.after_review(found.thresholds).f1.estimate)
    assert results[0] < results[1] < results[2]


def test_the_result_after_review_is_that_of_deciding_the_band_rightly(pairs):
    weight = pairs.frame.weight
    links = (weight >= 3) | ((weight >= -2) & pairs.is_match)
    found = pairs.truth().after_review(Thresholds.of(3, -2))
    assert found.accepted == links.sum()
    assert found.precision.estimate == pytest.approx(pairs.is_match[links].mean())
    assert found.recall.estimate == pytest.approx(links[pairs.is_match].mean())


def test_the_roundest_threshold_accepts_the_same_pairs(pairs):
    truth, exact = pairs.truth(), float(pairs.frame.weight[35_000])
    assert truth.row_of(truth.roundest(exact)) == 35_000
    assert len(str(truth.roundest(exact))) < len(str(exact))


@pytest.mark.parametrize(
    ("size", "tolerance"), [(100_000, 0.05), (5000, 0.01), (30, 0.1), (1, 0.5)]
)
def test_an_acceptance_rule_keeps_both_risks(size, tolerance):
    rule = rule_for(size, tolerance)
    bad, good = np.ceil(tolerance * size), int(tolerance * size / 4)
    assert stats.hypergeom.cdf(rule.allowed, size, bad, rule.size) <= 0.05
    assert stats.hypergeom.cdf(rule.allowed, size, good, rule.size) >= 0.90
    assert rule.size == 1 or stats.hypergeom.cdf(rule.allowed, size, bad, rule.size - 1) > 0.05
