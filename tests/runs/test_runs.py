import numpy as np
import pytest

from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.reweigh import most_lift
from cutline.engine.scoring.scorer import Scorer
from cutline.errors import Cancelled
from cutline.project import Project
from cutline.runs.linking import reweigh_run
from cutline.synthetic.people import people
from tests.support.engine import every_pair


def fixing(spec, **values):
    first = spec.comparisons[0]
    levels = (first.levels[0].model_copy(update=values), *first.levels[1:])
    return spec.model_copy(
        update={"comparisons": (first.model_copy(update={"levels": levels}), *spec.comparisons[1:])}
    )


def test_a_reopened_run_explains_its_stored_weights(linked):
    with Project.open(linked.folder) as project:
        run = project.runs.current
        for row in range(0, len(run.pairs), 50):
            left, right = int(run.pairs.left[row]), int(run.pairs.right[row])
            assert run.rows_of(np.array([right]), np.array([left])) == [row]
            assert row in run.rows_with(left) and row in run.rows_with(right)
            assert sum(t.bits for t in run.explain(left, right)) == pytest.approx(
                run.pairs.weight[row]
            )


def test_new_records_are_scored_with_the_current_model_until_it_is_re_estimated(linked):
    first = linked.runs.current
    again = linked.runs.link(people(800, 9).records()).run
    assert (again.model, again.model_event, len(linked.runs.models())) == (
        first.model,
        first.model_event,
        1,
    )
    fresh = linked.runs.link(re_estimate=True).run
    assert fresh.model != first.model
    assert fresh.model_event.action.data == "register (800 records)"


def test_a_cancelled_run_records_nothing(linked):
    def cancel(step, share):
        if step == "Scoring":
            raise Cancelled

    head = linked.store.head
    with pytest.raises(Cancelled):
        linked.runs.link(re_estimate=True, progress=cancel)
    assert linked.store.head == head


@pytest.mark.parametrize("values", [{"m": 0.2}, {"u": 0.2}, {"m": 0.99, "u": 0.3}])
def test_fixing_a_value_reweighs_at_once_and_rescores_when_adopted(linked, values):
    before = linked.runs.current
    outcome = reweigh_run(before, fixing(before.spec, **values))
    scorer = Scorer(before.records, outcome.scorer.model)
    lift, whole = most_lift(before.scorer.weigher, scorer.weigher), scorer.score().pairs

    pairs = every_pair(before.records)
    gains = scorer.score_pairs(*pairs).weight - before.scorer.score_pairs(*pairs).weight
    assert 0 < gains.max() <= lift + 1e-9
    assert "could lift pairs that were not kept" in outcome.caveat
    safe = [p.weight[p.first_at(-10 + lift + 1e-9) :].tolist() for p in (outcome.pairs, whole)]
    assert safe[0] == safe[1]

    after = linked.runs.keep(outcome, reason="a trial").run
    assert after.pairs.to_table().equals(whole.to_table())
    assert after.model.levels["dob"] == before.model.levels["dob"]
    assert after.model_event.action.carried_over


def test_a_lower_prior_needs_no_rescoring_and_other_changes_need_estimation(linked):
    run = linked.runs.current
    assert not reweigh_run(run, run.spec.model_copy(update={"prior": 1e-5})).caveat
    assert reweigh_run(run, run.spec.model_copy(update={"prior": 1e-5, "floor": 0})) is None


def test_a_run_groups_again_only_for_another_threshold_or_other_verdicts(linked):
    run = linked.runs.current
    sides = run.pairs.left[-1:], run.pairs.right[-1:]
    joined, parted = (run.entities(0.0, Verdicts(*sides, np.array([v]))) for v in (True, False))
    assert joined.together(*sides).all() and not parted.together(*sides).any()
    assert run.entities(0.0, Verdicts(*sides, np.array([True]))) is joined
    assert len(run.entities(1e6).sizes) > len(run.entities(0.0).sizes)
