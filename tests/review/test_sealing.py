"""Nothing that a senior analyst is shown depends on a verdict that is sealed from them."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from cutline.errors import Refused
from cutline.queues import QUEUES, Queues
from cutline.review.candidates import candidates_of
from cutline.thresholds import Thresholds
from cutline_app.screens.thresholds.headline import Headline
from tests.support.clerks import import_verdicts, waiting
from tests.support.reviewing import separate_pairs
from tests.support.signoff import Team

BAND = Thresholds.of(0.5, -1)
LEFT, RIGHT = np.array([0]), np.array([1])


@pytest.fixture
def team(tmp_path):
    """The owner holds every role, and is to give a second opinion on whatever Ann decides."""
    with closing(Team(tmp_path / "project")) as team:
        separate_pairs(team.owner, 10)
        team.owner.review.set_double_share(1)
        team.ann = team.join("Ann", "analyst")
        yield team


def say(team, verdict, left=0, right=1):
    team.ann.store.refresh()
    event = team.ann.review.decide(team.ann.runs.current, left, right, verdict)
    team.owner.store.refresh()
    return event.sequence


def seen_by(project):
    run, review = project.runs.current, project.review
    queues = Queues(project.governance, review, project.quality, BAND)
    headline = Headline.of(project, 0.5)
    sheet = {"id_l": ["r0"], "id_r": ["r1"], "decision": ["match"]}
    return {
        "totals": (headline.links, headline.quality.entities, headline.notes),
        "entities": project.next_release(0.5).ids.tolist(),
        "quality": project.quality.assess_entities(0.5),
        "sign-off": project.signoff.preview(0.5).visible.changes.gained.left.tolist(),
        "outcome": review.outcomes(run, LEFT, RIGHT).tolist(),
        "candidates": candidates_of(review, run, [0], BAND),
        "labels": len(project.exports.frame("splink-labels")),
        "dry run": project.imports.decisions(pd.DataFrame(sheet), dry_run=True).effect,
        "queues": [queues.of_kind(kind).waiting(review.state(run)) for kind in QUEUES[1:]],
    }


def test_all_three_verdicts_look_alike(team):
    seen = []
    for verdict in ("match", "non-match", "unsure"):
        event = say(team, verdict)
        seen.append(seen_by(team.owner))
        team.ann.review.undo(event)
    assert seen[0] == seen[1] == seen[2] and "1 sealed verdict" in seen[0]["totals"][2][0]


def test_an_answer_lifts_the_seal_and_shows_its_dispute(team):
    say(team, "non-match")
    assert import_verdicts(team.owner, LEFT, RIGHT, True).effect.disputes == (0, 1)
    assert len(team.owner.review.decisions(team.owner.runs.current)) == 2


def test_the_signed_log_is_refused_to_an_analyst_but_never_to_the_owner(team, tmp_path):
    bob = team.join("Bob", "analyst")
    say(team, "non-match")
    bob.store.refresh()
    with pytest.raises(Refused, match="second opinion"):
        bob.exports.write("audit", tmp_path / "log.jsonl")
    assert team.owner.exports.write("audit", tmp_path / "log.jsonl").files[0].exists()
    assert waiting(team.owner, "second")[0].tolist() == [0]


@pytest.mark.parametrize("draw", ["sample", "acceptance"])
def test_a_pair_that_awaits_a_first_blind_opinion_is_sealed_too(team, draw):
    owner, run = team.owner, team.owner.runs.current
    owner.review.set_double_share(0)
    say(team, "non-match")
    assert len(owner.review.decisions(run)) == 1
    if draw == "sample":
        owner.quality.draw_sample(10)
    else:
        owner.quality.acceptance.plan(run, 0, 2, "match", 0.01)
    assert not len(owner.review.decisions(run))


def test_a_dry_run_does_not_confirm_a_guess_at_a_sealed_verdict(team):
    say(team, "match")
    # Most of the sheet is of no blind queue, so none of it is awaited.
    sheet = pd.DataFrame({"id_l": ["r0", "r2"], "id_r": ["r1", "r3"], "decision": "match"})
    assert team.owner.imports.decisions(sheet, "Ann", dry_run=True).count == 2


def test_an_approved_result_explains_no_entity_that_a_sealed_verdict_shaped(team):
    say(team, "match", 1, 2)
    team.sign_off(0.5)
    with pytest.raises(Refused, match="second opinion"):
        team.owner.exports.why("r0", "r3")
    assert (
        team.owner.exports.why("r4", "r5").linked and team.approver.exports.why("r0", "r3").linked
    )


def test_a_release_obeys_every_verdict_so_its_maker_gives_no_second_opinion(team, tmp_path):
    say(team, "non-match")
    bob = team.join("Bob", "analyst")
    team.sign_off(0.5)
    receipt = team.owner.exports.write("links", tmp_path / "links.csv")
    assert "r0" not in receipt.files[0].read_text() and "second opinion" in receipt.notes[-1]
    say(team, "match", 2, 3)
    bob.store.refresh()
    assert waiting(team.owner, "second")[0].tolist() == [2]
    assert sorted(waiting(bob, "second")[0]) == [0, 2]


@pytest.fixture
def sampled(team):
    """Ann has answered a sample, of which the owner is to check three pairs."""
    team.owner.review.set_double_share(0)
    team.owner.quality.draw_sample(10, seed=1)
    team.ann.store.refresh()
    import_verdicts(team.ann, *waiting(team.ann, "sample"), True)
    team.sign_off(0.5)
    return team


def review_of(project):
    project.store.refresh()
    return project.quality.review_quality(project.quality.result(0.5))


def test_what_nobody_may_give_is_neither_asked_for_nor_called_done(sampled, tmp_path):
    owner = sampled.owner
    before = review_of(owner)
    assert before.second_open == len(waiting(owner, "second")[0]) > 0
    owner.exports.write("links", tmp_path / "links.csv")
    for project in (owner, sampled.ann, sampled.approver):
        after = review_of(project)
        assert after.findings == ("one_reviewer", "second_opinions_stranded")
        assert after.lines() == before.lines() and after.model_dump() == before.model_dump()
    assert [note for note in owner.signoff.preview(1).evidence.notes if "Not given" in note]
    bob = sampled.join("Bob", "analyst")
    assert review_of(owner).second_open == len(waiting(bob, "second")[0]) == before.second_due


def test_nor_is_a_lone_analyst_asked_about_a_leavers_released_verdicts(sampled, tmp_path):
    owner = sampled.owner
    owner.governance.revoke_roles("Ann", reason="She left")
    assert review_of(owner).second_open
    owner.exports.write("links", tmp_path / "links.csv")
    assert review_of(owner).second_stranded and not review_of(owner).second_open


def test_a_second_opinion_that_cannot_be_given_holds_back_no_dispute(sampled, tmp_path):
    owner = sampled.owner
    left, right = (side[:1] for side in waiting(owner, "second"))
    owner.review.decide(owner.runs.current, left, right, "non-match", queue="borderline")
    assert not len(waiting(owner, "disagreements")[0])
    sampled.sign_off(0.5)
    owner.exports.write("links", tmp_path / "links.csv")
    assert waiting(owner, "disagreements")[0].tolist() == left.tolist()
