import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.errors import InputError
from cutline.review.differences import LONGEST, align
from cutline.review.filters import PairFilter
from cutline.review.search import Search
from cutline.review.sheet import pair_lines, subjects
from cutline.review.variants import variants
from tests.support.reviewing import adopt, pairs_of, records

NAMES = ["José Núñez", "JOSE NUNEZ", "王小明", "Иван", None, "a.b (c)", "ab"]


def marked(value):
    return [value.text[start:end] for start, end in value.spans]


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("gerald", "jerald", [["gerald"], ["jerald"]]),
        ("66 Elm St.", "76 elm st", [["66"], ["76"]]),
        ("Nash, Henry O'Neil", "Henry O'Neil Nash", [[], []]),
        ("Flat 1, 23 Elm", "Flat 23, 1 Elm", [["23"], ["23"]]),
        ("westminster", "london", [["westminster"], ["london"]]),
        ("JOSE\u0301", "josé", [[], []]),
        ("王小明", "王晓明", [["小"], ["晓"]]),
        ("henry falkland fenton", "henry fenton", [["falkland"], []]),
        ("T", "Thomas", [["T"], ["Thomas"]]),
        ("Acme", "The Acme Trading Company", [[], ["The", "Trading Company"]]),
        ("x " * 10**6 + "a", "x " * 10**6 + "b", [["a"], ["b"]]),
    ],
    ids=[
        "letter",
        "number",
        "order",
        "flat",
        "unlike",
        "case",
        "chinese",
        "word",
        "initial",
        "within",
        "megabyte",
    ],
)
def test_only_what_differs_is_marked(left, right, expected):
    both = align(left, right)
    assert [marked(value) for value in both] == expected
    assert all(len(value.text) <= LONGEST + 1 for value in both)


@given(st.text("ab1 ", min_size=1, max_size=12), st.text("ab1 ", min_size=1, max_size=12))
def test_what_is_left_unmarked_is_common_to_both(left, right):
    def rest(value):
        kept = (
            c for at, c in enumerate(value.text) if not any(a <= at < b for a, b in value.spans)
        )
        return sorted("".join(kept).replace(" ", ""))

    first, second = align(left, right)
    assert rest(first) == rest(second)


def test_a_misspelt_word_shows_its_letter_and_a_number_is_whole():
    assert [value.letters for value in align("Oswaldo", "OswaIdo")] == [((4, 5),), ((4, 5),)]
    assert [marked(value) for value in align("-1,500", "1,500", "number")] == [
        ["-1,500"],
        ["1,500"],
    ]
    assert [marked(value) for value in align("583-8281", "5838281", "code")] == [[], []]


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


def test_groups_mark_the_words_that_the_others_lack(project):
    run = adopt(project, records(["ann", "ANN", "anne", "Ann", None]), {(0, 1): 1})
    shown = project.review.shown(run)
    (line,) = variants(shown, [np.arange(3), np.array([3]), np.array([4])], subjects(shown)).lines
    assert (line.values[0].text, marked(line.values[0])) == ("ann\u00a0×2  ·  anne", ["anne"])
    assert (marked(line.values[1]), line.values[2]) == ([], None)


def test_like_records_share_a_variant_and_the_odd_one_comes_first(project):
    names = ["Elm School", "ELM SCHOOL.", "Elm School", "Oak Nursery", "Elm School Annex"]
    run = adopt(project, records(names, phone=["1", "1", None, "2", "1"]), {(0, 1): 1})
    shown = project.review.shown(run)
    rows = variants(shown, [np.arange(5)], subjects(shown)).rows
    assert [row.records.tolist() for row in rows] == [[3], [4], [0, 1, 2]]
    assert marked(rows[1].cells[0]) == ["Annex"]


def test_looking_up_forgives_a_slip_and_covers_the_records_own_file(named):
    assert Search(named).look_up("ивна").records[0] == 3
    assert Search(named).look_up("nunez", like=0).records[0] == 1
    assert Search(named).look_up("jose nunes", like=3).records[:2].tolist() == [0, 1]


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
        ("1978-09-01", "1978-09-02", [["01"], ["02"]]),
        ("05/07/1988", "07/05/1988", [["05", "07"], ["07", "05"]]),
        ("1 Sep 1978", "19780902", [["1"], ["02"]]),
    ],
)
def test_the_spelling_of_a_date_is_no_difference(left, right, expected):
    assert [marked(value) for value in align(left, right, "date")] == expected
