"""A result obeys a slip, and with it joins or parts far more pairs than the one that was judged."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from cutline.engine.scoring.pairs import pair_keys
from cutline.project import Project
from cutline.quality.spread import spread
from tests.support.reviewing import adopt, records
from tests.support.simulation import Simulation

SIZE, ENTITIES = 6, 60
TRUTH = np.arange(SIZE * ENTITIES) // SIZE


@pytest.fixture
def run(tmp_path):
    """Faultless entities, with many weak pairs between them."""
    random, weights = np.random.default_rng(0), {}
    for left, right in combinations(range(len(TRUTH)), 2):
        if TRUTH[left] == TRUTH[right]:
            weights[left, right] = random.uniform(8, 20)
        elif random.random() < 0.02:
            weights[left, right] = random.uniform(-9, -2)
    with Project.create(tmp_path / "project") as project:
        yield adopt(project, records(list(map(str, TRUTH))), weights, clustering="components")


def test_the_interval_holds_the_false_links_that_follow_from_a_slip(run):
    simulation, held, spoilt = Simulation(run, TRUTH), [], []
    wave = simulation.first_wave(1000)
    for seed in range(40):
        sample = simulation.reviewed(wave, np.random.default_rng(seed), 0.03)
        result = simulation.result(simulation.known(sample))
        rate = simulation.assess(sample, result).precision
        true = simulation.true_rates(result)["precision"]
        held.append(rate.low <= true <= rate.high)
        spoilt.append(true < 0.97)
        if true == 1:
            assert rate.low > 0.97
    assert np.mean(spoilt) > 0.3 and np.mean(held) >= 0.95


@pytest.mark.parametrize(("verdicts", "slips", "pairs"), [(1, 0.1, 35), (1, 0, 0), (3, 0.1, 0)])
def test_pairs_are_at_risk_unless_several_verdicts_bear_them_out(run, verdicts, slips, pairs):
    parted = run.entities(0)
    joined = replace(parted, labels=np.maximum(parted.labels - 1, 0))
    keys = pair_keys(np.arange(verdicts), SIZE + np.arange(verdicts))
    assert spread(run, joined, parted, keys, np.array([slips])) == pairs
