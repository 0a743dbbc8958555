from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cutline.engine.entities import grouping
from cutline.engine.entities.entities import links
from cutline.engine.entities.grouping import find_entities
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.spec.spec import Spec
from tests.support.engine import records_of

SIZE = 12
PAIRS = list(combinations(range(SIZE), 2))
weights = st.dictionaries(st.sampled_from(PAIRS), st.floats(-10, 20), max_size=40)


def pairs_of(weighed):
    ends = np.array(list(weighed), np.int32).reshape(-1, 2)
    return Pairs(*ends.T, np.array(list(weighed.values()), float)).sorted()


def verdicts_of(decided):
    ends = np.array(list(decided), np.int32).reshape(-1, 2)
    return Verdicts(*ends.T, np.array(list(decided.values()), bool))


def group(weighed, accept=0.0, decided=None, sizes=None, **options):
    records, model = records_of(sizes, a=[None] * SIZE), Model(spec=Spec(**options))
    return find_entities(records, model, pairs_of(weighed), accept, verdicts_of(decided or {}))


def components(left, right):
    graph = coo_array((np.ones(len(left)), (left, right)), shape=(SIZE, SIZE))
    return connected_components(graph, directed=False)[1].tolist()


def test_one_stray_link_does_not_chain_two_groups():
    cliques = {pair: 20.0 for part in (range(4), range(4, 8)) for pair in combinations(part, 2)}
    assert group(cliques | {(3, 4): 25.0}).labels[:8].tolist() == [0] * 4 + [1] * 4
    assert group(cliques | {(3, 4): 25.0}, clustering="components").sizes[0] == 8


@given(weights, st.floats(-5, 10))
def test_the_components_option_equals_scipys(weighed, accept):
    pairs = pairs_of(weighed)
    accepted = pairs.take(slice(pairs.first_at(accept), None))
    found = group(weighed, accept, clustering="components").labels.tolist()
    assert found == components(accepted.left, accepted.right)


@given(
    weights,
    st.lists(st.integers(0, 4), min_size=SIZE, max_size=SIZE),
    st.lists(st.sampled_from(PAIRS), max_size=10),
    st.sampled_from([{}, {"clustering": "components"}, {"one_to_one": True}]),
)
def test_consistent_decisions_always_hold_and_links_span_each_entity(
    weighed, truth, asked, options
):
    decided = {(a, b): truth[a] == truth[b] for a, b in asked}
    entities = group(weighed, 1.0, decided, **options)
    assert {
        pair: entities.labels[pair[0]] == entities.labels[pair[1]] for pair in decided
    } == decided

    released = links(pairs_of(weighed), 1.0, entities, verdicts_of(decided))
    assert components(released.left, released.right) == entities.labels.tolist()
    for left, right, by_decision in zip(
        released.left, released.right, released.decided, strict=True
    ):
        assert decided[left, right] if by_decision else weighed[left, right] >= 1.0


def test_a_contradiction_keeps_the_non_match_apart():
    entities = group({}, decided={(0, 1): True, (1, 2): True, (0, 2): False})
    assert entities.labels[:3].tolist() == [0, 0, 1]


@given(weights)
def test_one_to_one_never_repeats_a_source_in_an_entity(weighed):
    labels = group(weighed, sizes=[4, 4, 4], one_to_one=True).labels
    assert all(len(set(part)) == 4 for part in np.split(labels, 3))
    assert group(weighed, one_to_one=True).sizes.max() <= 2


def test_records_that_are_never_compared_do_not_count_against_an_entity():
    star = {(0, other): 9.0 for other in range(2, SIZE)}
    assert group(star, sizes=[2, SIZE - 2]).sizes.tolist() == [SIZE - 1, 1]


@given(weights, weights)
def test_an_entity_does_not_depend_on_pairs_that_it_is_not_connected_to(ours, theirs):
    ours = {pair: weight for pair, weight in ours.items() if pair[1] < 7}
    theirs = {pair: weight for pair, weight in theirs.items() if pair[0] >= 7}
    assert group(ours).labels[:7].tolist() == group(theirs | ours).labels[:7].tolist()


@given(st.dictionaries(st.sampled_from(PAIRS), st.floats(-3, 5), max_size=7), st.booleans())
def test_pairs_that_stand_alone_are_grouped_as_any_others(weighed, one_to_one):
    options = {"sizes": [6, 6], "one_to_one": one_to_one}
    labels = group(weighed, **options).labels.tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grouping, "_are_alone", lambda _, pairs, __: np.zeros(len(pairs), bool))
        assert group(weighed, **options).labels.tolist() == labels
