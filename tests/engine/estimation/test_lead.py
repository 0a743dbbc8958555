"""Jobs that rest on a name: a column that says little must not spoil what the name finds."""

import numpy as np
import pytest

from cutline.spec.draft import draft_spec
from cutline.spec.leads import Leads
from cutline.synthetic.businesses import businesses
from cutline.synthetic.people import people
from tests.support.engine import link_unaided, pair_counts, records_of


def f1(records, truth):
    both, found, true = pair_counts(records, link_unaided(records)[1].labels, truth)
    return 2 * both / (found + true)


@pytest.mark.parametrize("beside", ["city", "phone", "city sector employees"])
def test_firms_that_share_a_trade_or_a_town_are_not_taken_for_one(beside):
    kept = ["id", "business_name", *beside.split()]
    data = businesses(3000, 7).reshaped(lambda table: table.select(kept))
    assert f1(data.records(), data.entities) > 0.75


def eateries(size, repeated, rng):
    """Names with no legal form, of which the first few come twice."""
    words = ["".join(letters) for letters in rng.choice([*"abcdefghijklmnop"], (size, 6))]
    trades = rng.choice(["cafe", "grill", "diner", "kitchen", "house of tea"], size)
    names = [f"{word} {trade}" for word, trade in zip(words, trades, strict=True)]
    return names + names[:repeated], np.append(np.arange(size), np.arange(repeated))


@pytest.mark.parametrize("beside", [None, "town", "zip", "inspected", "address"])
def test_the_same_rare_name_is_a_match_beside_a_column_that_says_little(beside):
    rng = np.random.default_rng(0)
    names, truth = eateries(900, 90, rng)
    drawn = rng.integers(1000, size=len(names))
    columns = {
        "town": [("Leeds", "York", "Hull", "Bath")[n % 4] for n in drawn],
        "zip": [f"6060{n % 8}" for n in drawn],
        "inspected": (np.datetime64("2020-01-01") + drawn).astype(str).tolist(),
        "address": [f"{n} Quarry Road" if n < 100 else None for n in drawn],
    }
    records = records_of(name=names, **({beside: columns[beside]} if beside else {}))
    assert f1(records, truth) > 0.9


@pytest.mark.parametrize("telling", ["address", "phone", "email"])
def test_the_only_telling_column_links_as_well_beside_a_category_as_alone(telling):
    rng = np.random.default_rng(0)
    names, truth = eateries(900, 90, rng)
    words = [name.split()[0] for name in names]
    cells = {
        "address": [f"{n % 70 + 1} {word} Road" for n, word in zip(truth, words, strict=True)],
        "phone": rng.integers(10**6, 10**7, 900).astype(str)[truth].tolist(),
        "email": [f"{word}@example.org" for word in words],
    }
    lists = rng.choice(["north", "south", "east"], len(names)).tolist()
    assert f1(records_of(**{telling: cells[telling], "listed": lists}), truth) > 0.9


@pytest.mark.parametrize("beside", ["first_name", "sex age"])
def test_an_address_does_not_lead_a_file_of_people(beside):
    rng, given = np.random.default_rng(0), people(4000, 7).records().table["first_name"]
    cells = {
        "first_name": given.to_pylist(),
        "sex": rng.choice(["F", "M"], 4000).tolist(),
        "age": rng.integers(90, size=4000).astype(str).tolist(),
    }
    homes = [f"{n // 3 + 1} Quarry Road" for n in range(4000)]
    records = records_of(address=homes, **{name: cells[name] for name in beside.split()})
    assert Leads(draft_spec(records), records).possible() == []


def test_an_employer_does_not_lead_a_file_of_people():
    employers = businesses(300, 7).records().table["business_name"].take(np.arange(1000) % 300)

    def with_employers(table):
        return table.select(["id", "first_name", "surname"]).append_column("employer", employers)

    records = people(1000, 7).reshaped(with_employers).records()
    spec = draft_spec(records)
    assert spec.field("employer").kind == "firm" and Leads(spec, records).possible() == []
