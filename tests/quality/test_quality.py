from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics

from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.errors import InputError
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.quality.events import SampleDrawn
from cutline.quality.truth import EntityTruth, PairTruth
from cutline.records.read import read_records
from cutline.records.records import Source
from cutline.review.log import MATCH
from cutline.spec.spec import Spec
from cutline.synthetic.people import people
from tests.support.sampling import Population
from tests.support.scored import adopt, answer, numbered_records, true_entities

PAIRS = Population.invented(3000, shift=2, noise=2)
MODEL = Model(spec=Spec())


@pytest.fixture
def empty(tmp_path):
    with Project.create(tmp_path / "project", Identity.generate("Methodologist")) as project:
        yield project


@pytest.fixture
def project(empty):
    adopt(empty, PAIRS)
    return empty


def reviewed(project, size=300, part=slice(None)):
    project.quality.draw_sample(size, seed=1)
    answer(project, PAIRS, project.quality.sample_queue(), part)
    return project.quality.assess(0)


def agrees(found, true):
    """One interval may miss by chance, but not by its own width. Coverage has its own tests."""
    rates = [(found.precision, true.precision), (found.recall, true.recall)]
    return all(abs(a.estimate - b.estimate) < a.high - a.low for a, b in rates)


def test_without_a_run_the_remedy_is_named(empty):
    with pytest.raises(InputError, match="Link some records"):
        empty.quality.assess(0)


def test_without_evidence_the_figures_are_the_models_claim(project):
    found = project.quality.assess(0)
    assert (found.basis, found.precision.low) == ("model", None)
    claimed = PAIRS.frame.probability[PAIRS.frame.weight >= 0].mean()
    assert found.precision.estimate == pytest.approx(claimed)


def test_true_rates_agree_with_scikit_learn(project):
    project.quality.set_truth(EntityTruth(true_entities(PAIRS)))
    found, links = project.quality.assess(1.5), PAIRS.frame.weight >= 1.5
    assert (found.basis, found.accepted) == ("truth", links.sum())
    assert found.f1.estimate == pytest.approx(metrics.f1_score(PAIRS.is_match, links))
    assert found.mcc.estimate == pytest.approx(metrics.matthews_corrcoef(PAIRS.is_match, links))
    assert not project.quality.assess(1000).precision.defined


def test_overall_recall_counts_matches_that_were_never_kept(empty):
    pairs = Pairs(np.array([0, 1, 3]), np.array([1, 2, 4]), np.array([9.0, 8.0, -3.0]))
    empty.runs.adopt(numbered_records(range(6)), MODEL, pairs, method="invented")
    empty.quality.set_truth(EntityTruth(np.array([7, 7, 7, 8, 8, 9])))
    found, entities = empty.quality.assess(0), empty.quality.assess_entities(0)
    assert (found.recall.estimate, found.recall_overall.estimate) == (2 / 3, 2 / 4)
    assert (entities.accepted, entities.recall_overall.estimate) == (3, 3 / 4)
    assert empty.quality.tune(all_pairs=True).tn == 11


@pytest.mark.parametrize("form", ["entities", "pairs"])
def test_truth_follows_ids_into_a_reordered_file(project, form):
    pairs, last = project.runs.current.pairs, 2 * len(PAIRS.is_match) - 1
    labelled = PairTruth(pairs.left, pairs.right, PAIRS.is_match)
    project.quality.set_truth(labelled if form == "pairs" else EntityTruth(true_entities(PAIRS)))
    before = project.quality.assess(0)
    turned = Pairs(last - pairs.right, last - pairs.left, pairs.weight)
    project.runs.adopt(numbered_records(range(last, -1, -1)), MODEL, turned, method="invented")
    assert project.quality.assess(0) == before


def test_truth_and_sample_follow_values_and_not_row_numbers(project):
    reviewed(project)
    project.quality.set_truth(EntityTruth(true_entities(PAIRS)))
    pairs, before = project.runs.current.pairs, project.quality.assess(0)
    rows = numbered_records(range(6000), id_column=None)
    moved = replace(rows, sources=(Source("may", 6000),), table=rows.table[::-1])
    turned = Pairs(5999 - pairs.right, 5999 - pairs.left, pairs.weight)
    project.runs.adopt(moved, MODEL, turned, method="invented")
    assert (project.quality.assess(0), project.quality.sample().left) == (before, 0)
    others = replace(rows, table=numbered_records(range(6000, 12000)).table)
    project.runs.adopt(others, MODEL, pairs, method="invented")
    assert project.quality.assess(0).basis == "model"


def test_partial_truth_says_so_and_yields_to_a_sample(project):
    pairs = project.runs.current.pairs.take(slice(-50, None))
    project.quality.set_truth(PairTruth(pairs.left, pairs.right, PAIRS.is_match[-50:]))
    assert "covers 50 of 3,000" in project.quality.caveats()[0]
    assert reviewed(project).basis == "sample"


def test_a_seed_fixes_the_sample_and_the_ledger_holds_its_design(project):
    first, again, other = (project.quality.draw_sample(200, seed) for seed in (5, 5, 6))
    assert first.picks == again.picks != other.picks
    assert project.store.latest(SampleDrawn).action == other
    assert (sum(first.stratum_sizes), sum(first.stratum_picks)) == (3000, 200)
    assert project.quality.sample_queue().blind
    assert project.quality.assess(0).basis == "model"


def test_a_half_finished_sample_is_wider(project):
    half = reviewed(project, part=slice(150))
    answer(project, PAIRS, project.quality.sample_queue())
    whole = project.quality.assess(0)
    assert (half.labels, whole.labels) == (150, 300)
    assert half.recall.high - half.recall.low > whole.recall.high - whole.recall.low
    assert agrees(half, PAIRS.truth().assess(0))
    assert agrees(whole, PAIRS.truth().assess(0))


def test_bulk_and_hand_picked_decisions_are_no_sample(project):
    before = reviewed(project, part=slice(150))
    queue, run = project.quality.sample_queue(), project.runs.current
    project.review.decide(run, queue.left[150:], queue.right[150:], "non-match", how="bulk")
    for left in np.setdiff1d(run.pairs.left, queue.left)[-5:]:
        project.review.decide(run, left, left + 1, "non-match")
    assert project.quality.assess(0) == before
    assert queue.open(project.review.state(run)).sum() == project.quality.sample().left == 150


def test_a_second_draw_extends_a_begun_sample_unless_it_is_fresh(project):
    first = reviewed(project)
    assert project.quality.draw_sample(300, seed=1).wave == 2
    assert project.quality.assess(0) == first
    answer(project, PAIRS, project.quality.sample_queue())
    assert project.quality.assess(0).labels == 600
    assert project.quality.draw_sample(50, seed=2, fresh=True).wave == 1
    assert project.quality.sample().size == 50


def test_a_sample_carries_to_a_new_run_whose_new_pairs_are_unknown(empty):
    run = adopt(empty, PAIRS)
    empty.runs.adopt(run.records, MODEL, run.pairs.take(slice(500, None)), method="invented")
    reviewed(empty)
    moved = Pairs(run.pairs.left, run.pairs.right, run.pairs.weight - 2)
    empty.runs.adopt(run.records, MODEL, moved, method="invented")
    carried, true = empty.quality.assess(0), PAIRS.truth().assess(2)
    assert (carried.labels, empty.quality.sample().unknown) == (300, 500)
    assert "further wave" in empty.quality.caveats()[0]
    reviewed(empty, 200)
    assert empty.quality.sample().unknown == 0
    assert empty.quality.assess(0).recall.low > carried.recall.low + 0.1
    assert agrees(carried, true)
    assert agrees(empty.quality.assess(0), true)


def test_decisions_that_fed_m_are_no_evidence_for_that_model(empty):
    data = people(400, 1)
    run = empty.runs.link(data.records()).run
    empty.quality.draw_sample(80, seed=1)
    queue = empty.quality.sample_queue()
    same = data.entities[queue.left] == data.entities[queue.right]
    verdicts = np.where(same, "match", "non-match").tolist()
    empty.review.import_decisions(run, queue.left, queue.right, verdicts)
    assert empty.quality.assess(0).basis == "sample"
    used = empty.review.log().last_decision
    empty.runs.link(matches=empty.review.state(run).outcomes.pairs(MATCH), decisions_used=used)
    assert empty.quality.assess(0).basis == "model"
    assert "fed this model" in empty.quality.caveats()[0]
    empty.quality.draw_sample(80, seed=1)
    assert empty.quality.sample().left == empty.quality.sample().size


def test_entities_get_no_credit_for_obeying_the_sample(project):
    pairs = reviewed(project)
    assert project.quality.assess_entities(0).precision.estimate < 0.99
    assert project.quality.assess_entities(0).precision.estimate == pytest.approx(
        pairs.precision.estimate, abs=0.03
    )


def test_a_subgroup_is_assessed_from_the_one_sample(project):
    reviewed(project, 600)
    even = np.arange(3000) % 2 == 0
    assert agrees(
        project.quality.figures().assess_rows(even, 0), PAIRS.truth().assess_rows(even, 0)
    )


def test_calibration_shows_an_overconfident_model(project):
    project.quality.set_truth(EntityTruth(true_entities(PAIRS)))
    found = project.quality.calibration()
    assert (found.observed.estimate[2:6] < found.claimed[2:6]).all()


@pytest.mark.parametrize(("low", "high", "outcome"), [(12, 99, "passed"), (-2, 3, "failed")])
def test_a_band_passes_or_fails_by_its_rule(project, low, high, outcome):
    tests, run = project.quality.acceptance, project.runs.current
    tests.plan(run, low, high, "match", 0.05, seed=1)
    assert tests.trials(run)[0].outcome == "open"
    answer(project, PAIRS, project.quality.acceptance_queues()[0])
    assert tests.trials(run)[0].outcome == outcome
    assert project.quality.acceptance_queues() == []
    assert project.quality.assess(0).basis == "model"


@pytest.mark.parametrize("form", ["entities", "pairs"])
def test_the_truth_of_a_record_lapses_when_its_id_holds_other_values(empty, form):
    def adopt(names):
        records = read_records({"people": pa.table({"id": list("abcd"), "name": names})}, "id")
        empty.runs.adopt(records, MODEL, pairs, method="invented")

    pairs = Pairs(np.array([0, 2]), np.array([1, 3]), np.array([1.0, 2.0]))
    adopt(["ann", None, "bo", "cy"])
    labelled = PairTruth(pairs.left, pairs.right, np.array([True, False]))
    empty.quality.set_truth(labelled if form == "pairs" else EntityTruth(np.array([0, 0, 1, 2])))
    adopt(["ann", None, "bo", "dee"])
    found = empty.quality.assess(0)
    assert (found.basis, found.labels, found.precision.estimate) == ("truth", 1, 1)
    adopt(["eve", None, "bo", "dee"])
    assert empty.quality.assess(0).basis == "model"
    assert "have changed" in empty.quality.caveats()[0]
