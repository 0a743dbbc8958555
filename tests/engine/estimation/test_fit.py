import numpy as np
import pytest

from cutline.engine.blocking import choose
from cutline.engine.estimation.fit import fit
from cutline.engine.estimation.patterns import fit_patterns
from cutline.runs.linking import link_records
from cutline.spec.draft import draft_spec
from cutline.spec.levels import Comparison, Level
from cutline.spec.spec import Spec
from cutline.synthetic.cases import CASES
from cutline.synthetic.people import people
from tests.support.engine import every_pair, link_unaided, pair_counts, records_of

TESTED_APART = ("few duplicates", "no duplicates", "mailing list")


@pytest.mark.parametrize("case", [name for name in CASES if name not in TESTED_APART])
def test_no_settings_serve_every_kind_of_data(case):
    data = CASES[case](1200, 7)
    _, entities = link_unaided(data.records())
    both, found, true = pair_counts(data.records(), entities.labels, data.entities)
    assert 2 * both / (found + true) > {"applicants": 0.6, "catalogues": 0.5}.get(case, 0.92)


@pytest.mark.parametrize("columns", ["id first_name surname", "id dob surname", None])
def test_households_stay_apart_when_little_tells_their_members_apart(columns):
    data = CASES["mailing list"](2000, 7)
    if columns:
        kept = [*columns.split(), "postcode", "city", "region"]
        data = people(2000, 7).reshaped(lambda table: table.select(kept))
    _, entities = link_unaided(data.records())
    both, found, true = pair_counts(data.records(), entities.labels, data.entities)
    assert both / found > 0.9
    assert both / true > 0.65


def test_a_few_duplicates_are_found_by_surname_and_birth_date_alone():
    data = people(5000, 7, duplicates=0.03)
    records = data.reshaped(lambda table: table.select(["id", "surname", "dob"])).records()
    both, found, true = pair_counts(records, link_unaided(records)[1].labels, data.entities)
    assert 2 * both / (found + true) > 0.6


def test_matches_that_never_agree_exactly_are_not_taken_for_dependence():
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice([*"abcdefghijklmnop"], (300, 6))]
    titles, authors = ([" ".join(row) for row in rng.choice(words, (1500, n))] for n in (7, 4))
    venues, years = rng.choice(words[:4], 1500), rng.integers(1990, 2000, 1500).astype(str)
    records = records_of(
        title=titles + [f"{title[:20]}x{title[21:]} demo" for title in titles[:700]],
        by=authors + [f"{name[:6]} and others" for name in authors[:700]],
        venue=[*venues, *(f"proc {venue}" for venue in venues[:700])],
        year=[*years, *years[:700]],
    )
    truth = np.append(np.arange(1500), np.arange(700))
    both, found, true = pair_counts(records, link_unaided(records)[1].labels, truth)
    assert 2 * both / (found + true) > 0.95


@pytest.mark.parametrize("size", [20, 400, 3000])
def test_households_without_duplicates_give_no_matches_and_a_doubt(size):
    outcome, entities = link_unaided(people(size, 7, duplicates=0).records())
    assert entities.sizes.max() == 1
    assert np.isfinite(outcome.pairs.weight).all()
    assert outcome.scorer.model.doubt_keys == ("few_matches",)


def test_the_result_does_not_depend_on_the_number_of_threads(monkeypatch):
    monkeypatch.setattr(choose, "EXHAUSTIVE", 200_000)
    records = people(2500).records()
    one, many = (link_unaided(records, threads=threads)[0] for threads in (1, 5))
    assert len(one.scorer.model.spec.blocking) > 1
    assert one.scorer.model == many.scorer.model
    assert one.pairs.to_table().equals(many.pairs.to_table())


def test_the_estimate_of_lost_matches_is_near_the_truth():
    data = people(3000, 1)
    spec = draft_spec(data.records())
    spec = Spec.model_validate(
        spec.model_dump() | {"blocking": [{"keys": ["dob"]}, {"keys": ["postcode"]}]}
    )
    outcome = link_records(data.records(), spec)
    true = pair_counts(data.records(), data.entities, data.entities)[2]
    kept = (data.entities[outcome.pairs.left] == data.entities[outcome.pairs.right]).sum()
    assert outcome.lost == pytest.approx(true - kept, abs=0.05 * true)


@pytest.mark.parametrize("size", [1, 2, 60])
def test_identical_records_give_finite_weights_and_a_doubt(size):
    outcome, _ = link_unaided(records_of(a=["ann"] * size, b=["lee"] * size))
    assert np.isfinite(outcome.pairs.weight).all()
    assert outcome.scorer.model.doubts


def test_a_level_that_no_match_reaches_is_a_note_and_no_doubt():
    records = people(600).records()
    spec = draft_spec(records)
    never = Level(metric="levenshtein", cut=0, label="unreachable")
    first = spec.comparisons[0]
    first = first.model_copy(update={"levels": (first.levels[0], never, *first.levels[1:])})
    spec = spec.model_copy(update={"comparisons": (first, *spec.comparisons[1:])})
    model = fit(records, spec)
    assert "unreachable" in str(model.notes[0])
    assert not model.doubts


def test_fixed_values_stay_and_known_matches_settle_m():
    data = people(600)
    records, (left, right) = data.records(), every_pair(data.records())
    true = data.entities[left] == data.entities[right]
    comparisons = [
        Comparison(name=name, levels=[Level(metric="exact")]) for name in ("surname", "postcode")
    ]
    comparisons.append(Comparison(name="dob", levels=[Level(metric="exact", m=0.6)]))
    model = fit(records, Spec(comparisons=comparisons, prior=0.001), (left[true], right[true]))

    assert [(f.m.value, f.m.origin) for f in model.levels["dob"]] == [
        (0.4, "fixed"),
        (0.6, "fixed"),
    ]
    assert (model.prior.value, model.prior.origin) == (0.001, "fixed")
    codes = np.array(records.table["postcode"].to_pylist())
    both = [(a, b) for a, b in zip(codes[left[true]], codes[right[true]], strict=True) if a and b]
    assert model.levels["postcode"][1].m.value == pytest.approx(
        np.mean([a == b for a, b in both]), abs=0.03
    )


def test_em_over_patterns_recovers_the_parameters_that_made_them():
    rng, truth = np.random.default_rng(0), {"a": (0.95, 0.01), "b": (0.9, 0.05), "c": (0.85, 0.2)}
    is_match = rng.random(200_000) < 0.1
    gammas = {
        n: (rng.random(len(is_match)) < np.where(is_match, *p)).astype(np.int8)
        for n, p in truth.items()
    }
    spec = Spec(
        comparisons=[Comparison(name=name, levels=[Level(metric="exact")]) for name in truth]
    )
    model = fit_patterns(spec, gammas)
    assert model.prior.value == pytest.approx(0.1, abs=0.005)
    for name, expected in truth.items():
        assert (model.levels[name][1].m.value, model.levels[name][1].u.value) == pytest.approx(
            expected, abs=0.01
        )
