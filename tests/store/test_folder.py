"""The ledger in a shared folder: races, caches, checkpoints and a folder that goes away."""

import errno
import os
from contextlib import contextmanager
from datetime import timedelta

import pytest

from cutline.errors import InputError, Refused
from cutline.store.chain import Tampered
from cutline.store.ledger import Disconnected
from cutline.store.log_files import LogFiles
from cutline.store.share import share
from cutline.store.verify import verify_folder
from tests.store.support import Admitted, Key, Members, Noted, entries


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr("cutline.store.writer.PATIENCE", ())
    monkeypatch.setattr("cutline.store.folder.CHECKPOINT", 4)


@contextmanager
def away(folder):
    hidden = folder.rename(folder.with_name("away"))
    yield
    hidden.rename(folder)


def texts(store):
    return [event.action.text for event in store.events(Noted)]


def test_sharing_keeps_every_event_and_an_open_program_follows(local, reopen):
    other = reopen(local)
    local.record(Noted(text="before"))
    before = entries(local)
    share(local)
    other.record(Noted(text="after"))
    assert local.refresh() and texts(local) == ["before", "after"] and entries(local)[:2] == before
    kept = {"ledger.sqlite"} if os.name == "nt" else set()  # The other program had it open.
    left = {path.name for path in local.folder.iterdir()}
    assert left == {"artifacts", "log", "project.json", *kept}


def test_computers_write_at_once_with_no_lease(in_folder, reopen, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "elsewhere")
    other = reopen(in_folder)
    assert other.read_only is None
    assert [s.record(Noted(text="x")).sequence for s in (other, in_folder, other)] == [3, 4, 5]


def test_a_cached_not_found_only_loses_the_race_and_the_rules_are_asked_again(
    in_folder, reopen, monkeypatch
):
    colleague = Key()
    in_folder.record(Admitted(key=colleague.public_key))
    theirs = reopen(in_folder, colleague)
    in_folder.record(Admitted(key=colleague.public_key, member=False))
    read, cached = LogFiles.read, iter(range(3))
    monkeypatch.setattr(LogFiles, "read", lambda *to: None if next(cached, 9) < 9 else read(*to))
    with pytest.raises(Refused, match="Not a member"):
        theirs.record(Noted(text="too late"))
    assert verify_folder(in_folder.folder, Members).head == in_folder.head


@pytest.mark.parametrize("code", [errno.EEXIST, errno.EIO])
def test_a_commit_that_landed_though_the_drive_denied_it_is_not_doubled(
    in_folder, monkeypatch, code
):
    publish = LogFiles.publish

    def denied(*arguments):
        monkeypatch.setattr(LogFiles, "publish", publish)
        publish(*arguments)
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("cutline.store.writer.PATIENCE", (0,))
    monkeypatch.setattr(LogFiles, "publish", denied)
    assert in_folder.record(Noted(text="once")).sequence == 3
    assert texts(in_folder) == ["once"]


def test_checkpoints_keep_the_files_few_and_a_sleeper_finds_its_way(in_folder, reopen, monkeypatch):
    monkeypatch.setattr("cutline.store.folder.KEPT", timedelta(minutes=-1))
    sleeper = reopen(in_folder)
    for number in range(44):
        in_folder.record(Admitted(key="x") if number == 7 else Noted(text=str(number)))
    assert len(LogFiles(in_folder.folder).names()) == 3 + 2  # 32, 8 and 4 commits, and two more
    assert entries(reopen(in_folder)) == entries(in_folder)
    monkeypatch.setattr("cutline.store.folder.LISTED", 0)
    assert sleeper.record(Noted(text="awake")).sequence == 47
    assert verify_folder(in_folder.folder, Members).head == sleeper.head


@pytest.mark.parametrize("pattern", ["*.parquet", "*.jsonl"])
def test_a_damaged_file_is_named(in_folder, pattern):
    (path,) = (in_folder.folder / "log").glob(pattern)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(Tampered, match="damaged"):
        verify_folder(in_folder.folder, Members)


@pytest.mark.skipif(os.name == "nt", reason="Windows renames, and needs no link")
def test_a_drive_with_no_hard_links_is_refused_and_nothing_changes(local, reopen, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    monkeypatch.setattr(os, "link", unsupported)
    with pytest.raises(InputError, match="hard links"):
        share(local)
    assert not reopen(local).ledger.shared


def test_answers_wait_in_order_while_the_folder_is_away(in_folder):
    with away(in_folder.folder):
        numbers = [in_folder.outbox.post(Noted(text=text)) for text in "ab"]
        with pytest.raises(Disconnected, match="cannot be reached"):
            in_folder.record(Noted(text="c"))
    in_folder.record(Noted(text="c"))
    assert texts(in_folder) == list("abc") and [n.result() for n in numbers] == [3, 4]


def test_answers_left_by_a_closed_program_are_recorded_once(in_folder, reopen, home):
    with away(in_folder.folder):
        in_folder.outbox.post(Noted(text="a"))
        in_folder.close()
    (letter,) = (path for path in (home / "outbox").rglob("*") if path.is_file())
    left = letter.read_bytes()
    assert texts(reopen(in_folder)) == ["a"]
    letter.write_bytes(left)  # As if killed between recording it and removing it.
    assert texts(reopen(in_folder)) == ["a"] and not letter.exists()


def test_a_refused_answer_is_kept_until_it_is_allowed(in_folder, reopen):
    colleague = Key()
    in_folder.record(Admitted(key=colleague.public_key))
    theirs = reopen(in_folder, colleague)
    in_folder.record(Admitted(key=colleague.public_key, member=False))
    assert isinstance(theirs.outbox.post(Noted(text="a")).exception(), Refused)
    with pytest.raises(Refused, match="Not a member"):
        theirs.outbox.post(Noted(text="b"))
    in_folder.record(Admitted(key=colleague.public_key))
    assert texts(reopen(in_folder, colleague)) == ["a"]
