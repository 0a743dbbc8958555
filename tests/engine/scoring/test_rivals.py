from itertools import combinations

import numpy as np
import pytest

from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.engine.scoring.rivals import with_rivals
from cutline.spec.spec import Spec
from tests.support.engine import records_of


@pytest.mark.parametrize(
    ("keys", "sides"),
    [({"one_to_one": True}, (0, 1)), ({"many_to_one": "s0"}, (0,)), ({"many_to_one": "s1"}, (1,))],
)
def test_rivals_give_the_exact_posterior_of_a_matching_without_cycles(keys, sides):
    records = records_of([3, 3], a=list("abcdef"))
    edges, bits = [(0, 3), (0, 4), (1, 4), (1, 5), (2, 5)], np.array([60.0, 59, 3, 1, -2])
    model = Model(spec=Spec(**keys), unrivalled_bits=2.0)
    found = with_rivals(records, Pairs(*np.array(edges).T, bits), model)

    chance, total = np.zeros(len(edges)), 0.0
    for size in range(4):
        for chosen in combinations(range(len(edges)), size):
            if len({edges[edge][side] for edge in chosen for side in sides}) == len(sides) * size:
                odds = np.exp2((bits + 2)[list(chosen)].sum())
                chance[list(chosen)] += odds
                total += odds
    np.testing.assert_allclose(probability(found.weight), chance / total)
    np.testing.assert_allclose(found.weight - found.terms["rivals"], bits, atol=1e-12)
