from itertools import combinations
from math import log, log2

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

from cutline.workshop.bayes import Bayes
from cutline.workshop.cuts import best_cuts, ladder_evidence
from cutline.workshop.information import entropy, expected_evidence, mutual_information


def test_measures_agree_with_independent_libraries():
    table = np.random.default_rng(1).integers(0, 50, (3, 4))
    m, u = table[0] / table[0].sum(), (table[1] + 1) / (table[1] + 1).sum()
    assert entropy(table[0]) == pytest.approx(stats.entropy(table[0], base=2))
    assert expected_evidence(m, u) == pytest.approx(stats.entropy(m, u, base=2))
    nats = mutual_info_score(None, None, contingency=table)
    assert mutual_information(table.astype(float)) == pytest.approx(nats / log(2))


@pytest.mark.parametrize("seed", range(12))
def test_the_dynamic_programme_finds_the_best_of_all_cuts(seed):
    random = np.random.default_rng(seed)
    later, count = 1 + seed % 3, 1 + seed % 4
    m, u = random.random((2, 9, later)) ** 3
    m[random.random(m.shape) < 0.2] = 0
    m, u = m / m.sum(), u / u.sum()
    best = max(ladder_evidence(m, u, ends) for ends in combinations(range(1, 9), count))
    ends = best_cuts(m, u, count)
    assert len(set(ends)) == count
    assert ladder_evidence(m, u, ends) == pytest.approx(best)


def test_the_posterior_is_the_matches_share_of_the_shaded_area():
    bayes = Bayes(prior=0.1, m=0.95, u=0.01)
    assert bayes.posterior == pytest.approx(0.095 / (0.095 + 0.009))
    odds = bayes.posterior / (1 - bayes.posterior)
    assert log2(odds) == pytest.approx(bayes.weight + bayes.prior_bits)


@pytest.mark.parametrize("bits", [-30, 0, 12])
def test_adjusted_evidence_keeps_m_and_u_probabilities(bits):
    adjusted = Bayes(0.1, 0.5, 0.01).with_weight(bits)
    assert adjusted.weight == pytest.approx(bits)
    assert 0 < adjusted.m <= 1 and 0 < adjusted.u <= 1


def test_enlarging_the_picture_keeps_the_posterior():
    bayes = Bayes(prior=1e-6, m=0.5, u=2e-5)
    drawn = bayes.enlarged(bayes.best_enlargement)
    assert (drawn.posterior, drawn.u) == pytest.approx((bayes.posterior, 0.2))
