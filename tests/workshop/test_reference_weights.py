"""The Fellegi-Sunter weights and frequency adjustments, against values worked out by hand."""

from math import log2, sqrt

import numpy as np
import pyarrow as pa
import pytest

from cutline.engine.model.fixed import fixed_model
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.weigh import weigh_gammas
from cutline.records.records import Records, Source
from cutline.spec.levels import Comparison, Level
from cutline.spec.spec import Spec
from cutline.synthetic.pilot import FIELDS, pilot_pairs


def model_of(**comparisons):
    listed = tuple(Comparison(name=name, **settings) for name, settings in comparisons.items())
    return fixed_model(Spec(comparisons=listed, weight_includes_prior=False))


def exact(m, u, **more):
    return Level(metric="exact", m=m, u=u, **more)


def weights(values, pairs, **settings):
    ids = pa.array(map(str, range(len(values))))
    records = Records((Source("s", len(values)),), ids, pa.table({"x": values}))
    sides = np.array([(values.index(a), len(values) - 1 - values[::-1].index(b)) for a, b in pairs])
    return Scorer(records, model_of(x=settings)).score_pairs(*sides.T).weight


def test_two_levels_and_a_missing_value():
    found = weigh_gammas(model_of(x={"levels": (exact(0.95, 0.01),)}), {"x": np.array([1, 0, -1])})
    assert found == pytest.approx([log2(95), log2(0.05 / 0.99), 0])


def test_the_rest_takes_what_the_bands_leave():
    bands = (
        Level(metric="jaro", cut=0.9, m=0.7, u=0.01),
        Level(metric="jaro", cut=0.8, m=0.2, u=0.04),
    )
    found = weigh_gammas(model_of(x={"levels": bands}), {"x": np.array([2, 1, 0])})
    assert found == pytest.approx([log2(70), log2(5), log2(0.1 / 0.95)])


@pytest.mark.parametrize(
    ("threshold", "linked", "true", "precision", "recall"),
    [(0, 505, 392, 0.776, 0.980), (4, 386, 368, 0.953, 0.920), (8, 338, 335, 0.991, 0.838)],
)
def test_the_pilot_study(threshold, linked, true, precision, recall):
    pairs = pilot_pairs()
    model = model_of(**{name: {"levels": (exact(*values),)} for name, values in FIELDS.items()})
    links = weigh_gammas(model, {n: np.asarray(pairs[f"gamma_{n}"]) for n in FIELDS}) >= threshold
    found = np.asarray(pairs["is_match"])[links].sum()
    assert (links.sum(), found) == (linked, true)
    assert (found / links.sum(), found / 400) == pytest.approx((precision, recall), abs=0.00051)


THOUSAND = ["common"] * 40 + ["usual"] * 10 + [f"v{n % 98}" for n in range(950)]
SAME = [("common", "common"), ("usual", "usual")]


def test_the_square_root_rule():
    assert (len(THOUSAND), len(set(THOUSAND))) == (1000, 100)
    found = weights(THOUSAND, SAME, levels=(exact(0.8, 0.1),), frequency="sqrt")
    assert found == pytest.approx([3 - 1, 3 + 0])


def test_the_full_adjustment_puts_the_values_share_in_place_of_u():
    found = weights([*THOUSAND, None, None], SAME, levels=(exact(0.8, 0.1),), frequency="full")
    assert found == pytest.approx([log2(0.8 / 0.04), log2(0.8 / 0.01)])


def test_splinks_form_has_a_weight_and_a_least_u():
    level = exact(0.8, 0.1, frequency_field="x", frequency_weight=0.5, frequency_floor=0.02)
    found = weights(THOUSAND, SAME, levels=(level,), frequency="full")
    assert found == pytest.approx([3 + 0.5 * log2(0.1 / 0.04), 3 + 0.5 * log2(0.1 / 0.02)])


def test_a_fuzzy_level_takes_the_geometric_mean_of_the_shares_near_each_side():
    values = ["anna"] * 400 + ["anne"] * 100 + ["robert"] * 500
    levels = (exact(0.8, 0.4), Level(metric="levenshtein", cut=1, m=0.1, u=0.05))
    (found,) = weights(values, [("anna", "anne")], levels=levels, frequency="full")
    assert found == pytest.approx(log2(0.1 / sqrt(0.1 * 0.4)), abs=0.01)
