import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.errors import InputError
from cutline.review.differences import LONGEST, align, align_dates
from cutline.review.filters import PairFilter
from cutline.review.search import Search
from cutline.review.sheet import group_lines, pair_lines
from tests.support.reviewing import adopt, pairs_of, records

NAMES = ["José Núñez", "JOSE NUNEZ", "王小明", "Иван", None, "a.b (c)", "ab"]


def marked(value):
    return [value.text[start:end] for start, end in value.spans]


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("gerald", "jerald", [["g"], ["j"]]),
        ("1862-04-01", "1862-05-01", [["4"], ["5"]]),
        ("westminster", "london", [["westminster"], ["london"]]),
        ("JOSE\u0301", "josé", [[], []]),
        ("王小明", "王晓明", [["小"], ["晓"]]),
        ("henry falkland fenton", "henry fenton", [["falkland "], []]),
        ("T", "Thomas", [[], ["homas"]]),
        ("Acme", "The Acme Trading Company", [[], ["The ", " Trading Company"]]),
        ("x" * 10**6 + "a", "x" * 10**6 + "b", [["a"], ["b"]]),
    ],
    ids=["letter", "digit", "unlike", "case", "chinese", "word", "initial", "within", "megabyte"],
)
def test_only_what_differs_is_marked(left, right, expected):
    both = align(left, right)
    assert [marked(value) for value in both] == expected
    assert all(len(value.text) <= LONGEST + 1 for value in both)


@given(st.text("abc ", min_size=1, max_size=12), st.text("abc ", min_size=1, max_size=12))
def test_what_is_left_unmarked_is_common_to_both(left, right):
    def rest(value):
        return [
            c for at, c in enumerate(value.text) if not any(a <= at < b for a, b in value.spans)
        ]

    first, second = align(left, right)
    assert rest(first) == rest(second)


def test_a_direction_override_cannot_disguise_a_value():
    assert "\u202e" not in align("\u202enna", "ann")[0].text


@pytest.fixture
def named(project):
    data = records(NAMES, sources=[("register", 3), ("survey", 4)])
    return project.review.shown(adopt(project, data, {(0, 1): 5, (2, 3): 1, (5, 6): -1}))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("nunez JOSÉ", [0, 1]),
        ("小明", [2]),
        ("иВАН", [3]),
        (".b (", [5]),
        ("r4", [4]),
        ("zr", []),
        ("z" * 500, []),
    ],
    ids=["accents", "chinese", "cyrillic", "punctuation", "id", "across", "long"],
)
def test_search_finds_text_in_any_script(named, text, found):
    assert Search(named).find(text).records.tolist() == found


def test_filters_combine(named):
    assert pairs_of(PairFilter(low=0).queue(named)) == [(0, 1), (2, 3)]
    assert pairs_of(PairFilter(high=5, source="register").queue(named)) == [(2, 3)]
    assert pairs_of(PairFilter(column="name", text="иван").queue(named)) == [(2, 3)]
    with pytest.raises(InputError, match="no column 'age'"):
        PairFilter(column="age", text="1").rows(named)


def test_groups_mark_the_values_that_the_others_lack(project):
    run = adopt(project, records(["ann", "ann", "anne", "Ann", None]), {(0, 1): 1})
    (line,) = group_lines(project.review.shown(run), [np.arange(3), np.array([3]), np.array([4])])
    assert (line.values[0].text, marked(line.values[0])) == ("ann ×2,  anne", ["anne"])
    assert (marked(line.values[1]), line.values[2]) == ([], None)


def test_lines_carry_each_comparisons_bits_unless_blind(linked):
    run = linked.runs.current
    pair = np.array([run.pairs.left[-1], run.pairs.right[-1]])
    terms = run.explain(*pair)
    weighed = [
        line.bits
        for line in pair_lines(linked.review.shown(run), pair, terms)
        if line.bits is not None
    ]
    assert weighed == [term.bits for term in terms if term.comparison]
    assert {
        (line.bits, line.agreement) for line in pair_lines(linked.review.shown(run), pair, [])
    } == {(None, "")}


def test_search_and_pattern_filters_use_the_model(linked):
    run = linked.runs.current
    record = int(run.pairs.left[-1])
    best = run.pairs.weight[-1]
    for text in ("", run.records.key(int(run.pairs.right[-1]))[1][-1]):
        found = Search(linked.review.shown(run)).find(text, record)
        assert found.weights[0] == pytest.approx(best)
        assert record not in found.records and (np.diff(found.weights) <= 0).all()
    name, gammas = next(iter(run.pairs.gammas.items()))
    assert (
        sorted(PairFilter(gammas={name: 0}).rows(linked.review.shown(run)))
        == np.flatnonzero(gammas == 0).tolist()
    )


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("1978-09-01", "1.9.1978", [[], []]),
        ("1978-09-01", "01/09/1987", [["1978"], ["1987"]]),
        ("1978-09-01", "1978-09-02", [["1"], ["2"]]),
    ],
)
def test_the_spelling_of_a_date_is_no_difference(left, right, expected):
    assert [marked(value) for value in align_dates(left, right)] == expected
