import socket
import sqlite3
import sys
from contextlib import contextmanager

import pytest

from cutline.errors import InputError, Refused
from cutline.store.chain import Chain
from cutline.store.lease import Held, unlock
from cutline.store.ledger import Disconnected
from cutline.store.share import Team, log_in, share
from cutline.store.verify import verify_folder
from tests.store.support import Anything, Key, Members, Noted, entries, sql


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("cutline.store.writer.PATIENCE", ())


def test_sharing_keeps_every_event_and_no_password(local, server):
    local.record(Noted(text="before"))
    before = entries(local)
    said = share(local, Team(server.address))
    assert entries(local)[:-1] == before
    files = [path for path in local.folder.rglob("*") if path.is_file()]
    assert server.password not in f"{said}{[path.read_text() for path in files]}{entries(local)}"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_a_shared_folder_and_its_new_files_are_open_to_the_group_only(shared):
    shared.artifacts.keep(digest := shared.artifacts.put_bytes(b"x"))
    artifact = shared.artifacts.path(digest)
    assert shared.folder.stat().st_mode & 0o7777 == 0o2770
    assert artifact.stat().st_mode & 0o777 == 0o660


def test_a_program_that_was_already_open_follows_the_move(local, server, reopen):
    other = reopen(local)
    share(local, Team(server.address))
    event = other.record(Noted(text="after"))
    assert local.refresh() and local.events(Noted) == [event]


def test_a_failed_share_changes_nothing_and_shows_no_password(local, server, reopen):
    wrong = server.address.replace(server.password, "hunter2")
    teams = [
        Team(wrong),
        Team(wrong.replace("hunter2", "x@hunter2")),
        Team(wrong.replace("postgresql", "mysql")),
        Team(f"{server.address}_misspelt"),
        Team(server.address, group="no such group"),
        Team(server.address, role="no such role"),
    ]
    for team in teams:
        with pytest.raises((InputError, Refused)) as failure:
            share(local, team)
        assert "hunter2" not in str(failure.value) and server.password not in str(failure.value)
    with pytest.raises(Refused, match="Not a member"):
        share(reopen(local, Key()), Team(server.address))
    assert reopen(local).settings.database is None
    assert local.record(Noted(text="still works")).sequence == 2


def test_a_colleague_logs_in_and_can_append_but_not_change(
    shared, server, reopen, monkeypatch, tmp_path
):
    sql(shared, "CREATE ROLE colleague LOGIN PASSWORD 'theirs'")
    with shared.ledger.writing() as ledger:
        shared.ledger.let_in(ledger, "colleague")
    monkeypatch.setenv("CUTLINE_HOME", str(tmp_path / "their home"))
    with pytest.raises(InputError, match="cutline login"):
        reopen(shared)
    log_in(shared.folder, "colleague", "theirs", remember=False)
    theirs = reopen(shared)
    assert theirs.record(Noted(text="hello")).sequence == 3
    with pytest.raises(Refused, match="permission denied"):
        sql(theirs, "DELETE FROM {events}")


def test_an_outage_is_plain_and_work_resumes_after_it(shared, server, impatient):
    shared.record(Noted(text="before"))
    server.stop()
    try:
        for attempt in (shared.refresh, lambda: shared.record(Noted(text="during"))):
            with pytest.raises(Disconnected, match="cannot be reached") as failure:
                attempt()
            assert server.password not in str(failure.value)
    finally:
        server.start()
    shared.record(Noted(text="during"))
    assert [event.action.text for event in shared.events(Noted)] == ["before", "during"]


@pytest.mark.parametrize("committed", [True, False])
def test_a_commit_with_no_answer_is_neither_lost_nor_doubled(
    shared, impatient, monkeypatch, committed
):
    writing = shared.ledger.writing

    @contextmanager
    def unanswered():
        with writing() as connection:
            yield connection
            if not committed:
                raise Disconnected("Dropped.")
        raise Disconnected("Dropped.")

    with monkeypatch.context() as patch, pytest.raises(Disconnected):
        patch.setattr(shared.ledger, "writing", unanswered)
        shared.record(Noted(text="once"))
    shared.refresh()
    event = shared.record(Noted(text="once"))
    assert shared.events(Noted) == [event]
    assert verify_folder(shared.folder, Members).head == shared.head


def test_a_project_open_on_one_computer_is_read_only_on_another(local, reopen, monkeypatch):
    here = socket.gethostname()
    monkeypatch.setattr(socket, "gethostname", lambda: "elsewhere")
    other = reopen(local)
    assert local.name_of(local.signer.public_key) in other.read_only and here in other.read_only
    with pytest.raises(Refused, match="read-only"):
        other.record(Noted(text="x"))
    local.record(Noted(text="the holder still writes"))
    assert other.refresh()
    local.close()
    assert other.record(Noted(text="now free")).sequence == 3


def test_unlocking_hands_the_project_over(local, reopen, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(socket, "gethostname", lambda: "elsewhere")
        other = reopen(local)
        assert len(unlock(local.folder)) == 1
        other.record(Noted(text="taken over"))
    with pytest.raises(Refused, match="elsewhere"):
        local.record(Noted(text="woke up"))


def test_a_read_only_computer_rolls_nothing_back_where_locks_fail(local, reopen, monkeypatch):
    connect, here = sqlite3.connect, socket.gethostname()
    vfs = "win32-none" if sys.platform == "win32" else "unix-none"
    monkeypatch.setattr(sqlite3, "connect", lambda to, **more: connect(f"{to}&vfs={vfs}", **more))
    monkeypatch.setattr("cutline.store.sqlite.WAITS", (0,))
    monkeypatch.setattr(socket, "gethostname", lambda: "elsewhere")
    other, journal = reopen(local), local.folder / "ledger.sqlite-journal"
    with local.ledger.writing() as ledger:
        # A small cache makes SQLite write early, as it otherwise does during the commit.
        ledger.connection.exec_driver_sql("PRAGMA cache_size = 1")
        chain = Chain(Anything(), local.head, local.head.hash)
        ledger.append([chain.sign(Noted(text="x" * 5000), local.signer)[0] for _ in range(20)])
        for poll in (other.refresh, lambda: reopen(local)):
            with pytest.raises(Held, match=here):
                poll()
            assert journal.exists()
    assert other.refresh() and verify_folder(local.folder, Members).head.sequence == 21
