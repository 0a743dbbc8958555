import numpy as np
import pytest

from cutline.engine.model import census
from cutline.engine.model.fixed import fixed_model
from cutline.engine.scoring.scorer import Scorer, prepare
from cutline.spec.draft import draft_spec
from cutline.spec.levels import Comparison, Level
from cutline.spec.spec import Spec
from cutline.synthetic.people import people
from tests.support.engine import every_pair, records_of


@pytest.fixture(scope="module")
def counted():
    records = people(700, 5).records()
    spec = draft_spec(records)
    gammas = prepare(records, spec).comparer.gammas(*every_pair(records))
    levels = [len(comparison.levels) for comparison in spec.comparisons]
    return (
        records,
        spec,
        [np.bincount(gammas[:, c] + 1, minlength=n + 1)[1:] for c, n in enumerate(levels)],
    )


def test_the_census_equals_counting_every_pair(counted):
    records, spec, expected = counted
    taken = prepare(records, spec)
    for c, counts in enumerate(expected):
        np.testing.assert_allclose(taken.of(c).pairs, counts, err_msg=spec.comparisons[c].name)


def test_a_sampled_census_keeps_exact_agreement_exact_and_the_rest_close(counted, monkeypatch):
    monkeypatch.setattr(census, "JOIN_SIDE", 300)
    records, spec, expected = counted
    taken = prepare(records, spec)
    for c, counts in enumerate(expected):
        assert taken.of(c).pairs[-1] == counts[-1]
        np.testing.assert_allclose(taken.of(c).pairs[counts > 500], counts[counts > 500], rtol=0.3)


def scorer_of(values, frequency):
    levels = [
        Level(metric="exact", m=0.8, u=0.01),
        Level(metric="levenshtein", cut=1, m=0.1, u=0.02),
    ]
    comparison = Comparison(name="a", levels=levels, frequency=frequency)
    spec = Spec(comparisons=[comparison], weight_includes_prior=False)
    return Scorer(records_of(a=values), fixed_model(spec))


def test_full_adjustment_replaces_u_by_the_values_share():
    scorer = scorer_of(["ann"] * 6 + ["bob"] * 2 + [None] * 3, "full")
    weights = scorer.score_pairs(np.array([0, 6]), np.array([1, 7])).weight
    np.testing.assert_allclose(weights, np.log2([0.8 / (6 / 8), 0.8 / (2 / 8)]))


def test_a_near_miss_of_a_common_value_weighs_less_than_one_of_a_rare_value():
    scorer = scorer_of(["anne"] * 40 + ["anna", "zoey", "zoe"], "full")
    common, rare = scorer.score_pairs(np.array([0, 41]), np.array([40, 42])).weight
    assert rare - common == pytest.approx(np.log2(40.5 / 1.5) / 2)
