"""An approval covers reviewing its band. Anything more waits for a second person."""

import subprocess
import sys

import numpy as np
import pytest

from cutline.errors import Refused
from cutline.governance.rules import Rules
from cutline.quality.truth import PairTruth
from cutline.store.verify import verify_folder
from tests.support.signoff import adopt_pairs, decide_between


@pytest.fixture
def analyst(team):
    return team.join("Analyst", "analyst")


@pytest.fixture
def release(team, tmp_path_factory):
    return lambda: team.owner.exports.write("links", tmp_path_factory.mktemp("out") / "links.csv")


def test_reviewing_the_band_needs_no_further_signature(team, analyst, release):
    team.sign_off(5, -5)
    before = release().rows
    matched = decide_between(analyst, 0, 5, "match")
    decide_between(analyst, -5, 0, "non-match")
    assert team.status().state == "approved"
    assert release().rows == before + matched
    verify_folder(team.folder, Rules)


def test_a_decision_outside_the_band_that_changes_nothing_is_no_change(team, analyst):
    team.sign_off(5, -5)
    decide_between(analyst, 15, 20, "match")
    decide_between(analyst, -10, -5, "non-match")
    assert team.status().state == "approved"


def test_one_that_changes_the_result_waits_for_a_second_person(team, analyst, release):
    team.sign_off(5, -5)
    before = release().rows
    analyst.review.decide(analyst.runs.current, 398, 399, "non-match")
    assert list(team.status().moved) == ["moved:outside"]
    with pytest.raises(Refused, match="outside the band"):
        release()
    request = team.approver.signoff.open_result()
    shown = request.evidence.in_force
    assert (shown.gained, shown.lost) == (request.measured.gained, request.measured.lost) == (0, 1)
    with pytest.raises(Refused, match="must be acknowledged"):
        team.approver.signoff.approve_release(request, reason="Seen")
    team.approver.signoff.approve_release(request, reason="Seen", acknowledge=True)
    assert release().rows == before - 1
    analyst.review.decide(analyst.runs.current, 396, 397, "non-match")
    assert team.status().state == "stale"
    verify_folder(team.folder, Rules)


def test_whoever_made_the_change_is_no_second_person(team):
    team.sign_off(5)
    team.owner.review.decide(team.owner.runs.current, 0, 399, "match")
    with pytest.raises(Refused, match="no second person"):
        team.owner.signoff.approve_release(reason="Mine", acknowledge=True)


def test_undoing_the_change_restores_the_approval(team, analyst, release):
    team.sign_off(5)
    wrong = analyst.review.decide(analyst.runs.current, 0, 399, "match")
    analyst.governance.watch.catch_up()
    assert team.status().state == "stale"
    analyst.review.undo(wrong.sequence)
    assert team.status().state == "approved"
    assert release().rows


def test_withdrawing_a_verdict_that_was_signed_for_is_a_change(team, analyst):
    seen = analyst.review.decide(analyst.runs.current, 398, 399, "non-match")
    team.sign_off(5)
    analyst.review.undo(seen.sequence)
    assert team.status().state == "stale"


def test_a_band_decided_far_from_what_was_expected_is_past_the_limit(team, analyst):
    team.sign_off(5, -10)
    decide_between(analyst, -10, 5, "match")
    assert list(team.status().moved) == ["moved:change"]
    assert not team.owner.governance.set_limits(change=100, reason="It is expected")
    assert team.status().state == "stale"
    team.approver.store.refresh()
    team.approver.governance.approve_policy(team.approver.governance.policy_change(), reason="Yes")
    assert team.status().state == "approved"


def test_a_release_signature_holds_for_one_result(team, analyst, release):
    team.owner.governance.set_right(["release"], approvals=1, reason="High stakes")
    team.sign_off(5, -5)
    team.approver.signoff.approve_release(reason="Go ahead")
    decide_between(analyst, -5, 0, "non-match")
    release()
    decide_between(analyst, 4, 5, "match")
    assert team.status().state == "approved"
    with pytest.raises(Refused, match="1 signature"):
        release()
    team.approver.signoff.approve_release(reason="This too")
    release()


def test_two_approvers_must_sign_the_same_result(team, analyst):
    second = team.join("Second", "approver")
    team.owner.governance.set_right(["thresholds"], approvals=2, reason="High stakes")
    assert team.sign_off(5) is None
    analyst.review.decide(analyst.runs.current, 0, 399, "match")
    assert second.signoff.approve(reason="Agreed", acknowledge=True) is None
    assert team.approver.signoff.approve(reason="Again", acknowledge=True)


def test_later_evidence_that_a_target_is_missed(team, release):
    team.owner.governance.register_targets(0.95, 0.5)
    team.sign_off(5)
    pairs = team.owner.runs.current.pairs
    team.owner.quality.set_truth(PairTruth(pairs.left, pairs.right, pairs.weight >= 10))
    assert list(team.status().moved) == ["target:precision"]
    team.approver.signoff.approve_release(reason="Fit for this use", acknowledge=True)
    assert release().rows


def test_decisions_are_watched_on_new_data_too(team, analyst, release):
    team.sign_off(5)
    adopt_pairs(team.owner, seed=1)
    assert release().rows
    analyst.store.refresh()
    analyst.review.decide(analyst.runs.current, 0, 399, "match")
    assert team.status().state == "stale"


def test_status_reads_a_recorded_measure_and_loads_no_kernel(team, analyst):
    team.sign_off(5)
    analyst.store.refresh()
    analyst.review.import_decisions(analyst.runs.current, np.array([0]), np.array([399]), ["match"])
    analyst.governance.watch.catch_up()
    script = (
        "import sys; from cutline.project import Project;"
        "print(Project.open(sys.argv[1]).governance.status().state, 'numba' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", script, team.folder], text=True)
    assert said.split() == ["stale", "False"]
