"""The metrics on tokens, against scikit-learn and plain Python."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from cutline.engine.compare.comparer import Comparer
from cutline.records.tokens import tokenize
from cutline.records.values import Values
from cutline.spec.levels import Comparison, Level
from tests.engine.compare.test_metrics import measured
from tests.support.engine import records_of

ANALYSERS = {
    "words": {"token_pattern": r"\S+"},
    "grams": {"analyzer": "char_wb", "ngram_range": (3, 3)},
}


def words_of(value):
    return re.sub(r"[*#]", " ", re.sub(r"[-/.']", "", value))


@pytest.mark.parametrize("metric", ANALYSERS)
@settings(max_examples=100)
@given(st.lists(st.text("ab1é中😀  -'*", max_size=14), max_size=10))
def test_cosines_equal_scikit_learns(metric, values):
    values = list(dict.fromkeys(["ab", *values]))
    counter = CountVectorizer(binary=True, preprocessor=words_of, **ANALYSERS[metric])
    has = counter.fit_transform(values).toarray()
    expected = cosine_similarity(has * np.log((len(values) + 1) / has.sum(axis=0)))
    np.fill_diagonal(expected, 1)
    np.testing.assert_allclose(measured(values, metric), expected, atol=1e-3)


@given(st.lists(st.text("012ab #-", max_size=9), min_size=1, max_size=8, unique=True))
@example(["2 oak st #2", "2 oak st #7", "2 oak st", "02 oak st #b", "2b oak st", "oak st"])
def test_numbers_conflict_when_each_text_has_one_that_the_other_lacks(values):
    def numerals(value):
        found = re.findall(r"(\d+|(?<=#)(?=[ab](?!\w)))([ab](?!\w))?", value)
        return Counter((digits.lstrip("0"), letter) for digits, letter in found)

    sets = list(map(numerals, values))
    expected = [[min((a - b).total(), (b - a).total()) for b in sets] for a in sets]
    assert measured(values, "numerals").tolist() == expected


def test_a_vocabulary_outgrows_its_first_table():
    tokens = tokenize(pa.array([f"w{n} w{n // 2} all" for n in range(40_000)]), "words")
    assert len(tokens.hashes) == 40_001
    assert np.bincount(tokens.holders)[[1, 2, 3, 40_000]].tolist() == [20_000, 1, 19_999, 1]


def test_stored_rarities_weigh_new_records_as_the_run_that_counted_them():
    names = ["oak bakery", "oak bakers", "elm bakery", "ash bakery", "fir garage"]
    levels = [Level(metric="grams", cut=cut / 50) for cut in range(50, 0, -1)]

    def level(values):
        comparer = Comparer(values, [Comparison(name="name", levels=levels)])
        return comparer.gammas(np.array([0]), np.array([1]))[0, 0]

    run = Values(records_of(name=names), ())
    before = level(run)
    later = records_of(name=[*names, *(f"oak {n}" for n in range(50))])
    frozen = Values(later, ())
    frozen.rarities.update(run.rarities)
    assert level(frozen) == before != level(Values(later, ()))
