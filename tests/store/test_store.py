import json
import random
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pyarrow as pa
import pytest

from cutline.errors import InputError, Refused
from cutline.store import clock
from cutline.store.atomic import atomic
from cutline.store.store import Store
from cutline.store.verify import verify_folder
from tests.store.support import Admitted, Key, Members, Noted


def test_events_survive_reopening_exactly(store, reopen):
    event = store.record(Noted(text="Zoë\n李 \x00 '); --"))
    again = reopen(store)
    assert again.events(Noted) == [event]
    assert again.head == (3, event.hash)
    assert json.loads(again.rows(Noted)[0].payload)["text"] == event.action.text
    assert again.rows(Noted, after=3) == []


def test_rows_are_the_same_whether_held_in_memory_or_read_again(store, reopen, monkeypatch):
    monkeypatch.setattr("cutline.store.store.RECENT", 4)
    monkeypatch.setattr("cutline.store.folder.CHECKPOINT", 4)
    monkeypatch.setattr("cutline.store.tail.LONGEST", 7)
    other, chance = reopen(store), random.Random(0)
    for _ in range(40):
        size = chance.choice([1, 2, 9])
        actions = chance.choices([Noted(text="x"), Admitted(key="y")], [9, 1], k=size)
        chance.choice([store, other]).record_all(actions)
        if chance.random() < 0.5:
            store.refresh()
        for kind in (Noted, Admitted) * 2:
            head = store.head.sequence
            after = chance.randint(0, head)
            assert store.rows(kind, after) == store.ledger.rows(kind.kind, after, head)


def test_a_refused_batch_leaves_neither_events_nor_rights(store):
    stranger, me = Key().public_key, store.signer.public_key
    with pytest.raises(Refused, match="Not a member"):
        store.record_all([Admitted(key=stranger), Admitted(key=me, member=False), Noted(text="x")])
    assert store.head.sequence == 2
    assert me in store.rules.keys and stranger not in store.rules.keys
    assert store.record(Noted(text="y")).sequence == 3


def test_a_write_is_judged_on_what_colleagues_did_meanwhile(store, reopen):
    colleague = Key()
    store.record(Admitted(key=colleague.public_key))
    theirs = reopen(store, colleague)
    store.record(Admitted(key=colleague.public_key, member=False))
    with pytest.raises(Refused):
        theirs.record(Noted(text="too late"))


def test_the_check_sees_the_latest_events_and_can_stop_the_write(store, reopen):
    other = reopen(store)
    store.record(Noted(text="claimed"))

    def check():
        if other.rows(Noted):
            raise Refused("Taken.")

    with pytest.raises(Refused, match="Taken"):
        other.record(Noted(text="claimed"), check=check)
    assert not store.refresh()


def test_refresh_says_whether_anything_is_new(store, reopen):
    other = reopen(store)
    store.record(Noted(text="a"))
    assert (other.refresh(), other.refresh()) == (True, False)


def test_concurrent_writers_make_one_chain(store, reopen):
    writers = [store, store, reopen(store), reopen(store)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: writers[n % 4].record(Noted(text=str(n))), range(40)))
    assert verify_folder(store.folder, Members).head.sequence == 42


def test_times_do_not_run_backwards_with_the_clock(store, monkeypatch):
    first = store.record(Noted(text="a"))
    monkeypatch.setattr(clock, "now", lambda: first.time - timedelta(minutes=3))
    assert store.record(Noted(text="b")).time == first.time


def test_the_same_table_has_the_same_name_however_it_is_chunked(local):
    table = pa.table({"": [str(n) for n in range(5000)], "b": [None, 1.5] * 2500})
    chunked = pa.concat_tables([table.slice(0, 1234), table.slice(1234)])
    digest = local.artifacts.put_table(table)
    assert local.artifacts.put_table(chunked) == digest
    assert local.artifacts.table(digest).equals(table)


def test_an_altered_artifact_is_not_read_and_storing_it_again_mends_it(local):
    digest = local.artifacts.put_bytes(b"true")
    local.artifacts.keep(digest)
    local.artifacts.path(digest).write_bytes(b"false")
    with pytest.raises(Refused, match="altered"):
        local.artifacts.bytes(digest)
    local.artifacts.keep(local.artifacts.put_bytes(b"true"))
    assert local.artifacts.bytes(digest) == b"true"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_a_project_is_its_owners_alone(local):
    local.artifacts.put_bytes(b"x")
    assert not any(p.stat().st_mode & 0o077 for p in (local.folder, *local.folder.rglob("*")))


def test_a_failed_create_leaves_nothing(tmp_path, monkeypatch):
    def fail(*_):
        raise InputError("Full.")

    monkeypatch.setattr("cutline.store.settings.Settings.write", fail)
    with pytest.raises(InputError):
        Store.create(tmp_path / "a" / "b", Key(), Members, Admitted(key=""))
    assert not (tmp_path / "a").exists()


def test_create_refuses_a_folder_with_files(tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    with pytest.raises(InputError, match="not an empty folder"):
        Store.create(tmp_path, Key(), Members, Admitted(key=""))
    assert (tmp_path / "mine.txt").read_text() == "keep"


def test_a_newer_format_is_refused(local, reopen):
    (local.folder / "project.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match=r"format 3.*Upgrade"):
        reopen(local)


def test_a_copy_that_goes_its_own_way_raises_no_alarm(local, tmp_path):
    copy = shutil.copytree(local.folder, tmp_path / "copy")
    local.record_all([Noted(text="a"), Noted(text="b")])
    with closing(Store.open(copy, local.signer, Members)) as other:
        other.record(Noted(text="c"))
    assert [verify_folder(f, Members).head.sequence for f in (local.folder, copy)] == [3, 2]


def test_a_new_project_in_an_old_place_raises_no_alarm(local):
    local.record(Noted(text="a"))
    local.close()
    shutil.rmtree(local.folder)
    with closing(Store.create(local.folder, Key(), Members, Admitted(key=""))) as store:
        assert store.head.sequence == 1


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "out" / "a.csv"
    path.parent.mkdir()
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in path.parent.iterdir()] == [("a.csv", "old")]


@pytest.mark.parametrize(
    "text",
    ['{"database": 2, "table": "events", "format": 2}', "[" * 5000],
    ids=["a wrong type", "endless nesting"],
)
def test_damaged_settings_are_named(local, reopen, text):
    (local.folder / "project.json").write_text(text)
    with pytest.raises(InputError, match=r"project\.json is damaged"):
        reopen(local)
