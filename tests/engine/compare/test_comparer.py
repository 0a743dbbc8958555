import numpy as np
import pytest

from cutline.engine.compare import lexicon
from cutline.engine.compare.comparer import Comparer
from cutline.errors import InputError
from cutline.records.fields import Field
from cutline.records.values import Values
from cutline.spec.levels import Comparison, Condition, Level
from tests.support.engine import records_of


def against_first(levels, fields=(), **columns):
    records = records_of(**columns)
    comparison = Comparison(name=records.columns[0], levels=levels)
    others = np.arange(1, len(records))
    return Comparer(Values(records, fields), [comparison]).gammas(0 * others, others)[:, 0].tolist()


def test_the_first_level_that_holds_wins_and_blanks_are_missing():
    levels = [Level(metric="exact"), Level(metric="levenshtein", cut=1)]
    assert against_first(levels, a=["José", "JOSE", "jos", "x", " ", None]) == [2, 1, 0, -1, -1]


def test_two_blanks_never_agree():
    assert against_first([Level(metric="exact")], a=["", ""]) == [-1]


def test_compound_levels_read_other_fields():
    crossed = [Condition(metric="exact", field=x, other=y) for x, y in ("ab", "ba")]
    levels = [Level(all=crossed), Level(any=crossed)]
    found = against_first(
        levels, a=["ann", "lee", "lee", "kim", None], b=["lee", "ann", "x", "ann", "y"]
    )
    assert found == [2, 1, 1, 0]


@pytest.mark.parametrize(
    ("step", "same", "different"),
    [
        ("prefix:2", "smart", "south"),
        ("suffix:2", "south", "smart"),
        ("phonetic", "smyth", "smits"),
        ("regex:m(.)[1]", "amit", "smart"),
        ("synonym", "Schmidt", "smyth"),
    ],
)
def test_steps_derive_what_is_compared(step, same, different):
    fields = [Field(name="a", synonyms=[["Smith", "schmidt"]])]
    levels = [Level(metric="exact", steps=[step])]
    assert against_first(levels, fields, a=["smith", same, different]) == [1, 0]


def test_a_field_can_leave_out_the_words_of_others():
    fields = [Field(name="full", without=["last"])]
    columns = {
        "full": ["Ann May Lee", "May Kim", "Lee", "Ann May, Roy"],
        "last": ["lee", "kim", "Lee", "roy"],
    }
    assert against_first([Level(metric="exact")], fields, **columns) == [0, -1, 1]


@pytest.mark.parametrize(
    ("level", "cause"),
    [
        (Level(metric="gap", cut=1), "number or date"),
        (Level(metric="exact", field="b"), "needs a column 'b'"),
        (Level(metric="exact", steps=["prefix:x"]), "prefix:3"),
        (Level(metric="exact", steps=["shout"]), "Unknown step"),
    ],
)
def test_a_level_that_cannot_run_names_the_cause(level, cause):
    with pytest.raises(InputError, match=cause):
        against_first([level], a=["1", "2"])


@pytest.mark.parametrize(("letters", "width"), [("aжéb", 1), (map(chr, range(19968, 20300)), 2)])
def test_a_huge_lexicon_has_narrow_symbols_if_they_fit(letters, width, monkeypatch):
    letters = list(letters)
    records = records_of(a=["ab", *(f"a{each}b" for each in letters), "ba", "xyz"])
    levels = (Level(metric="exact"), Level(metric="levenshtein", cut=1), Level())
    monkeypatch.setattr(lexicon, "MANY_SYMBOLS", 0)
    comparer = Comparer(Values(records, ()), [Comparison(name="a", levels=levels)])
    assert comparer.program.lexicon.symbols.itemsize == width
    others = np.arange(1, len(records))
    assert comparer.gammas(0 * others, others)[:, 0].tolist() == [1] * len(letters) + [0, 0]
