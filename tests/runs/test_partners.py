"""The limit on partners, where it is chosen from the evidence and where text leads under it."""

import numpy as np
import pytest

from cutline.engine.entities.grouping import find_entities
from cutline.errors import InputError
from cutline.runs.job import LinkJob
from cutline.spec.cardinality import Cardinality
from cutline.spec.draft import draft_spec
from cutline.synthetic.businesses import businesses
from cutline.synthetic.catalogues import catalogues
from tests.support.engine import pair_counts, records_of


def f1(outcome, truth):
    records, model = outcome.scorer.records, outcome.scorer.model
    entities = find_entities(records, model, outcome.pairs, model.suggested)
    both, found, true = pair_counts(records, entities.labels, np.asarray(truth))
    return 2 * both / (found + true)


def test_catalogues_of_near_misses_are_linked_one_to_one_unless_told_otherwise():
    shops = catalogues(600)
    chosen = LinkJob(shops.records()).score()
    assert chosen.spec.cardinality == Cardinality(one_to_one=True)
    assert "linked one to one" in chosen.notes[0]

    free = LinkJob(shops.records(), many_to_many=True).score()
    assert free.spec.cardinality == Cardinality()
    assert f1(chosen, shops.entities) > f1(free, shops.entities) + 0.1
    assert LinkJob(shops.records(), spec=free.spec).score().spec == free.spec


@pytest.mark.parametrize("columns", [None, ["business_name"]])
def test_files_that_hold_duplicates_get_no_limit(columns):
    (table,) = businesses(900, duplicates=0.5).tables.values()
    cells = table.select(columns or [c for c in table.column_names if c != "id"]).to_pydict()
    assert LinkJob(records_of([450, 450], **cells)).score().spec.cardinality == Cardinality()


def test_a_stated_limit_overrules_the_drafts_open_choice():
    records = catalogues(200).records()
    spec = draft_spec(records)
    assert spec.cardinality.automatic
    stated = LinkJob(records, spec=spec, many_to_one="web_shop").score()
    assert stated.spec.cardinality == Cardinality(many_to_one="web_shop")
    with pytest.raises(InputError, match="no limit"):
        LinkJob(records, one_to_one=True, many_to_many=True)


def test_one_to_one_keeps_the_matches_of_names_with_many_neighbours():
    towns = [a + b for a in ("Ash", "Oak", "Elm", "Pem", "Lock") for b in ("ford", "wick", "ton")]
    trades = ["Dental", "Roofing", "Bakery", "Motors", "Software", "Joinery", "Travel", "Farms"]
    trades += ["Lettings", "Foods"]
    names = [f"{town} {trade}" for town in towns for trade in trades]
    ours, theirs = [f"{name} Ltd" for name in names[:120]], names[30:]
    outcome = LinkJob(records_of([120, 120], company=ours + theirs), one_to_one=True).score()
    assert f1(outcome, [*range(120), *range(30, 150)]) > 0.9


def test_products_are_not_taken_for_their_maker():
    shops = catalogues(600)
    cells = shops.records().table.to_pydict()
    makers = [f"{'ABCDEFGH'[entity % 8] * 4}soft Ltd" for entity in shops.entities]
    sizes = [len(table) for table in shops.tables.values()]
    records = records_of(sizes, **cells | {"manufacturer": makers})
    assert f1(LinkJob(records, many_to_many=True).score(), shops.entities) > 0.3
