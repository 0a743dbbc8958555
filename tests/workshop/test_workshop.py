from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from rapidfuzz.distance import JaroWinkler

from cutline.engine.scoring.pairs import Pairs, probability
from cutline.errors import InputError, Refused
from cutline.records.fields import Field, Key
from cutline.spec import edits
from cutline.spec.blocking import BlockingRule
from cutline.spec.checks import problems
from cutline.spec.levels import Comparison, Level
from cutline.spec.synonyms import read_synonyms, with_synonyms
from cutline.synthetic.people import people
from cutline.workshop.contrast import overall_f1
from cutline.workshop.counting import level_pairs
from cutline.workshop.evidence import frequency_curve, pair_evidence
from cutline.workshop.ladders import find_ladders
from cutline.workshop.patterns import find_patterns
from tests.support.modelled import CLUMSY, linked_project, review_a_sample


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """No test may change it, which also shows that the studies record nothing."""
    with linked_project(tmp_path_factory.mktemp("shared") / "p", truth=True) as project:
        head = project.store.head
        yield project
        assert project.store.head == head


@pytest.fixture
def project(tmp_path):
    with linked_project(tmp_path / "p", truth=True) as project:
        yield project


def surnames(run):
    column = run.scorer.values.column(Key(field="surname"))
    return column.text.take(column.codes[column.codes >= 0]).to_pylist()


def test_levels_loosens_a_cut_that_nothing_passes(shared):
    placed = shared.workshop.levels()
    (surname,) = (p for p in placed.placements if p.comparison == "surname")
    assert surname.after[0] < 0.95 and surname.gain > 0.2
    assert edits.comparison_named(placed.spec, "surname").levels[1].cut == surname.after[0]
    assert problems(placed.spec, shared.runs.current.records.columns) == []
    found = shared.workshop.compare(shared.workshop.trial(placed.spec))
    assert found.other.f1.estimate >= found.current.f1.estimate


def test_the_u_curve_is_that_of_all_pairs(shared):
    (found,) = shared.workshop.levels(only=("surname",)).placements
    pairs = combinations(surnames(shared.runs.current), 2)
    similarity = np.array([JaroWinkler.similarity(a, b) for a, b in pairs])
    assert found.u == pytest.approx([np.mean(similarity >= cut) for cut in found.grid], abs=5e-5)


def test_levels_gives_the_number_of_cuts_asked_for(shared):
    placed = shared.workshop.levels(2, ("first_name", "surname"))
    assert [len(placement.after) for placement in placed.placements] == [2, 2]
    with pytest.raises(InputError, match="no comparison called 'nose'"):
        shared.workshop.levels(only=("nose",))


def test_no_cut_on_the_grid_hides_another_level():
    levels = (
        Level(metric="jaro_winkler", cut=0.9),
        Level(metric="exact", steps=("phonetic",)),
        Level(metric="jaro_winkler", cut=0.8),
    )
    upper, lower = find_ladders(Comparison(name="name", levels=levels))
    assert min(upper.grid(Field(name="name"))) > 0.8
    assert max(lower.grid(Field(name="name"))) < 0.9


def test_simplify_merges_levels_that_nothing_tells_apart(shared):
    found = shared.workshop.simplify(min_gap=1.0)
    assert len(edits.comparison_named(found.spec, "first_name").levels) < 5
    assert found.merges > 0 and found.pattern_bits_after <= found.pattern_bits_before
    assert found.spec.fields == CLUMSY.fields
    city = [level for level in found.levels if level.comparison == "city"]
    assert [level.level for level in city] == ["same", "anything else", "missing"]
    assert city[-1].against_next is None
    assert sum(level.pairs for level in city) == pytest.approx(found.candidates, abs=2)


def test_a_capped_sample_is_seeded_and_the_same_on_any_threads(shared):
    first, again, other = (
        shared.workshop.simplify(max_pairs=2000, seed=seed, threads=threads)
        for seed, threads in ((1, 1), (1, 2), (2, 1))
    )
    assert first.sampled <= 2000 < first.candidates
    assert first.levels == again.levels != other.levels


def test_the_stream_weight_collapses_on_a_blocking_field(tmp_path):
    spec = edits.revise(
        CLUMSY, blocking=(BlockingRule(keys=("surname",)), BlockingRule(keys=("dob",)))
    )
    with linked_project(tmp_path / "p", spec=spec) as project:
        levels = {(x.comparison, x.level): x for x in project.workshop.simplify().levels}
        (placement,) = project.workshop.levels(only=("surname",)).placements
    assert levels["surname", "same"].weight > 4 > 1 > levels["surname", "same"].stream_weight
    assert levels["first_name", "same"].stream_weight > 4
    # Pairs that only the surname's own rule found are left out of its m.
    assert placement.m[0] < 0.9 and placement.note == ""


def test_patterns_count_every_kept_pair(shared):
    pairs, patterns = shared.runs.current.pairs, shared.workshop.patterns()
    expected = Counter(zip(*pairs.gammas.values(), strict=True))
    found = {tuple(patterns.pattern(n).values()): patterns.pairs[n] for n in range(len(patterns))}
    assert found == expected
    assert patterns.pairs[0] == max(expected.values())
    for name, gamma in patterns.pattern(3).items():
        assert set(pairs.gammas[name][patterns.examples(3)]) == {gamma}


def test_patterns_of_many_comparisons_do_not_overflow():
    gammas = {f"c{n}": np.array([n == 0, 0, 0], np.int8) for n in range(40)}
    rows = np.arange(3)
    assert find_patterns(Pairs(rows, rows + 1, np.zeros(3), gammas)).pairs.tolist() == [2, 1]


def test_a_pairs_picture_gives_its_match_probability(shared):
    run = shared.runs.current
    row = run.pairs.first_at(0)
    evidence = pair_evidence(run, int(run.pairs.left[row]), int(run.pairs.right[row]))
    assert evidence.posterior == pytest.approx(probability(run.pairs.weight[row]), rel=1e-4)


def test_the_frequency_chart_shows_the_bits_that_scoring_adds(shared):
    run = shared.runs.current
    curve = frequency_curve(run, edits.comparison_named(CLUMSY, "city"))
    bits = [a for a in run.scorer.weigher.adjustments if a.comparison == "city"][-1].bits
    assert (curve.full[0], curve.full[-1]) == pytest.approx((bits.min(), bits.max()))


def test_live_counts_of_a_level_are_exact(shared):
    run = shared.runs.current
    counts = np.array(list(Counter(surnames(run)).values()))
    found = level_pairs(run.scorer.values, edits.comparison_named(CLUMSY, "surname"), False)
    assert found[0] == (counts * (counts - 1) / 2).sum()
    assert sum(found) == counts.sum() * (counts.sum() - 1) / 2


def test_the_pairs_that_change_side_are_the_difference_of_the_links(shared):
    trial = shared.workshop.trial(edits.without_comparison(CLUMSY, "dob"))
    found = shared.workshop.compare(trial, 2.0)

    def links(pairs):
        return set(zip(pairs.left[pairs.weight >= 2], pairs.right[pairs.weight >= 2], strict=True))

    before, after = links(trial.run.pairs), links(trial.outcome.pairs)
    assert set(zip(found.gained.left, found.gained.right, strict=True)) == after - before
    assert set(zip(found.lost.left, found.lost.right, strict=True)) == before - after != set()
    assert (found.current.basis, found.other.basis) == ("truth", "truth")


def test_with_a_sample_both_models_are_judged_on_it_and_not_on_their_claims(tmp_path):
    data = people(900, seed=3, duplicates=0.4)
    with linked_project(tmp_path / "p", dataset=data) as project:
        review_a_sample(project, data.entities, 400)
        boastful = project.workshop.trial(edits.revise(CLUMSY, prior=0.5))
        found = project.workshop.compare(boastful, 0.0)
    links = boastful.outcome.pairs.take(slice(boastful.other.row_of(0), None))
    true = np.mean(data.entities[links.left] == data.entities[links.right])
    assert (found.current.basis, found.other.basis) == ("sample", "sample")
    assert found.other.precision.low <= true <= found.other.precision.high < 0.9
    assert found.gained.match_share.high < 0.5


def test_keeping_few_matches_does_not_make_a_model_look_better(shared):
    rule = {"keys": ["surname", "dob", "postcode"]}
    found = shared.workshop.compare(shared.workshop.trial(edits.revise(CLUMSY, blocking=[rule])))
    assert found.other.f1.estimate > found.current.f1.estimate
    assert overall_f1(found.other).estimate < overall_f1(found.current).estimate - 0.2


def test_leaving_the_prior_out_of_the_weight_moves_no_pair(shared):
    run = shared.runs.current
    spec = edits.revise(run.model.spec, weight_includes_prior=False)
    found = shared.workshop.compare(shared.workshop.trial(edits.revise(run.model, spec=spec)))
    assert (len(found.gained), len(found.lost)) == (0, 0)


def test_a_value_fixed_by_hand_is_adopted_only_with_a_reason(project):
    trial = project.workshop.trial(edits.revise(CLUMSY, prior=0.001))
    with pytest.raises(InputError, match="needs a reason"):
        project.workshop.adopt(trial, " ")
    run = project.workshop.adopt(trial, "From the census")
    assert (run.model.prior.origin, run.model_event.action.reason) == ("fixed", "From the census")
    with pytest.raises(Refused, match="newer run"):
        project.workshop.adopt(trial, "Again")


def test_m_is_estimated_from_the_truth_and_not_from_reviewers(project):
    left, right = project.workshop.known_matches()
    gammas = project.runs.current.scorer.score_pairs(left, right).gammas["city"]
    run = project.workshop.re_estimate("truth")
    assert run.model.levels["city"][1].m.value == pytest.approx(
        gammas[gammas >= 0].mean(), abs=0.01
    )

    with pytest.raises(InputError, match="teach the model"):
        project.workshop.re_estimate("review")


def test_a_synonym_list_adds_one_level_and_takes_it_away_again(tmp_path):
    path = tmp_path / "nicknames.csv"
    path.write_text('William, Bill;"Will"\nalone\n\nrobert\tbob\n', encoding="utf-8-sig")
    groups = read_synonyms(path)
    assert groups == (("William", "Bill", "Will"), ("robert", "bob"))
    spec = with_synonyms(with_synonyms(CLUMSY, "first_name", groups), "first_name", groups)
    assert [x.steps for x in spec.comparisons[0].levels[:3]] == [(), ("synonym",), ()]
    assert with_synonyms(spec, "first_name", ()).comparisons == CLUMSY.comparisons
    path.write_text("alone\n")
    with pytest.raises(InputError, match="no line with two values"):
        read_synonyms(path)
