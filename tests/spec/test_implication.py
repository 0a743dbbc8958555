from itertools import combinations_with_replacement, product

import pytest
from rapidfuzz.distance import DamerauLevenshtein, Jaro, JaroWinkler, Levenshtein, Prefix

from cutline.spec.implication import implies
from cutline.spec.levels import Condition

EXACT = Condition(metric="exact")


def cut(metric, value, **more):
    return Condition(metric=metric, cut=value, **more)


@pytest.mark.parametrize(
    ("strong", "weak", "expected"),
    [
        (cut("jaro_winkler", 0.9), cut("jaro_winkler", 0.8), True),
        (cut("jaro_winkler", 0.8), cut("jaro_winkler", 0.9), False),
        (cut("levenshtein", 1), cut("jaro_winkler", 0.88), False),
        (EXACT, Condition(metric="exact", steps=("phonetic",)), True),
        (Condition(metric="exact", steps=("phonetic",)), EXACT, False),
        (EXACT, cut("shared", 2), False),
        (EXACT, cut("gap", 1, field="other"), False),
        (Condition(metric="exact", other="surname"), EXACT, False),
        (Condition(all=(EXACT, cut("gap", 1, field="age"))), cut("damerau", 1), True),
        (Condition(any=(EXACT, cut("gap", 1, field="age"))), cut("damerau", 1), False),
        (EXACT, Condition(any=(cut("damerau", 1), cut("gap", 1, field="age"))), True),
        (EXACT, Condition(all=(cut("damerau", 1), cut("gap", 1, field="age"))), False),
        (cut("km", 5), Condition(), True),
    ],
)
def test_cases(strong, weak, expected):
    assert implies(strong, weak, "name") is expected


def test_equal_text_implies_no_gap_where_some_values_are_not_numbers():
    assert not implies(EXACT, cut("gap", 30), "born", lambda *_: False)


def test_no_claimed_implication_has_a_counterexample():
    words = ["".join(w) for size in range(1, 5) for w in product("abc", repeat=size)]
    pairs = list(combinations_with_replacement(words, 2))
    passing = {EXACT: {(a, b) for a, b in pairs if a == b}}
    for name, metric in (("jaro", Jaro), ("jaro_winkler", JaroWinkler)):
        for c in (0.7, 0.8, 0.9):
            passing[cut(name, c)] = {pair for pair in pairs if metric.similarity(*pair) >= c}
    for name, metric in (("levenshtein", Levenshtein), ("damerau", DamerauLevenshtein)):
        for c in (1, 2, 3):
            passing[cut(name, c)] = {pair for pair in pairs if metric.distance(*pair) <= c}
    for c in (0.5, 1):
        passing[cut("start", c)] = {
            (a, b) for a, b in pairs if Prefix.similarity(a, b) >= c * min(len(a), len(b))
        }
    claimed = [(a, b) for a, b in product(passing, repeat=2) if a != b and implies(a, b, "name")]
    assert len(claimed) > 30
    assert all(passing[a] <= passing[b] for a, b in claimed)
