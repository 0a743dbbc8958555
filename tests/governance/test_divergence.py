import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from cutline.governance.divergence import (
    Observations,
    category_gap,
    chance_agreement,
    coarsen,
    jensen_shannon,
    u_gap,
)
from cutline.governance.policy import Limits

counts = st.lists(st.integers(0, 50), min_size=4, max_size=4).filter(any).map(np.array)


def clustered(rng, units, shares, copies=1):
    """Each unit repeats one value, which is as far from independent as records get."""
    sizes = rng.integers(1, copies + 1, units)
    values = rng.choice(len(shares), units, p=shares / shares.sum())
    return Observations(np.repeat(np.arange(units), sizes), np.repeat(values, sizes))


@given(counts, counts)
def test_the_divergence_equals_scipys(first, second):
    expected = np.nan_to_num(jensenshannon(first, second, base=2)) ** 2
    assert jensen_shannon(first, second) == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3)), min_size=2, max_size=20))
def test_u_is_the_share_of_agreeing_pairs_from_different_units(rows):
    agree = [a[1] == b[1] for a, b in itertools.combinations(rows, 2) if a[0] != b[0]]
    u, _ = chance_agreement(Observations(*np.array(rows).T))
    assert u == pytest.approx(np.mean(agree) if agree else 0)


@pytest.mark.parametrize(("old", "new", "copies"), [(30, 30, 1), (60, 600, 10), (800, 800, 10)])
def test_fresh_samples_stay_within_their_noise(old, new, copies):
    rng, shares = np.random.default_rng(old), 1 / np.arange(1, 9)
    for _ in range(40):
        samples = [clustered(rng, units, shares, copies) for units in (old, new)]
        for gap in (category_gap(*samples), u_gap(*samples)):
            assert gap.bits <= gap.noise


def test_a_real_change_stands_clear_of_the_noise():
    rng = np.random.default_rng(0)
    even, skewed = np.ones(20), np.array([12.0] + [1] * 19)
    samples = [clustered(rng, 1500, shares, 3) for shares in (even, skewed)]
    values, u = category_gap(*samples), u_gap(*samples)
    assert values.bits - values.noise > 0.1
    assert u.bits == pytest.approx(np.log2(np.square(skewed / 31).sum() * 20), abs=0.25)
    assert u.bits - u.noise > 1


def test_common_values_keep_their_own_category_and_rare_ones_share_ranges():
    assert coarsen(np.array([1, 90, 1, 1, 50, 1, 1]), 2).tolist() == [0, 2, 0, 0, 3, 1, 1]


def test_whole_households_in_samples_of_different_sizes_leave_u_within_its_limit():
    def households(size, seed):
        members = np.random.default_rng(seed).integers(1, 6, size // 3)
        addresses = np.repeat(np.arange(len(members)), members)
        return Observations(np.arange(len(addresses)), addresses)

    for size in (1000, 5000, 50_000):
        gap = u_gap(households(500, 0), households(size, 1))
        assert gap.bits - gap.noise < Limits().u
