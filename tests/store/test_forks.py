"""Two people work on their own copies of a sync folder, and the service then merges the copies."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from cutline.errors import Refused
from cutline.governance.identity import Identity
from cutline.governance.verification import verify
from cutline.project import Project
from cutline.store.faults import faults
from cutline.store.folder import Replaced
from cutline.store.share import share


@dataclass
class Replica:
    folder: Path
    identity: Identity

    def at_home(self):
        return mock.patch.dict(os.environ, CUTLINE_HOME=f"{self.folder} home")

    @contextmanager
    def open(self):
        with self.at_home(), Project.open(self.folder, self.identity) as project:
            yield project


def sync(winner, loser, conflict_copies=True):
    """Each gets the other's files. Where both have a name, the winner's file keeps it."""
    for path in [path for path in loser.folder.rglob("*") if path.is_file()]:
        target = winner.folder / path.relative_to(loser.folder)
        if not target.exists():
            shutil.copy(path, target)
        elif conflict_copies and target.read_bytes() != path.read_bytes():
            shutil.copy(path, target.with_stem(f"{target.stem} (conflicted copy)"))
    shutil.copytree(winner.folder, loser.folder, dirs_exist_ok=True)


def decide(project, *numbers):
    run = project.runs.current
    return [project.review.decide(run, 2 * n, 2 * n + 1, "match").sequence for n in numbers]


def decided(project):
    return sorted(project.review.verdicts(project.runs.current).left // 2)


@pytest.fixture
def replicas(team, tmp_path):
    ben = team.join("Ben", "analyst", "approver").governance.identity
    team.sign_off()
    share(team.owner.store)
    theirs = shutil.copytree(team.folder, tmp_path / "ben")
    return Replica(team.folder, team.owner.governance.identity), Replica(theirs, ben)


@pytest.mark.parametrize("conflict_copies", [True, False])
@pytest.mark.parametrize("checkpoint", [4, 128])
def test_a_fork_is_noticed_and_loses_no_decision(
    replicas, monkeypatch, conflict_copies, checkpoint
):
    monkeypatch.setattr("cutline.store.folder.CHECKPOINT", checkpoint)
    ann, ben = replicas
    with ann.open() as project:
        project.review.set_double_share(0.1)  # So that the two branches number things differently.
        decide(project, *range(12))
    with ben.open() as project:
        project.review.undo(decide(project, 20, 21, 22)[1])
    sync(ann, ben, conflict_copies)
    with ann.open() as project:
        assert "by Ben" in faults(project.store)[0].text
        with pytest.raises(Refused, match="forked"):
            verify(ann.folder)
    with ben.open() as project:
        assert decided(project) == [*range(12), 20, 22] and not faults(project.store)
        head = project.store.head
    sync(ben, ann)
    for replica in replicas:
        with replica.open():
            assert verify(replica.folder).head == head
        with replica.open() as project:
            assert not project.store.ledger.stray_files


def test_an_open_program_on_the_losing_branch_stops_and_keeps_its_answers(replicas, monkeypatch):
    ann, ben = replicas
    with ann.open() as project:
        project.review.set_double_share(0.1)
        decide(project, 1)
    with ben.open() as project:
        decide(project, 2)
        sync(ann, ben)
        monkeypatch.setattr("cutline.store.folder.LISTED", 0)
        answer = project.review.decision(project.runs.current, 6, 7, "match")
        assert isinstance(project.store.outbox.post(answer).exception(), Replaced)
    with ben.open() as project:
        assert decided(project) == [1, 2, 3]


def test_a_revocation_on_the_losing_branch_stops_releases_until_set_aside(replicas, tmp_path):
    ann, ben = replicas
    with ann.open() as project:
        project.exports.write("audit", tmp_path / "log.jsonl")
    with ben.open() as project:
        project.signoff.revoke(reason="The sample was wrong")
    sync(ann, ben)
    with pytest.raises(Refused, match="The sample was wrong"), ben.open():
        pass
    with ann.open() as project:
        assert project.governance.status().state == "stale"
        with pytest.raises(Refused, match="fork"):
            project.exports.write("links", tmp_path / "links.csv")
        with pytest.raises(Refused, match=r"done again: Ben.*The sample was wrong"):
            verify(ann.folder)
        faults(project.store)[0].mend("Ben will look again")
        assert verify(ann.folder).head == project.store.head and not faults(project.store)
