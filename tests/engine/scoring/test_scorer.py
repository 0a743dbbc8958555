"""Pruned scoring against plain scoring, and the terms of a weight."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.engine.model.fixed import fixed_model
from cutline.engine.model.model import Correction
from cutline.engine.scoring import scorer as scoring
from cutline.engine.scoring.explain import explain_scored
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.scorer import Scorer
from cutline.errors import Cancelled
from cutline.records import codes
from cutline.records.fields import Field
from cutline.spec.blocking import BlockingRule
from cutline.spec.levels import Comparison, Condition, Level
from cutline.spec.spec import Spec
from cutline.synthetic.businesses import businesses
from cutline.synthetic.people import linked_people, people
from cutline.workers import working_with
from tests.support.engine import PickledWorkers, every_pair, link_unaided, records_of

TEXT_TESTS = [
    ("exact", None),
    *(
        (metric, cut)
        for metric in ("jaro", "jaro_winkler")
        for cut in (0.0, 0.6, 0.7, 0.8, 0.92, 1.0)
    ),
    *((metric, cut) for metric in ("levenshtein", "damerau", "shared") for cut in (0, 1, 2, 4)),
    *((metric, cut) for metric in ("jaccard", "overlap", "start") for cut in (0.5, 1.0)),
    *((metric, cut) for metric in ("words", "grams") for cut in (0.0, 0.29, 0.505, 1.0)),
    *(("numerals", cut) for cut in (0, 1)),
]
text = st.none() | st.text("abé12 ", max_size=7) | st.text("ab", min_size=62, max_size=66)
number = st.sampled_from([None, "x", "0", "1", "2", "2.5", "-3", "100"])
point = st.sampled_from([None, "51.5, 0.1", "51.51, 0.1", "51.5, 0.2", "-33.9, 151.2"])
share = st.floats(1e-6, 1)
sides = st.sampled_from([("a", None), ("b", None), ("a", "b"), ("b", "a")])
tests = st.one_of(
    st.builds(
        lambda test, side: {"metric": test[0], "cut": test[1], "field": side[0], "other": side[1]},
        st.sampled_from(TEXT_TESTS),
        sides,
    ),
    st.fixed_dictionaries(
        {
            "metric": st.sampled_from(["gap", "rise", "fall", "relative_gap"]),
            "cut": st.sampled_from([0, 0.5, 2]),
            "field": st.just("n"),
        }
    ),
    st.fixed_dictionaries(
        {"metric": st.just("km"), "cut": st.sampled_from([0, 2, 10]), "field": st.just("p")}
    ),
)
parts = st.lists(tests.map(lambda test: Condition(**test)), min_size=2, max_size=3)
conditions = tests | st.fixed_dictionaries({"all": parts}) | st.fixed_dictionaries({"any": parts})


@st.composite
def models(draw):
    comparisons = []
    for name in "abc"[: draw(st.integers(1, 3))]:
        levels = [
            Level(
                **test,
                m=draw(share),
                u=draw(share),
                frequency_field=draw(st.sampled_from([None, "b"])),
            )
            for test in [*draw(st.lists(conditions, min_size=1, max_size=4)), {}]
        ]
        frequency = draw(st.sampled_from(["none", "full", "sqrt"]))
        comparisons.append(Comparison(name=name, field="a", levels=levels, frequency=frequency))
    fields = [
        Field(name="a", clean=False),
        Field(name="n", kind="number"),
        Field(name="p", kind="point"),
    ]
    spec = Spec(fields=fields, comparisons=comparisons, prior=0.01, floor=draw(st.floats(-25, 10)))
    model = fixed_model(spec)
    if len(comparisons) < 2 or draw(st.booleans()):
        return model
    rng, shape = (
        np.random.default_rng(draw(st.integers(0, 9))),
        [len(c.levels) for c in comparisons[:2]],
    )
    tables = {"bits": rng.normal(0, 3, shape).tolist(), "absorbed": rng.random(shape).tolist()}
    return model.model_copy(update={"corrections": (Correction(first="a", second="b", **tables),)})


def assert_lossless(scorer, left, right):
    plain = scorer.score_pairs(left, right)
    plain = plain.take(np.flatnonzero(plain.weight >= scorer.model.spec.floor))
    scored = scorer.sift(scorer.model.spec.floor)
    pruned = scored.pairs.take(np.lexsort((scored.pairs.right, scored.pairs.left)))
    assert scored.candidates == len(left)
    assert pruned.to_table().to_pydict() == plain.to_table().to_pydict()


@settings(max_examples=200)
@given(models(), st.lists(st.tuples(text, text, number, point), min_size=2, max_size=30))
def test_pruning_keeps_exactly_the_pairs_and_weights_of_plain_scoring(model, rows):
    records = records_of(**dict(zip("abnp", zip(*rows, strict=True), strict=True)))
    assert_lossless(Scorer(records, model), *every_pair(records))


@settings(max_examples=60)
@given(models(), st.lists(st.tuples(text, text, number, point), min_size=2, max_size=30))
def test_a_worker_that_has_only_some_records_scores_them_alike(model, rows):
    records = records_of(**dict(zip("abnp", zip(*rows, strict=True), strict=True)))
    with pytest.MonkeyPatch.context() as patch, working_with(PickledWorkers(8)):
        patch.setattr(scoring, "CHUNK_RECORDS", 5)
        assert_lossless(Scorer(records, model), *every_pair(records))


@pytest.mark.parametrize("make", [people, businesses, linked_people])
def test_pruning_is_lossless_for_fitted_models_across_tiles_chunks_and_rules(make, monkeypatch):
    monkeypatch.setattr(scoring, "CHUNK_PAIRS", 50_000)
    records = make(1100, 2).records()
    fitted = link_unaided(records)[0].scorer
    rules = (BlockingRule(keys=["postcode"]), BlockingRule(keys=["city"]), BlockingRule())
    spec = fitted.model.spec.model_copy(update={"blocking": rules})
    assert_lossless(
        Scorer(records, fitted.model.model_copy(update={"spec": spec})), *every_pair(records)
    )


@pytest.fixture(scope="module")
def outcome():
    return link_unaided(linked_people(600, 4).records())[0]


def test_the_terms_of_a_weight_add_up_to_it(outcome):
    names = set()
    for row in range(0, len(outcome.pairs), 7):
        terms = explain_scored(outcome.scorer, outcome.pairs.take(np.array([row])))
        assert sum(term.bits for term in terms) == pytest.approx(outcome.pairs.weight[row])
        names |= {term.name for term in terms}
    assert {"prior", "surname", "rivals", "look-alikes"} <= names
    assert any("×" in name for name in names)


@pytest.mark.parametrize("pruned", [False, True])
def test_ranking_puts_the_best_partner_first(outcome, pruned, monkeypatch):
    monkeypatch.setattr(scoring, "CHUNK_RECORDS", 10 if pruned else 10**6)
    best = outcome.pairs.take(np.array([-1]))
    ranked = outcome.scorer.rank(int(best.right[0]), 3)
    assert (ranked.left[0], ranked.right[0]) == (best.left[0], best.right[0])
    assert list(ranked.weight) == sorted(ranked.weight, reverse=True)


def test_records_ranked_together_get_their_best_of_all_pairs(outcome, monkeypatch):
    monkeypatch.setattr(scoring, "RANKED_AT_ONCE", 4)
    scorer, records = outcome.scorer, outcome.scorer.records
    picks, everyone = np.arange(len(records))[::-23], np.arange(len(records))
    ranked = dict(scorer.rank_each(picks, 2))
    assert sorted(ranked) == sorted(picks)
    for pick, best in ranked.items():
        others = everyone[records.source_of(everyone) != records.source_of(everyone)[pick]]
        every = scorer.score_pairs(np.minimum(others, pick), np.maximum(others, pick))
        assert list(best.weight) == sorted(every.weight, reverse=True)[:2]


def test_sorting_keeps_the_order_of_equal_weights_and_parts_the_nearest():
    some = np.array([-np.inf, -7.5, -1e-300, -0.0, 0.0, 3.0, 1e6])
    weights = np.random.default_rng(0).choice(np.append(some, np.nextafter(some, 9)), 500)
    rows = np.arange(len(weights))
    assert list(Pairs(rows, rows, weights).sorted().left) == sorted(rows, key=weights.__getitem__)


def test_scoring_stops_when_cancelled(outcome):
    def cancel(step, share):
        if step == "Scoring":
            raise Cancelled

    with pytest.raises(Cancelled):
        outcome.scorer.score(cancel)


def test_narrow_codes_give_the_same_pairs(monkeypatch):
    fitted, _ = link_unaided(people(300).records())
    monkeypatch.setattr(codes, "MEMORY_BEFORE_SPEED_ABOVE", 0)
    narrow = Scorer(fitted.scorer.records, fitted.scorer.model)
    assert narrow.score().pairs.to_table().equals(fitted.pairs.to_table())
    assert narrow.comparer.program.readings.codes.itemsize == 2
    assert narrow.weigher.rarity.codes.itemsize == 2
