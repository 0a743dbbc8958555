"""Fields that cannot tell records apart."""

import re

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline.synthetic.applicants import applicants
from cutline.synthetic.people import people
from tests.support.engine import link_unaided, pair_counts

(PEOPLE,) = people(1500).tables.values()


@pytest.mark.parametrize("columns", [["city"], ["city", "region"], ["first_name"]])
def test_fields_that_only_describe_fail_first_and_link_nothing(columns):
    linked = cutline.link(PEOPLE.select(columns))
    assert "cannot tell records apart" in linked.notes[0]
    assert linked.links.empty


def test_the_failure_counts_identical_rows_too():
    towns = pd.DataFrame({"city": ["Oslo", "Bergen", "Molde", "Hamar"] * 50})
    assert re.search(r"about (4[6-9]|5[0-2]) others", cutline.link(towns).notes[0])


def test_a_code_that_many_records_share_still_links_them():
    accounts = pd.DataFrame({"account": [f"AB{(n % 20) ** 5:07}" for n in range(200)]})
    assert cutline.link(accounts).entities["entity"].nunique() <= 20


def test_firms_of_one_trade_are_not_all_taken_for_one():
    case = applicants(3000, seed=1)
    records = case.records()
    _, entities = link_unaided(records)
    both, found, true = pair_counts(records, entities.labels, np.asarray(case.entities))
    assert 2 * both / (found + true) > 0.72
