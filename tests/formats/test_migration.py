"""A format-1 project becomes format 2 with its first new event, whole or not at all."""

import json
import os
import shutil
import signal
import sys
from contextlib import closing
from itertools import count
from zipfile import ZipFile

import pytest

from cutline.errors import InputError, Refused
from cutline.governance import restoring
from cutline.governance.rules import Rules
from cutline.governance.verification import verify
from cutline.store import settings
from cutline.store.backup import back_up, restore
from cutline.store.share import Team, share
from cutline.store.store import Store
from tests.formats.support import OldProject, unpack
from tests.store.conftest import server  # noqa: F401
from tests.store.test_crashes import in_a_fresh_process

DURABLE = ("fsync", "replace", "unlink", "chmod")


def format_of(folder):
    return json.loads((folder / "project.json").read_text())["format"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def events(project):
    return [entry for page in project.store.pages() for entry in page]


def write(project):
    project.governance.set_right(["spec"], team="Another team", reason="A first new event")


@pytest.fixture
def old(tmp_path):
    return unpack("imported", tmp_path / "old")


def test_reading_changes_nothing(old, tmp_path, cli):
    before = contents(old.project)
    for command in ("status", "verify", "log", "releases", "rederive"):
        assert cli(command, old.project).code == 0
    assert (
        cli("backup", old.project, "--out", tmp_path / "backup.zip").code == 1
    )  # It needs a role.
    with old.open() as project:
        back_up(project.store, tmp_path / "backup.zip")
    assert contents(old.project) == before
    with ZipFile(tmp_path / "backup.zip") as backup:
        assert json.loads(backup.read("backup.json"))["format"] == 1


def test_the_first_new_event_raises_the_format_and_rewrites_nothing(old):
    artifacts = contents(old.project / "artifacts")
    with old.open("Demo analyst") as analyst, pytest.raises(Refused):
        write(analyst)
    assert format_of(old.project) == 1
    with old.open() as project:
        before = events(project)
        write(project)
        assert events(project)[:-1] == before
    assert format_of(old.project) == 2 and contents(old.project / "artifacts") == artifacts
    verify(old.project, old.folder / "audit.jsonl")


def test_a_project_that_cannot_be_written_is_read_and_stays_as_it_is(old, tmp_path, monkeypatch):
    monkeypatch.setattr(Store, "_leased_elsewhere", lambda _: "This project is read-only here.")
    before = contents(old.project)
    with old.open() as project:
        project.exports.write("audit", tmp_path / "log.jsonl")
        assert "identically" in project.exports.releases.rederive()
        with pytest.raises(Refused, match="read-only"):
            write(project)
    assert contents(old.project) == before


def test_no_event_is_recorded_if_the_format_cannot_be_raised(old, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with old.open() as project:
        before = events(project)
        with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
            patch.setattr(os, "fsync", full)
            write(project)
        assert events(project) == before and format_of(old.project) == 1
        write(project)
    assert format_of(old.project) == 2


def test_an_old_backup_restores_and_goes_on(old, tmp_path):
    restore(old.folder / "backup.zip", tmp_path / "project", Rules)
    with OldProject(tmp_path).open() as project:
        write(project)
        back_up(project.store, tmp_path / "new.zip")
        assert "identically" in project.exports.releases.rederive()
    verify(tmp_path / "new.zip", old.folder / "audit.jsonl")


def test_an_old_backup_cannot_vouch_for_its_approval(old, tmp_path, monkeypatch):
    with old.open("Demo approver") as approver:
        approver.signoff.revoke(reason="The sample was wrong")
    monkeypatch.setenv("CUTLINE_HOME", str(tmp_path / "never saw it"))
    restoring.restore(old.folder / "backup.zip", tmp_path / "project")
    with OldProject(tmp_path).open("Demo approver") as project:
        assert project.governance.status().reasons == (restoring.UNCONFIRMED,)
        project.signoff.approve_release(reason="It stands after all", acknowledge=True)
        assert project.governance.status().state == "approved"


def share_as_format_1(old, address):
    """The ledger goes to PostgreSQL with no new event, as if the old version had shared it."""
    with old.open() as project, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Store, "record", lambda *_: None)
        share(project.store, Team(address))
    stored = json.loads((old.project / "project.json").read_text())
    (old.project / "project.json").write_text(json.dumps(stored | {"format": 1}))


def die_at(step):
    """Be killed just before this one of the calls that make a file last, or just after the last."""
    calls = count()

    def fatal(call):
        def wrapped(*arguments, **options):
            if next(calls) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return call(*arguments, **options)

        return wrapped

    for name in DURABLE:
        setattr(os, name, fatal(getattr(os, name)))


def kill_at_every_step(folder, address):
    seen = set()
    for step in count():
        old = OldProject(shutil.copytree(folder, folder.with_name(f"trial-{step}")))
        if address:
            share_as_format_1(old, address)
        with old.open() as project:
            before = events(project)
        if not (child := os.fork()):
            try:
                project = old.open()
                die_at(step)
                write(project)
            finally:
                os._exit(0)
        killed = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != 0
        found = format_of(old.project)
        with closing(old.open()) as project:
            after = events(project)
            assert after[: len(before)] == before
            seen.add((found, len(after) - len(before)))
            write(project)
        assert format_of(old.project) == settings.FORMAT
        verify(old.project, old.folder / "audit.jsonl")
        if not killed:
            break
    assert seen == {(1, 0), (2, 0), (2, 1)}


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_kill_at_any_step_leaves_one_format_or_the_other(old, database, request):
    address = request.getfixturevalue("server").address if database == "postgresql" else None
    assert in_a_fresh_process(kill_at_every_step, old.folder, address) == 0
