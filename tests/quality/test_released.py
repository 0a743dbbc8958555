"""The figures describe the result itself, on evidence that is independent of it."""

import numpy as np
import pytest

from cutline.engine.scoring.pairs import sides
from cutline.quality.truth import EntityTruth, PairTruth
from cutline.records.records import Source
from cutline.synthetic.people import people
from tests.quality.conftest import DATA, TRUTH
from tests.support.clerks import import_verdicts, waiting, work
from tests.support.simulation import Simulation


def stated_and_true(project, truth=TRUTH):
    result = project.quality.result(0)
    return project.quality.released(result), Simulation(result.run, truth).true_rates(
        result.entities
    )


def holds(project, *rates, truth=TRUTH):
    stated, true = stated_and_true(project, truth)
    return all(getattr(stated, r).low <= true[r] <= getattr(stated, r).high for r in rates)


def import_a_loose_key(project, truth=TRUTH):
    """Every accepted pair, and false links between lone records that were never scored."""
    run = project.runs.current
    accepted = run.pairs.take(slice(run.pairs.first_at(0), None))
    lone = np.flatnonzero(np.bincount(truth)[truth] == 1)[: len(accepted) // 12 * 2].reshape(2, -1)
    return import_verdicts(
        project, np.append(accepted.left, lone[0]), np.append(accepted.right, lone[1]), True
    )


def review(project):
    return project.quality.review_quality(project.quality.result(0))


def test_a_key_imported_before_the_draw_is_asked_afresh_and_its_false_links_count(register):
    import_a_loose_key(register)
    register.quality.draw_sample(400, seed=1)
    assert register.quality.sample().left == 400
    work(register, "sample", TRUTH)
    assert holds(register, "precision", "recall")
    assert stated_and_true(register)[0].precision.high < 0.97


def test_a_key_imported_after_the_draw_answers_nothing_and_a_small_wave_measures_it(register):
    register.quality.draw_sample(400, seed=1)
    import_a_loose_key(register)
    assert register.quality.sample().left == 400
    work(register, "sample", TRUTH)
    assert holds(register, "precision", "recall")
    assert "sample_outgrown" in review(register).findings
    register.quality.draw_sample(review(register).wave, seed=2)
    work(register, "sample", TRUTH)
    assert holds(register, "precision", "recall")
    assert stated_and_true(register)[0].precision.high < 0.97
    assert not review(register).wave


def test_an_undone_import_leaves_no_doubt_behind(register):
    import_a_loose_key(register)
    register.quality.draw_sample(400, seed=1)
    register.imports.undo(register.imports.standing()[0].event, "The wrong file")
    work(register, "sample", TRUTH)
    assert holds(register, "precision") and stated_and_true(register)[0].precision.low > 0.95


def test_a_small_wave_covers_the_next_extract(register):
    whole, size = DATA.records(), len(TRUTH) * 9 // 10
    register.runs.link(whole.rearranged(np.arange(size), (Source(whole.sources[0].name, size),)))
    register.quality.draw_sample(400, seed=1)
    work(register, "sample", TRUTH)
    register.runs.link(whole)
    before, asked = stated_and_true(register)[0], review(register)
    assert holds(register, "precision", "recall") and 0 < asked.wave <= 120
    register.quality.draw_sample(asked.wave, seed=2)
    assert work(register, "sample", TRUTH) <= asked.wave
    assert holds(register, "precision", "recall") and not review(register).wave
    assert stated_and_true(register)[0].precision.low > before.precision.low + 0.05


def test_the_truth_gives_every_figure_of_the_result_exactly(register):
    import_a_loose_key(register)
    register.quality.set_truth(EntityTruth(TRUTH))
    stated, true = stated_and_true(register)
    assert {name: getattr(stated, name).estimate for name in true} == pytest.approx(true)
    assert stated.recall_overall.low == stated.recall_overall.high == stated.recall_overall.estimate
    labels = register.quality.result(0).entities.labels
    mixed = [len(set(TRUTH[labels == entity])) > 1 for entity in range(labels.max() + 1)]
    assert stated.merged.estimate == pytest.approx(np.mean(mixed))


def test_truth_for_five_pairs_leaves_the_rates_open(register):
    best = register.runs.current.pairs.take(slice(-5, None))
    register.quality.set_truth(PairTruth(best.left, best.right, np.ones(5, bool)))
    for found in (register.quality.assess(0), register.quality.assess_entities(0)):
        assert found.precision.estimate == 1 and found.precision.low < 0.05
        assert found.recall.low < 0.1 and found.recall_overall.low is None


def test_any_subset_of_links_has_a_precision(register):
    register.quality.draw_sample(400, seed=1)
    work(register, "sample", TRUTH)
    pairs = register.runs.current.pairs
    some = pairs.take(slice(None, None, 3))
    share = register.quality.figures().match_share(np.arange(len(pairs)) % 3 == 0)
    assert share.low <= (TRUTH[some.left] == TRUTH[some.right]).mean() <= share.high
    assert len(register.quality.evidence_pairs(register.runs.current)) == 400


def test_a_verdict_from_another_queue_is_no_label(register):
    register.quality.draw_sample(50, seed=1)
    left, right = waiting(register, "sample")
    register.review.decide(register.runs.current, left[0], right[0], "match", queue="borderline")
    assert register.quality.sample().left == 50


@pytest.mark.parametrize(("slip", "later"), [(0, False), (0.03, False), (0, True)])
def test_the_results_intervals_cover_the_truth(register, slip, later):
    simulation, held = Simulation(register.runs.current, TRUTH), []
    wave = simulation.first_wave(300)
    wrong = simulation.wrong_decisions(np.random.default_rng(0)) if later else None
    assert wrong is None or (TRUTH[sides(wrong[0])[0]] != TRUTH[sides(wrong[0])[1]]).all()
    for seed in range(30):
        sample = simulation.reviewed(wave, np.random.default_rng(seed), slip)
        result = simulation.result(simulation.known(sample), wrong)
        rate, true = simulation.assess(sample, result).precision, simulation.true_rates(result)
        held.append(rate.low <= true["precision"] <= rate.high)
    assert np.mean(held) >= 0.9


def test_a_key_does_not_answer_a_sample_that_took_every_pair(linked):
    truth = np.asarray(people().entities)
    size = linked.quality.draw_sample(5000, seed=1).size
    assert "still asks" in import_a_loose_key(linked, truth).notes[-1]
    assert linked.quality.sample().left == size
    left, right = (side[:40] for side in waiting(linked, "sample"))
    assert not import_verdicts(linked, left, right, truth[left] == truth[right]).notes
    assert linked.quality.sample().left == size - 40


@pytest.mark.parametrize("basis", ["sample", "truth"])
def test_f1_counts_the_false_links_that_have_no_weight(register, basis):
    import_a_loose_key(register)
    if basis == "truth":
        register.quality.set_truth(EntityTruth(TRUTH))
    else:
        register.quality.draw_sample(400, seed=1)
        work(register, "sample", TRUTH)
    stated = stated_and_true(register)[0]
    precision, recall = stated.precision.estimate, stated.recall.estimate
    assert precision < 0.98
    assert stated.f1.estimate == pytest.approx(2 / (1 / precision + 1 / recall), abs=0.002)
