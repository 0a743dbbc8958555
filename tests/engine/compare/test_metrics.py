"""Each kernel against an independent implementation."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import DamerauLevenshtein, Jaro, JaroWinkler, Levenshtein, Prefix
from sklearn.metrics.pairwise import haversine_distances

from cutline.records.columns import Column
from tests.support.measure import measure

REFERENCES = {
    "jaro": Jaro.similarity,
    "jaro_winkler": JaroWinkler.similarity,
    "levenshtein": Levenshtein.distance,
    "damerau": DamerauLevenshtein.distance,
    "start": lambda a, b: Prefix.similarity(a, b) / max(min(len(a), len(b)), 1),
}
texts = st.one_of(
    st.text(max_size=12),
    st.text("abc", max_size=9),
    st.text("aé中😀 ", min_size=60, max_size=140),
)


def measured(values, metric, numbers=None, **options):
    a, b = np.divmod(np.arange(len(values) ** 2), len(values))
    column = Column(np.arange(len(values)), pa.array(values, pa.string()), numbers)
    return measure(column, metric, a, b, **options).reshape(len(values), -1)


@pytest.mark.parametrize("metric", REFERENCES)
@settings(max_examples=100)
@given(st.lists(texts, min_size=1, max_size=8))
def test_string_kernels_equal_their_references(metric, values):
    values = ["", *values]
    expected = [[REFERENCES[metric](a, b) for b in values] for a in values]
    assert measured(values, metric).tolist() == expected


@pytest.mark.parametrize("metric", ["levenshtein", "damerau"])
@pytest.mark.parametrize("limit", [0, 1, 2, 3, 6])
def test_edit_distances_are_right_up_to_their_limit(metric, limit):
    rng = np.random.default_rng(limit)
    values = ["".join(rng.choice(list("abcd"), rng.integers(8))) for _ in range(200)]
    expected = [[min(REFERENCES[metric](a, b), limit + 1) for b in values] for a in values]
    assert measured(values, metric, limit=limit).tolist() == expected


def test_a_megabyte_of_text_is_measured():
    long = "ab" * 500_000
    assert measured([long, long[:-1] + "c"], "damerau", limit=2)[0, 1] == 1
    assert measured([long, long[:-1] + "c"], "jaro")[0, 1] == pytest.approx(1, abs=1e-5)


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "c", "d", "ee"]), min_size=1), min_size=1, max_size=6
    )
)
def test_set_scores_equal_those_of_python_sets(lists):
    values, sets = [" ".join(words) for words in lists], [set(words) for words in lists]
    for metric, score in {
        "shared": lambda a, b: len(a & b),
        "jaccard": lambda a, b: len(a & b) / len(a | b),
        "overlap": lambda a, b: len(a & b) / min(len(a), len(b)),
    }.items():
        assert measured(values, metric).tolist() == [[score(a, b) for b in sets] for a in sets]


def test_distance_on_the_globe_equals_scikit_learns():
    points = np.random.default_rng(0).uniform((-90, -180), (90, 180), (30, 2))
    found = measured(list(map(str, points)), "km", points)
    np.testing.assert_allclose(found, 6371 * haversine_distances(np.radians(points)), atol=1e-6)


def test_gaps_know_their_direction_and_skip_what_is_no_number():
    numbers = np.array([10.0, 8.0, np.nan])
    values = ["10", "8", "x"]
    np.testing.assert_equal(measured(values, "gap", numbers)[0], [0, 2, np.nan])
    np.testing.assert_equal(measured(values, "rise", numbers)[:2, :2], [[0, np.nan], [2, 0]])
    np.testing.assert_equal(measured(values, "fall", numbers)[:2, :2], [[0, 2], [np.nan, 0]])
    assert measured(values, "relative_gap", numbers)[1, 0] == pytest.approx(0.2)
