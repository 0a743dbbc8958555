"""The kinds and levels that columns of several words are given."""

import numpy as np
import pandas as pd
import pytest

from cutline.engine.compare.comparer import Comparer
from cutline.records.read import load_records
from cutline.records.values import Values
from cutline.spec.checks import problems
from cutline.spec.draft import draft_spec
from tests.support.engine import records_of

WORDS = [a + b for a in ("oak", "elm", "fern", "holt", "mar") for b in ("ley", "wick", "by", "ton")]
STREETS = [f"{n + 1} {word} Road" for n, word in enumerate(WORDS)]


def notes(size):
    rng = np.random.default_rng(0)
    return [" ".join(f"w{n}x" for n in rng.integers(5000, size=size)) + "; end" for _ in WORDS]


@pytest.mark.parametrize(
    ("header", "cells", "kind"),
    [
        (
            "c1",
            [f"{word} Motors {('Ltd', 'G.m.b.H.', '')[len(word) % 3]}" for word in WORDS],
            "firm",
        ),
        ("employer", WORDS, "firm"),
        ("c1", STREETS, "address"),
        ("Adresse", [f"{word}gasse {n}" for n, word in enumerate(WORDS)], "address"),
        ("c1", [f"A short history of {word}" for word in WORDS], "text"),
        ("c1", [f"A{n}B**C{n}D**H04L" for n in range(20)], "text"),
        ("c1", [f"{word} steel kettle with filter | 2 litres" for word in WORDS], "text"),
        ("c1", [f"{word} smith; ann lee" for word in WORDS], "list"),
        ("company_notes", notes(2_000), "prose"),
    ],
)
def test_a_column_of_words_gets_its_kind_and_levels_that_can_all_be_reached(header, cells, kind):
    records = records_of(**{header: cells})
    spec = draft_spec(records)
    assert spec.field(header).kind == kind
    assert problems(spec, records.columns) == []


def level_of(cells, a, b):
    records = records_of(c1=[a, b, *cells])
    spec = draft_spec(records)
    comparer = Comparer(Values(records, spec.fields), spec.comparisons)
    return spec.comparisons[0].level(comparer.gammas(np.array([0]), np.array([1]))[0, 0])


@pytest.mark.parametrize(
    ("other", "agree"),
    [
        ("12 Quarry Rd", True),
        ("Flat 2, 12 Quarry Road", True),
        ("12 Quarry Road Apt 7", False),
        ("14 Quarry Road Apt 2", False),
    ],
)
def test_a_number_in_an_address_counts_for_or_against(other, agree):
    level = level_of(STREETS, "12 Quarry Road Apt 2", other)
    assert level.always != agree


def test_another_model_number_counts_against_a_product():
    others = [f"{word} wide angle camera lens kit X{n}00" for n, word in enumerate(WORDS)]
    name = "Lumora Vista compact travel zoom camera SD-4100"
    same = level_of(others, name, "Lumora SD4100 Vista travel zoom camera, black")
    other = level_of(others, name, name.replace("4100", "4200"))
    assert same.match_share >= other.match_share and "other numbers" in other.label


def test_only_the_start_of_long_prose_is_read():
    start = notes(500)[0]
    assert level_of(notes(600), start + " one ending", start + " another").metric == "exact"


@pytest.mark.parametrize(("header", "personal"), [("Site name", "address"), ("name", "name")])
def test_sites_are_told_apart_by_their_address_and_others_by_their_name(header, personal):
    names = [f"The {word} day nursery and school" for word in WORDS]
    spec = draft_spec(records_of(**{header: names, "address": STREETS}))
    assert [c.name for c in spec.comparisons if c.personal] == [personal]


@pytest.mark.parametrize(("width", "metric"), [(15, "jaro_winkler"), (99, "grams")])
def test_text_that_was_cut_short_is_compared_from_its_start(width, metric):
    memos = [f"{'x' * (n % 12)}{chr(97 + n % 26)} paid {'y' * (n % 7)}"[:width] for n in range(300)]
    records = records_of(memo=memos, amount=[f"{n}.50" for n in range(300)])
    spec = draft_spec(records)
    assert metric in {test.metric for each in spec.comparisons[0].levels for test in each.tests()}
    assert problems(spec, records.columns) == []


def test_a_type_of_business_is_not_taken_for_its_name_under_unknown_headers():
    words = WORDS[:16]
    types = [word + "ish" for word in words] + [word + "ese" for word in words]
    rows = [
        (f"{one} {other} kitchen", f"{16 * i + j + 1} {other} street", types[(i + 3 * j) % 32])
        for i, one in enumerate(words)
        for j, other in enumerate(words)
    ]
    rows += [(name, address, types[0]) for name, address, _ in rows[:40]]
    records = load_records(pd.DataFrame(rows, columns=["a", "b", "c"])).records
    spec = draft_spec(records)
    assert [spec.field(c.subject).inputs for c in spec.comparisons if c.personal] == [("a",)]


@pytest.mark.parametrize("related", [True, False])
def test_sites_are_known_by_the_related_names_at_one_address(related):
    own = [one + other for one in WORDS[:8] for other in WORDS[:8]]
    second = own if related else own[1:] + own[:1]
    names = [f"{word} day nursery and school of the north" for word in own]
    names += [f"city trust for the young at {word} hall" for word in second]
    streets = [f"{number + 1} {word} street" for number, word in enumerate(own[::-1])] * 2
    spec = draft_spec(records_of(a=names, b=streets))
    assert ("b" in [c.name for c in spec.comparisons if c.personal]) == related


@pytest.mark.parametrize(("header", "missing"), [("price", ("0.0",)), ("income", ())])
def test_a_price_of_zero_is_unknown(header, missing):
    amounts = ["0.0" if n % 5 == 0 else f"{n * 7}.99" for n in range(200)]
    assert draft_spec(records_of(**{header: amounts})).field(header).missing == missing
