import shutil
import socket

import pytest

from cutline.governance.identity import Identity
from cutline.governance.verification import verify
from cutline.project import Project
from tests.formats.make_fixture import HERE, make


def check(folder):
    """All that a project of any format must still do."""
    verify(folder)
    with Project.open(folder, Identity.demo("Demo methodologist")) as project:
        approval, run = project.governance.in_force(), project.runs.current
        assert (approval.accept, approval.approved_by) == (3.0, "Demo approver")
        assert project.governance.status(approval.approved_at).state == "approved"
        assert len(run.records) == 150 and len(project.review.decisions(run)) == 19
        assert project.quality.assess(3.0).basis == "sample"
        releases = project.exports.releases
        answers = [releases.rederive(event.sequence) for event in releases.history()]
        assert len(answers) == 2 and all("identically" in answer for answer in answers)
        project.review.decide(run, 0, 1, "unsure")
    verify(folder)


@pytest.mark.parametrize("kept", sorted(HERE.glob("format-*")), ids=lambda path: path.name)
def test_a_project_of_every_format_still_opens_and_derives_its_releases(kept, tmp_path):
    check(shutil.copytree(kept, tmp_path / "project"))


def test_a_fixture_made_today_passes_and_names_no_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "a-host-name")
    make(tmp_path / "project", tmp_path)
    files = (path for path in (tmp_path / "project").rglob("*") if path.is_file())
    stored = b"".join(path.read_bytes() for path in files)
    assert b"a-host-name" not in stored and tmp_path.name.encode() not in stored
    check(tmp_path / "project")
