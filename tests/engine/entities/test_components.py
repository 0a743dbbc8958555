import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.engine.entities.components import Grounds, disturbed
from cutline.engine.entities.grouping import TIED, find_entities
from cutline.engine.model.model import Grouping, Model
from cutline.records.lots import COPIES
from cutline.spec.spec import Spec
from tests.engine.entities.test_grouping import pairs_of, verdicts_of
from tests.support.engine import records_of

SIZE, CLUMP = 120, 6


def grounds(names, weighed, decided=None):
    ids = [str(name) for name in names]
    return Grounds(records_of(None, a=ids), pairs_of(weighed), verdicts_of(decided or {}))


def model_of(**options):
    comparisons = [{"name": "a", "levels": [{"metric": "exact"}, {}]}]
    return Model(spec=Spec(comparisons=comparisons, **options), by_lot=True)


def random_pairs(rng, count):
    """Within clumps, and with few weights, so that ties and conflicts are common."""
    ends = np.sort(rng.integers(CLUMP, size=(count, 2))) + CLUMP * rng.integers(20, size=(count, 1))
    return {
        (a, b): float(rng.choice([-9, -2, 1, 1, 1 + TIED / 2, 8]))
        for a, b in ends.tolist()
        if a < b
    }


@pytest.mark.parametrize("options", [{}, {"clustering": "components"}, {"one_to_one": True}])
@given(seed=st.integers(0, 10_000))
def test_undisturbed_records_have_the_entities_that_they_had(options, seed):
    rng, model = np.random.default_rng(seed), model_of(**options)
    names, weighed = rng.integers(60, size=SIZE), random_pairs(rng, 250)
    stays, changed = rng.random(SIZE) > 0.03, rng.random(SIZE) < 0.03
    later = {p: w for p, w in weighed.items() if not changed[list(p)].any()}
    later |= {p: w for p, w in random_pairs(rng, 250).items() if changed[list(p)].any()}
    places = np.cumsum(stays) - 1
    later = {tuple(places[list(p)]): w for p, w in later.items() if stays[list(p)].all()}
    before, after = (
        {pair: rng.random() < 0.5 for pair in list(pairs)[part]}
        for pairs, part in ((weighed, slice(2)), (later, slice(4, 6)))
    )
    then, now = grounds(names, weighed, before), grounds((names + changed)[stays], later, after)
    back = np.where(changed, -1, np.arange(SIZE))[stays]
    calm = ~disturbed(model, 0.0, then, now, back)
    old, new = (
        find_entities(g.records, model, g.pairs, 0.0, g.verdicts).labels for g in (then, now)
    )
    assert calm.any()
    for record in np.flatnonzero(calm):
        assert (
            back[new == new[record]].tolist() == np.flatnonzero(old == old[back[record]]).tolist()
        )


def test_only_the_components_of_a_change_are_disturbed():
    then = grounds("abcdefg", {(0, 1): -2, (1, 2): 5, (2, 3): 5, (3, 4): -20, (4, 5): 5})
    now = grounds("bcdefg", {(0, 1): 5, (1, 2): 5, (2, 3): -20, (3, 4): 5})
    found = disturbed(model_of(), 0.0, then, now, np.arange(1, 7))
    assert np.flatnonzero(found).tolist() == [0, 1, 2]


def test_a_copy_that_is_no_longer_spare_is_disturbed():
    then, now = grounds("a" * (COPIES + 1), {}), grounds("a" * COPIES, {})
    found = disturbed(model_of(), 0.0, then, now, np.arange(COPIES) + 1)
    assert np.flatnonzero(found).tolist() == [COPIES - 1]


def test_a_copy_that_stays_spare_is_not():
    then, now = (
        Grounds(records_of((1, size), a=["a"] * (1 + size)), pairs_of({}), verdicts_of({}))
        for size in (COPIES + 2, COPIES + 1)
    )
    found = disturbed(model_of(), 0.0, then, now, np.delete(np.arange(COPIES + 3), 1))
    assert np.flatnonzero(found).tolist() == [COPIES]


def test_all_is_disturbed_where_ties_go_by_position():
    plain = grounds("abcdef", {(0, 1): 1})
    model = model_of().model_copy(update={"grouping": Grouping(by_lot=False)})
    assert disturbed(model, 0.0, plain, plain, np.arange(6)).all()


def test_weights_that_tie_or_tied_only_through_a_third_are_disturbed():
    ends = {(0, 1): 1, (2, 3): 1 + 1.4 * TIED, (4, 5): 2, (6, 7): 2 + 0.7 * TIED}
    apart, chain = grounds("abcdefgh", ends), grounds("abcdefghij", ends | {(8, 9): 1 + 0.7 * TIED})
    for then, now, back in ((chain, apart, range(8)), (apart, chain, [*range(8), -1, -1])):
        found = disturbed(model_of(), 0.0, then, now, np.array(back))
        assert found[:8].tolist() == [True] * 4 + [False] * 4
