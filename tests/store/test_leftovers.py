"""Work that is killed or refused leaves no records behind, and nothing that stops a rerun."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing

import pyarrow as pa
import pytest

from cutline.errors import InputError, Refused
from cutline.records.write import write_table
from cutline.releases.export import Options
from cutline.releases.staging import staged
from cutline.store.backup import back_up, restore
from cutline.store.store import Store
from tests.store.support import Admitted, Key, Members
from tests.support.signoff import adopt_pairs

PRELUDE = """
import os, sys
from pathlib import Path
from cutline.releases.staging import staged
from cutline.store.backup import restore
from cutline.store.settings import Settings
from cutline.store.store import Store
from tests.store.support import Admitted, Key, Members
die = lambda *_: os._exit(9)
paths = list(map(Path, sys.argv[1:]))
"""


def killed(script, *paths):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", PRELUDE + script, *paths], env=environment)
    assert done.returncode == 9


def holding(folder, value):
    return [path for path in folder.rglob("*") if path.is_file() and value in path.read_bytes()]


def test_the_next_run_removes_what_a_killed_export_and_link_left(local, reopen, tmp_path):
    script = """
store = Store.open(paths[0], Key(), Members)
store.artifacts.put_bytes(b"Ada 1815-12-10")
with staged(paths[1], False) as stage:
    stage.path.write_text("Ada 1815-12-10")
    die()
"""
    killed(script, local.folder, tmp_path / "people.csv")
    assert len(holding(tmp_path, b"Ada 1815-12-10")) == 2
    with staged(tmp_path / "under way.csv", False) as stage:
        stage.path.write_text("Grace")
        reopen(local)
    assert not holding(tmp_path, b"Ada 1815-12-10")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["project", "under way.csv"]


def test_a_refused_action_leaves_no_artifact(local, reopen):
    stranger = reopen(local, Key())
    digest = stranger.artifacts.put_bytes(b"Ada 1815-12-10")
    with pytest.raises(Refused, match="Not a member"):
        stranger.record(Admitted(key="x", cites=(digest,)))
    stranger.close()
    assert not list(local.artifacts.folder.iterdir())


def test_a_killed_first_link_or_restore_can_be_run_again(local, tmp_path):
    local.record(Admitted(key="x", cites=(local.artifacts.put_bytes(b"evidence"),)))
    backup, first, restored = (tmp_path / name for name in ("b.zip", "first", "restored"))
    back_up(local, backup)
    creating = "Settings.write = die; Store.create(paths[0], Key(), Members, Admitted(key=''))"
    killed(creating, first)
    killed("Settings.write = die; restore(*paths, Members)", backup, restored)
    assert restore(backup, restored, Members).head == local.head

    (first / "mine.txt").write_text("keep")
    with pytest.raises(InputError, match="not an empty folder"):
        Store.create(first, Key(), Members, Admitted(key=""))
    (first / "mine.txt").unlink()
    with closing(Store.create(first, Key(), Members, Admitted(key=""))):
        assert not list(first.glob(".*"))


def test_a_project_that_lost_its_settings_is_not_taken_for_an_unfinished_one(local):
    local.close()
    for name in ("project.json", "leases"):
        (local.folder / name).rename(local.folder.parent / name)
    with pytest.raises(InputError, match="not an empty folder"):
        Store.create(local.folder, Key(), Members, Admitted(key=""))


def test_a_workbook_needs_no_temporary_folder_of_the_system(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    write_table(pa.table({"name": ["Ada"]}), tmp_path / "people.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["people.xlsx"]


def test_a_workbook_on_a_full_disk_is_a_plain_failure(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("zipfile.ZipFile.write", full)
    with pytest.raises(InputError, match=r"people\.xlsx.*No space left"):
        write_table(pa.table({"name": ["Ada"]}), tmp_path / "people.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_draft_over_a_release_leaves_no_manifest_that_calls_it_final(team, tmp_path):
    team.sign_off()
    (out := tmp_path / "out").mkdir()
    assert len(team.owner.exports.write("links", out / "links.csv").files) == 2
    team.owner.exports.write("links", out / "links.csv", Options(draft=True, overwrite=True))
    assert [path.name for path in out.iterdir()] == ["links.csv"]


def test_a_refused_link_leaves_no_records(team):
    before = set(team.owner.store.artifacts.folder.iterdir())
    with pytest.raises(Refused, match="proposer"):
        adopt_pairs(team.approver, seed=1)
    team.approver.close()
    assert set(team.owner.store.artifacts.folder.iterdir()) == before
