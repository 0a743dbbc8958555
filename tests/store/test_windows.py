"""What Windows does differently: simulated everywhere, and for real where the tests run there."""

import ctypes
import socket
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from cutline.errors import InputError
from cutline.releases.export import Options
from cutline.store import access, share
from cutline.store.atomic import new_folder
from cutline.store.lease import unlock
from cutline_app.cli import arguments
from tests.store.support import Admitted

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.mark.parametrize("held", ["log.csv", "log.csv.manifest.json"])
def test_an_export_over_an_open_file_is_not_logged(linked, tmp_path, monkeypatch, held):
    (out := tmp_path / "out").mkdir()
    (out / held).write_text("open in Excel")
    replace, head = Path.replace, linked.store.head

    def sharing_violation(source, target):
        if out / held in (source, target):
            raise PermissionError(13, "The file is being used by another process")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", sharing_violation)
    with pytest.raises(InputError, match="open in another program"):
        linked.exports.write("audit", out / "log.csv", Options(overwrite=True))
    assert linked.store.head == head
    assert [path.read_text() for path in out.iterdir()] == ["open in Excel"]


def test_a_folder_with_the_read_only_attribute_takes_writable_files(local, monkeypatch):
    real = Path.stat

    def attribute_set(path, **options):
        return SimpleNamespace(st_mode=0o40555) if path == folder else real(path, **options)

    folder = local.artifacts.folder
    monkeypatch.setattr(Path, "stat", attribute_set)
    local.record(Admitted(key="x", cites=(digest := local.artifacts.put_bytes(b"x"),)))
    assert local.artifacts.path(digest).stat().st_mode & 0o600 == 0o600


@pytest.mark.parametrize("console", [0, 1])
def test_nul_is_no_terminal(monkeypatch, console):
    stdin = SimpleNamespace(isatty=lambda: True, fileno=lambda: 0)
    kernel = SimpleNamespace(GetConsoleMode=lambda *_: console)
    monkeypatch.setattr(arguments, "sys", SimpleNamespace(platform="win32", stdin=stdin))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(get_osfhandle=int))
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    assert arguments.has_terminal() == console


def test_a_lease_is_not_held_open_so_unlocking_can_remove_it(local, monkeypatch):
    assert not [file for file in psutil.Process().open_files() if "leases" in file.path]
    monkeypatch.setattr(socket, "gethostname", lambda: "elsewhere")
    assert len(unlock(local.folder)) == 1


@pytest.mark.parametrize("code", [0, 5])
def test_an_existing_folder_loses_its_access_list_or_is_refused(tmp_path, monkeypatch, code):
    calls = []
    monkeypatch.setattr(access, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(
        subprocess, "run", lambda call, **_: calls.append(call) or SimpleNamespace(returncode=code)
    )
    if code:
        with pytest.raises(InputError, match="access list"), new_folder(tmp_path):
            pass
    else:
        with new_folder(tmp_path):
            assert [call[2] for call in calls] == ["/reset", "/inheritance:r"]


def test_sharing_asks_for_a_group_before_it_copies_anything(local, monkeypatch):
    monkeypatch.setattr(access, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(share, "require_group", access.require_group)
    before = set(local.folder.iterdir())
    with pytest.raises(InputError, match="Name the Windows group"):
        share.share(local)
    assert set(local.folder.iterdir()) == before


@on_windows
@pytest.mark.parametrize("held", ["log.csv", "log.csv.manifest.json"])
def test_on_windows_an_open_file_is_kept_and_nothing_is_logged(linked, tmp_path, held):
    (out := tmp_path / "out").mkdir()
    (out / held).write_text("open in Excel")
    head = linked.store.head
    with (out / held).open(), pytest.raises(InputError, match="open in another program"):
        linked.exports.write("audit", out / "log.csv", Options(overwrite=True))
    assert linked.store.head == head
    assert [path.read_text() for path in out.iterdir()] == ["open in Excel"]


@on_windows
def test_on_windows_the_read_only_attribute_of_folders_is_ignored(local):
    for folder in (local.folder, local.artifacts.folder):
        assert ctypes.windll.kernel32.SetFileAttributesW(str(folder), stat.FILE_ATTRIBUTE_READONLY)
        if folder.stat().st_mode & stat.S_IWRITE:
            pytest.skip("Wine keeps no such attribute for a folder")
    local.record(Admitted(key="x", cites=(digest := local.artifacts.put_bytes(b"x"),)))
    assert local.artifacts.path(digest).stat().st_mode & stat.S_IWRITE
