from functools import partial

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from cutline.engine.model.model import LevelFit, Parameter
from cutline.errors import InputError
from cutline.spec.implication import implies
from cutline.spec.levels import Comparison, Level
from cutline.workshop.information import g_squared, p_value
from cutline.workshop.merging import Criteria, merge_levels, pattern_bits

EXACT = Level(metric="exact")
REFERENCE = [(0.5641, 0.002981), (0.2286, 0.001097), (0.0188, 0.001879), (0.1584, 0.962689)]


def jw(cut, **more):
    return Level(metric="jaro_winkler", cut=cut, **more)


def merge(levels, values, frequency="none", **criteria):
    comparison = Comparison(name="surname", levels=levels, frequency=frequency)
    fits = [LevelFit(m=Parameter(value=m), u=Parameter(value=u)) for m, u in values]
    test = partial(implies, subject="surname")
    return merge_levels(comparison, fits, 6_512, 110_570 - 6_512, Criteria(**criteria), test)


def test_reference_table():
    merged = merge((EXACT, jw(0.9), jw(0.8)), REFERENCE)
    first, second, third = merged.tests
    assert (round(first.g2, 1), round(first.p, 2), round(first.gap, 2)) == (0.7, 0.39, 0.14)
    assert (round(second.g2, -1), round(second.gap, 2), second.pooled) == (540, 4.28, True)
    assert (round(third.g2, -1), round(third.gap, 2), third.pooled) == (690, 5.93, False)
    assert [test.verdict for test in merged.tests] == ["merge", "keep", "keep"]
    assert merged.comparison.levels == (jw(0.9), jw(0.8), Level())


def test_a_small_gap_merges_a_significant_difference():
    merged = merge((EXACT, jw(0.9), jw(0.8)), REFERENCE, min_gap=4.3)
    assert merged.comparison.levels == (jw(0.8), Level())
    assert merged.tests[1].p < 1e-100


def test_a_higher_alpha_keeps_the_level():
    assert merge((EXACT, jw(0.9), jw(0.8)), REFERENCE, alpha=0.5).tests[0].verdict == "keep"


def test_an_edit_distance_is_refused_a_merge_into_jaro_winkler():
    levels = (Level(metric="levenshtein", cut=1), jw(0.88), jw(0.8))
    merged = merge(levels, REFERENCE)
    assert merged.tests[0].verdict == "refused"
    assert "does not imply" in merged.tests[0].note
    assert not merged.tests[1].pooled
    assert merged.comparison.levels[:3] == levels


def test_the_frequency_adjustment_moves_with_the_exact_level():
    merged = merge((EXACT, jw(0.9, frequency_weight=0), jw(0.8)), REFERENCE, "full")
    assert merged.comparison.levels[0].frequency_weight == 1
    assert "moves to “Jaro-Winkler ≥ 0.9”" in merged.tests[0].note


def test_the_last_test_is_never_merged_away():
    merged = merge((EXACT, jw(0.9), jw(0.8)), REFERENCE, min_gap=100)
    assert merged.comparison.levels == (jw(0.8), Level())
    assert merged.tests[-1].verdict == "refused"


def test_a_pooled_value_is_fixed_only_when_both_parts_were():
    levels = (Level(metric="exact", m=0.5, u=0.003), jw(0.9, m=0.25), jw(0.8))
    pooled = merge(levels, REFERENCE).comparison.levels[0]
    assert (pooled.m, pooled.u) == (0.75, None)


def test_pattern_bits_leave_room_for_missing():
    four = Comparison(name="a", levels=(EXACT, jw(0.9), jw(0.8)))
    three = Comparison(name="b", levels=(EXACT, jw(0.9)))
    assert (pattern_bits([four]), pattern_bits([four, three])) == (3, 5)


@pytest.mark.parametrize("bad", [{"alpha": 0}, {"alpha": 2}, {"min_gap": -1}, {"min_gap": np.nan}])
def test_impossible_criteria_are_refused(bad):
    with pytest.raises(InputError):
        Criteria(**bad)


def test_g_squared_agrees_with_scipy():
    for table in np.random.default_rng(0).integers(1, 500, (30, 2, 2)).astype(float):
        reference = chi2_contingency(table, correction=False, lambda_="log-likelihood")
        assert g_squared(table) == pytest.approx(reference.statistic)
        assert p_value(g_squared(table)) == pytest.approx(reference.pvalue)
