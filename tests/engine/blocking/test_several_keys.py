"""Rules under which a record is in several blocks."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.engine.blocking import choose, pair_list
from cutline.engine.blocking.candidates import Candidates
from cutline.engine.blocking.keys import agree, has_several
from cutline.engine.entities.entities import Entities
from cutline.engine.model.fixed import fixed_model
from cutline.engine.scoring import scorer as scoring
from cutline.errors import InputError
from cutline.records.fields import Field, Key
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.spec.levels import Comparison, Level
from cutline.spec.spec import Spec
from cutline.synthetic.businesses import businesses
from tests.support.engine import every_pair, records_of


def key(field, step="any_word"):
    return Key(field=field, steps=(step,))


def words(cell):
    return set((cell or "").split())


RULES = [
    (BlockingRule(keys=[key("a")]), lambda x, y: words(x[0]) & words(y[0])),
    (BlockingRule(keys=["b"]), lambda x, y: x[1] and x[1] == y[1]),
    (BlockingRule(keys=[key("a", "prefix:1")]), lambda x, y: x[0] and y[0] and x[0][0] == y[0][0]),
    (BlockingRule(keys=["a"], others=["b"]), lambda x, y: x[0] and x[0] == y[1]),
    (
        BlockingRule(keys=[key("a"), "b"]),
        lambda x, y: words(x[0]) & words(y[0]) and x[1] and x[1] == y[1],
    ),
    (
        BlockingRule(keys=[key("a"), key("b")]),
        lambda x, y: words(x[0]) & words(y[0]) and words(x[1]) & words(y[1]),
    ),
    (BlockingRule(keys=[key("a")], others=[key("b")]), lambda x, y: words(x[0]) & words(y[1])),
    (BlockingRule(keys=[key("b", "rare_words:4")]), lambda x, y: words(x[1]) & words(y[1])),
]
cell = st.none() | st.lists(st.sampled_from("pqrs"), min_size=1, max_size=3).map(" ".join)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(cell, cell), min_size=3, max_size=20),
    st.lists(st.sampled_from(RULES), min_size=1, max_size=4),
    st.integers(1, 2),
    st.sampled_from([0, 1, 1.5, 100]),
)
def test_each_pair_is_scored_once_however_many_keys_it_shares(rows, rules, sources, small):
    sizes = [len(part) for part in np.array_split(np.arange(len(rows)), sources)]
    records = records_of(sizes, a=[row[0] for row in rows], b=[row[1] for row in rows])
    left, right = every_pair(records)
    pairs = list(zip(left, right, strict=True))
    finds = [[bool(test(rows[i], rows[j])) for _, test in rules] for i, j in pairs]
    wanted = [pair for pair, found in zip(pairs, finds, strict=True) if any(found)]
    levels = Level(metric="exact", m=0.5, u=0.5), Level(m=0.5, u=0.5)
    spec = Spec(
        comparisons=[Comparison(name="a", levels=levels)],
        blocking=[rule for rule, _ in rules],
        prior=0.5,
    )
    scorer = scoring.Scorer(records, fixed_model(spec))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scoring, "CHUNK_PAIRS", 7)
        patch.setattr(pair_list, "SMALL", small)
        scored = scorer.score()
        drawn = scorer.candidates.sample(10**6, np.random.default_rng(0))

    assert sorted(zip(scored.pairs.left, scored.pairs.right, strict=True)) == wanted
    assert scored.candidates == len(wanted)
    assert sorted(zip(*drawn, strict=True)) == wanted
    assert agree(scorer.values, spec.blocking, left, right).tolist() == finds


def found(cells, step, kind="text"):
    values = Values(records_of(a=cells), [Field(name="a", kind=kind)])
    candidates = Candidates(values, [BlockingRule(keys=[key("a", step)])])
    return set(zip(*candidates.sample(10**6, np.random.default_rng(0)), strict=True))


def test_a_misspelt_word_does_not_take_the_place_of_a_rare_one():
    cells = ["quarry lane bakery", "quarry lnae bakery", "mill lane bakery", "park lane bakery"]
    assert found(cells, "rare_words:1") == {(0, 1), (2, 3)}


def test_word_pairs_need_two_words_in_common():
    cells = ["oak mill ltd", "mill oak", "oak park ltd x", "park mill", "solo", "solo"]
    assert found(cells, "word_pairs:3") == {(0, 1), (0, 2), (4, 5)}


def test_rare_trigrams_find_a_model_number_inside_a_longer_one():
    assert (0, 1) in found(["radio ip99br", "clock ip99br8", "radio x", "clock y"], "rare_grams:3")


def test_the_items_of_a_list_are_kept_whole():
    assert found(["a b; c", "b; a", "d; a b"], "any_word", "list") == {(0, 2)}


def test_an_entity_of_hundreds_is_one_block():
    cells = [f"zenith motors branch{n}" for n in range(300)] + [f"{n} motors" for n in range(50)]
    assert {(i, j) for j in range(300) for i in range(j)} <= found(cells, "rare_words:1")


@pytest.mark.parametrize("step", ["rare_words", "rare_words:0", "word_pairs:1", "rare_grams:99"])
def test_a_bad_count_is_refused(step):
    with pytest.raises(InputError, match="write it as"):
        found(["a", "b"], step)


def test_automatic_rules_reach_reordered_and_misspelt_names_in_one_column(monkeypatch):
    monkeypatch.setattr(choose, "EXHAUSTIVE", 100_000)
    case = businesses(5000, 3).reshaped(lambda table: table.select(["id", "business_name"]))
    records, truth = case.records(), np.asarray(case.entities)
    values = Values(records, [Field(name="business_name", kind="firm")])
    matches = Entities(truth).pairs(records)
    rules = choose.RuleChooser(values, ["business_name"], False, 0).choose()
    assert any(map(has_several, rules))
    assert Candidates(values, rules).size < 800_000
    assert agree(values, rules, *matches.pairs(np.arange(matches.size))).any(axis=1).mean() > 0.96
