"""What an approver must acknowledge, and what the evidence says of the review."""

import numpy as np
import pytest

from cutline.errors import Refused
from cutline.project import Project
from cutline.quality.truth import PairTruth
from cutline.synthetic.people import people


def codes(team):
    return team.owner.signoff.preview(3).evidence.codes


def set_truth(team, rows=slice(None), matches_from=3):
    pairs = team.owner.runs.current.pairs.take(rows)
    team.owner.quality.set_truth(PairTruth(pairs.left, pairs.right, pairs.weight >= matches_from))


def answer_sample(project, rows=slice(None)):
    project.store.refresh()
    run, queue = project.runs.current, project.quality.sample_queue()
    for left, right in zip(queue.left[rows], queue.right[rows], strict=True):
        is_match = run.pairs.weight[left // 2] >= 3
        verdict = "match" if is_match else "non-match"
        project.review.decide(run, left, right, verdict, queue="sample", seconds=0.1)


def test_a_result_that_nothing_has_measured(team):
    team.owner.signoff.propose(3, reason="Why")
    with pytest.raises(Refused, match="Nothing has measured"):
        team.approver.signoff.approve(reason="Agreed")
    set_truth(team)
    assert team.approver.signoff.approve(reason="Agreed").signatures[0].action.acknowledged == ()


def test_the_truth_for_five_pairs_measures_nothing_and_meets_no_target(team):
    team.owner.governance.register_targets(0.9, 0.9)
    set_truth(team, np.arange(195, 200))
    evidence = team.owner.signoff.preview(3).evidence
    assert evidence.codes == ("unmeasured",)
    assert {target.verdict for target in evidence.against_targets()} == {"not yet shown"}


def test_a_missed_target(team):
    team.owner.governance.register_targets(0.9, 0.9)
    set_truth(team, matches_from=10)
    assert codes(team) == ("target:precision",)


def test_an_unfinished_sample_by_the_proposer_alone(team):
    team.owner.governance.register_targets(0.5, 0.5, sample_size=100)
    team.owner.quality.draw_sample(100, 0)
    answer_sample(team.owner, slice(90))
    team.owner.signoff.propose(3, reason="Why")
    request = team.approver.signoff.open()
    assert request.evidence.codes == ("sample_unfinished", "one_reviewer") and not request.updated
    facts = request.evidence.review_facts()
    assert facts["Verdicts by"] == "Owner (the proposer): 90"
    assert (facts["Sample answered"], facts["Verdicts in under half a second"]) == (
        "90 of 100",
        "90",
    )
    answer_sample(team.join("Analyst", "analyst"), slice(90, None))
    team.owner.store.refresh()
    assert codes(team) == ()


def test_a_prior_that_is_fixed_by_hand(tmp_path):
    with Project.create(tmp_path / "people") as project:
        spec = project.runs.link(people(300).records()).run.spec
        assert "fixed" not in project.signoff.preview(3).evidence.codes
        project.runs.link(spec=spec.model_copy(update={"prior": 0.01}))
        assert "fixed" in project.signoff.preview(3).evidence.codes
