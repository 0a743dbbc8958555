from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.engine.blocking import choose
from cutline.engine.blocking.blocks import all_pairs, cost
from cutline.engine.blocking.candidates import Candidates
from cutline.engine.blocking.keys import agree
from cutline.engine.blocking.pricing import SampleBlocks, dense
from cutline.errors import InputError
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.spec.draft import draft_spec
from cutline.synthetic.people import people
from tests.support.engine import every_pair, records_of

cell = st.sampled_from([None, "ab", "ac", "b"])
RULES = [
    (BlockingRule(keys=["a", "b"]), lambda x, y: x[0] and x[1] and x == y),
    (
        BlockingRule(keys=[{"field": "a", "steps": ["prefix:1"]}]),
        lambda x, y: x[0] and y[0] and x[0][0] == y[0][0],
    ),
    (BlockingRule(keys=["a"], others=["b"]), lambda x, y: x[0] and x[0] == y[1]),
]


@given(st.lists(st.tuples(cell, cell), min_size=3, max_size=25), st.integers(1, 3))
def test_rules_give_exactly_their_pairs_and_each_once(rows, sources):
    sizes = [len(part) for part in np.array_split(np.arange(len(rows)), sources)]
    records = records_of(sizes, a=[row[0] for row in rows], b=[row[1] for row in rows])
    values, pairs = Values(records, ()), list(zip(*every_pair(records), strict=True))
    wanted = [{(i, j) for i, j in pairs if agree(rows[i], rows[j])} for _, agree in RULES]

    assert all_pairs(records) == len(pairs) == cost(values, BlockingRule())
    assert [cost(values, rule) for rule, _ in RULES] == list(map(len, wanted))
    found = Candidates(values, [rule for rule, _ in RULES]).sample(10**6, np.random.default_rng(0))
    assert sorted(zip(*found, strict=True)) == sorted(set().union(*wanted))


def test_one_value_on_half_the_rows_is_priced_and_refused_at_once():
    size = 500_000
    values = Values(records_of(a=["same" if i % 2 else str(i) for i in range(size)]), ())
    assert cost(values, BlockingRule(keys=["a"])) == (size // 2) * (size // 2 - 1) // 2
    with pytest.raises(InputError, match="The rule “a” gives 31,249,875,000"):
        next(Candidates(values, [BlockingRule(keys=["a"])]).in_turn()[1])


def test_chosen_rules_lose_far_fewer_matches_than_hand_written_ones_within_the_budget(monkeypatch):
    monkeypatch.setattr(choose, "EXHAUSTIVE", 75_000)
    data = people(5000, 3)
    records = data.records()
    spec = draft_spec(records)
    values = Values(records, spec.fields)
    left, right = every_pair(records)
    true = data.entities[left] == data.entities[right]
    left, right = left[true], right[true]
    chooser = choose.RuleChooser(values, [field.name for field in spec.fields], False, 0)
    candidates = Candidates(values, chooser.choose((left[::2], right[::2])))
    assert candidates.size < 330_000
    pairs = combinations(("first_name", "surname", "dob", "postcode"), 2)
    by_hand = Candidates(
        values, [BlockingRule(keys=["email"]), *(BlockingRule(keys=keys) for keys in pairs)]
    )
    ours, theirs = (
        ~agree(values, c.rules, left[1::2], right[1::2]).any(axis=1) for c in (candidates, by_hand)
    )
    assert ours.mean() < min(0.02, theirs.mean() / 4)


def test_a_price_is_the_number_of_pairs_that_share_every_key():
    rng, size = np.random.default_rng(0), 60
    held = [rng.random((size, 6)) < share for share in (0.3, 0.15, 0.2)]
    first, second, third = (dense(size, *np.nonzero(each)) for each in held)
    shared = [np.triu(each.astype(int) @ each.T, 1) for each in held]
    blocks = SampleBlocks.whole(size)
    assert blocks.pairs_with(first) == shared[0].sum()
    narrowed = blocks.narrowed(first).narrowed(second)
    assert narrowed.pairs_with(third) == np.prod(shared, axis=0).sum() > 0
