from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest

from cutline.errors import InputError
from cutline.governance.in_force import in_force_at
from cutline.store import clock
from tests.support.releasing import approved_team
from tests.support.signoff import pass_time


@pytest.fixture
def team(tmp_path):
    with closing(approved_team(tmp_path / "project")) as team:
        yield team


def test_each_date_has_the_thresholds_that_held_then(team, monkeypatch):
    start = clock.now()
    pass_time(monkeypatch, 10)
    team.sign_off(7.0)

    def on(day):
        return dict(in_force_at(team.owner.governance, start + timedelta(day)))

    assert "did not exist" in on(-1)["Status"]
    assert "from 3 bits" in on(5)["Thresholds"] and "from 7 bits" in on(11)["Thresholds"]
    assert on(11)["Status"] == "Approved." and on(500)["Status"].startswith("Stale.")


def test_a_chain_shows_each_link_with_its_decision_and_the_approval(team):
    answer = team.owner.exports.why("r0", "firms:r2")
    assert answer.linked and "chain of 2" in answer.verdict
    assert [(step.left, step.right) for step in answer.steps] == [
        ("firms:r0", "firms:r1"),
        ("firms:r1", "firms:r2"),
    ]
    assert all("Owner decided “match”" in step.basis for step in answer.steps)
    assert team.owner.governance.in_force().id in answer.authority


def test_a_past_release_answers_with_the_decisions_of_its_time(team, tmp_path):
    project = team.owner
    project.exports.write("links", tmp_path / "links.csv")
    release = project.exports.releases.find().sequence
    project.review.decide(project.runs.current, 398, 399, "non-match")
    now, then = (project.exports.why("r398", "r399", when) for when in (None, release))
    assert not now.linked and "non-match" in now.steps[0].basis
    assert then.linked and "non-match" not in then.steps[0].basis


def test_the_terms_of_a_link_add_up_to_its_weight(linked):
    run = linked.runs.current
    ids = (run.records.key(int(side[-1]))[1] for side in (run.pairs.left, run.pairs.right))
    answer = linked.exports.why(*ids)
    assert "draft" in answer.authority
    assert sum(bits for _, bits in answer.steps[0].terms) == pytest.approx(run.pairs.weight[-1])


def test_an_unknown_id_is_named(team):
    with pytest.raises(InputError, match="nobody"):
        team.owner.exports.why("r0", "nobody")


def test_records_are_found_by_words_and_shown_with_every_verdict(linked, cli, tmp_path):
    run, review = linked.runs.current, linked.review
    left, right = int(run.pairs.left[-1]), int(run.pairs.right[-1])
    review.undo(review.decide(run, left, right, "non-match", comment="<b>Twins</b>?").sequence)
    review.decide(run, left, right, "match")
    review.import_decisions(run, np.array([left]), np.array([right]), ["non-match"], None, ["Far"])
    row, ids = run.records.row(left), [run.records.key(number)[1] for number in (left, right)]
    (step,) = linked.exports.why(f"{ids[0]} {row['surname']}", ids[1]).steps
    assert [said.state for said in step.verdicts] == ["undone", "disputed", "disputed"]
    assert "disagree" in step.basis and row["surname"] in [value for _, value, _ in step.values]
    assert "Far (claimed)" in cli("why", linked.folder, *ids).out
    assert cli("why", linked.folder, *ids, "--out", tmp_path / "why.html").code == 0
    page = (tmp_path / "why.html").read_text(encoding="utf-8")
    assert row["surname"] in page and "&lt;b&gt;Twins" in page


def test_a_non_match_off_the_chain_is_listed_as_dissent(team):
    review = team.owner.review
    review.undo(review.decide(team.owner.runs.current, 0, 2, "non-match").sequence)
    (said,) = team.owner.exports.why("r0", "r2").dissent
    assert (said.pair, said.state) == ("firms:r0 and firms:r2", "undone")


def test_words_that_no_record_holds_bring_the_nearest_records(linked):
    record = linked.runs.current.records.table.slice(1, 1).to_pylist()[0]
    words = " ".join(filter(None, record.values())) + " mistyped"
    with pytest.raises(InputError, match=r"every word.*nearest are: register:R0000002"):
        linked.exports.why(words, "R0000001")
