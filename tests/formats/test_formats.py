"""What a project of any earlier format must still do."""

import re
import tarfile

import numpy as np
import pytest

from cutline.document import Document, RevisedDocument
from cutline.governance.verification import verify
from cutline.releases.releases import ENGINE
from cutline.releases.rescoring import scores_alike
from cutline.review.sealing import by_colleagues
from tests.formats.support import ARCHIVES, every_fixture, named, unpack


def once_sealed(project):
    """The verdicts that 0.2.0 hid from the owner, although the owner's release had shown them."""
    state = project.review.state(run := project.runs.current)
    due = [each.questions.keys[each.due] for each in project.quality.inquiries(run)]
    theirs = state.live & by_colleagues(state.log, project.review.me.key)
    return np.isin(state.key[theirs], np.concatenate(due or [[]])).sum()


@every_fixture
def test_it_verifies_and_holds_what_it_held(archive, tmp_path):
    old = unpack(archive, tmp_path)
    for target in (old.project, tmp_path / "audit.jsonl", tmp_path / "backup.zip"):
        verify(target)
    with old.open() as project:
        run, approval = project.runs.current, project.governance.in_force()
        signatures = [s for each in project.governance.state.approvals for s in each.signatures]
        found = {
            "records": len(run.records),
            "decisions": len(project.review.decisions(run)) - once_sealed(project),
            "verdicts": len(project.review.verdicts(run)),
            "accept": approval.accept,
            "approval": approval.id,
            "basis": project.quality.assess(approval.accept).basis,
            "acknowledged": sum(len(signature.action.acknowledged) for signature in signatures),
        }
        assert found == {name: old.facts[name] for name in found}
        assert len(project.review.decisions(run)) == project.review.state(run).live.sum()
        assert project.governance.status().state == "approved"
        project.review.decide(run, 0, 1, "unsure")
    verify(old.project, tmp_path / "audit.jsonl")


@every_fixture
def test_its_releases_are_rebuilt(archive, tmp_path, monkeypatch):
    monkeypatch.setattr("cutline.releases.releases.scores_alike", lambda *_: False)
    monkeypatch.setattr("cutline.releases.releases.ENGINE", ENGINE + 1)
    old = unpack(archive, tmp_path)
    with old.open() as project:
        for release in old.facts["releases"]:
            assert "identically" in project.exports.releases.rederive(release["event"])
            if (file := tmp_path / release["file"]).exists():
                assert "byte for byte" in project.exports.releases.check_file(file)


@pytest.mark.parametrize(
    "archive", [each for each in ARCHIVES if "imported" not in each.name], ids=named
)
def test_its_model_still_gives_its_levels_and_weights(archive, tmp_path):
    with unpack(archive, tmp_path).open() as project:
        run = project.runs.current
        fresh = run.scorer.score_pairs(run.pairs.left, run.pairs.right)
        for comparison, gammas in run.pairs.gammas.items():
            assert np.array_equal(fresh.gammas[comparison], gammas), comparison
        assert scores_alike(run, lambda *_: None)


def test_linking_again_keeps_the_approved_model(tmp_path):
    with unpack("one_to_one", tmp_path).open() as project:
        before, versions = project.runs.current, project.runs.models()
        assert project.runs.link().run.scored.model == before.scored.model
        assert project.runs.models() == versions
        assert project.governance.status().state == "approved"


def from_defaults(value):
    """The fields of a stored document that today's defaults fill with something."""
    if isinstance(value, Document):
        for name, inner in value:
            if name in value.model_fields_set:
                yield from from_defaults(inner)
            elif inner:
                yield f"{type(value).__name__}.{name}"
    elif isinstance(value, dict | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from from_defaults(inner)


@every_fixture
def test_no_stored_model_or_spec_takes_a_meaning_from_a_default(archive, tmp_path):
    with unpack(archive, tmp_path).open() as project:
        run = project.runs.current
        guessed = set(from_defaults((run.model, run.spec)))
    assert not guessed, f"Give format 1's value in `earlier` of a {RevisedDocument.__name__}"


@every_fixture
def test_it_names_no_machine(archive):
    with tarfile.open(archive) as opened:
        members = opened.getmembers()
        stored = b"".join(opened.extractfile(m).read() for m in members if m.isfile())
    assert not [m for m in members if m.uname or "leases" in m.name]
    assert not re.search(rb'/tmp/|/home/|/root/|/Users/|"host"', stored)
