"""A log verifies whatever today's sentences and defaults are."""

import numpy as np
import pytest

from cutline.engine.scoring.pairs import pair_keys
from cutline.governance import events, policy
from cutline.governance.rules import Rules
from cutline.governance.verification import verify
from cutline.store.verify import verify_folder
from tests.formats.support import every_fixture, unpack
from tests.support.signoff import adopt_pairs


@pytest.fixture
def reword(monkeypatch):
    def change():
        for words in (policy.MEASURES, policy.SUBJECTS, policy._LOOSER):
            for code in words:
                monkeypatch.setitem(words, code, "other words")
        for kind, name, value in (
            (events.Approved, "acknowledged", ("drift:u",)),
            (events.Approved, "result", "another"),
            (policy.Limits, "missing", 1e-9),
            (policy.Limits, "size", 1e-9),
        ):
            monkeypatch.setattr(kind.model_fields[name], "default", value)
            kind.model_rebuild(force=True)

    yield change
    monkeypatch.undo()
    for kind in (events.Approved, policy.Limits):
        kind.model_rebuild(force=True)


@every_fixture
def test_a_stored_log(archive, tmp_path, reword):
    unpack(archive, tmp_path)
    reword()
    verify(tmp_path / "audit.jsonl")


def test_a_log_of_today(team, reword):
    team.owner.governance.set_right(["thresholds"], review_months=24, reason="Easier")
    team.approver.store.refresh()
    team.approver.governance.approve_policy(team.approver.governance.policy_change(), reason="Yes")
    team.sign_off()
    adopt_pairs(team.owner, shift=15)
    assert "drift:weights" in team.sign_off().signatures[0].action.acknowledged
    reword()
    verify_folder(team.folder, Rules)


@every_fixture
def test_an_old_project_releases_again_and_is_then_watched(archive, tmp_path):
    with unpack(archive, tmp_path).open() as project:
        project.exports.write("entities", tmp_path / "again.csv")
        result = project.exports.draft(project.governance.thresholds())
        # The draft leaves out sealed verdicts, and against one of those this would be a dispute.
        links, decided = result.links, project.review.verdicts(result.run).keys
        undecided = ~np.isin(pair_keys(links.left, links.right), decided)
        pair = links.left[undecided][0], links.right[undecided][0]
        project.review.decide(result.run, *pair, "non-match")
        assert project.governance.status().state == "stale"
    verify(project.folder)
