"""Databases as offices really have them, and copies of a folder that uses one."""

import json
import shutil
from contextlib import closing

import keyring
import psycopg
import pytest
from keyring.backend import KeyringBackend

from cutline.errors import InputError, Refused
from cutline.store import logins
from cutline.store.faults import faults
from cutline.store.home import home
from cutline.store.share import NOT_KEPT, Team, log_in, log_out, share
from cutline.store.store import Store
from cutline.store.verify import verify_folder
from tests.store.postgres import pooled
from tests.store.support import Admitted, Members, Noted


def administer(server, *statements):
    with psycopg.connect(server.address, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


@pytest.fixture
def ring():
    class InMemory(KeyringBackend):
        priority, held = 0, {}

        def get_password(self, *key):
            return self.held.get(key)

        def set_password(self, *key_and_secret):
            self.held[key_and_secret[:2]] = key_and_secret[2]

        def delete_password(self, *key):
            self.held.pop(key, None)

    before = keyring.get_keyring()
    keyring.set_keyring(InMemory())
    yield InMemory.held
    keyring.set_keyring(before)


def on_disk(password):
    return [p for p in home().rglob("*") if p.is_file() and password.encode() in p.read_bytes()]


def test_a_colleague_finds_the_ledger_in_the_sharers_own_schema(local, server, reopen):
    administer(
        server,
        "CREATE ROLE ann LOGIN PASSWORD 'hers'; CREATE SCHEMA ann AUTHORIZATION ann",
        "CREATE ROLE ben LOGIN PASSWORD 'his'",
    )
    share(local, Team(server.address.replace(f"cutline:{server.password}", "ann:hers"), role="ben"))
    log_in(local.folder, "ben", "his", remember=False)
    assert reopen(local).record(Noted(text="hello")).sequence == 3


@pytest.mark.skipif(not shutil.which("pgbouncer"), reason="PgBouncer is not installed")
def test_deciding_works_through_transaction_pooling(local, server, reopen):
    with pooled(server) as address:
        share(local, Team(address))
        stores = [local, reopen(local)]
        for number in range(20):
            stores[number % 2].record(Noted(text="x"))
        assert verify_folder(local.folder, Members).head.sequence == 22


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_holds_any_text_or_is_refused_plainly(local, server, reopen, encoding):
    name = encoding.lower()
    administer(server, f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    team = Team(f"{server.address.rpartition('/')[0]}/{name}")
    if encoding == "LATIN1":
        with pytest.raises(InputError, match="UTF8"):
            share(local, team)
    else:
        share(local, team)
    event = local.record(Noted(text="Zoë 李"))
    assert reopen(local).events(Noted) == [event]


def test_a_password_is_kept_only_by_choice_and_only_in_the_keyring(shared, server, reopen, ring):
    assert not ring
    assert log_in(shared.folder, None, server.password, remember=True)
    logins._held.clear()
    assert reopen(shared).head == shared.head and not on_disk(server.password)
    log_out(shared.folder)
    assert not ring
    with pytest.raises(InputError, match="cutline login"):
        reopen(shared)


def test_with_no_keyring_the_password_is_not_kept(local, server):
    assert NOT_KEPT in share(local, Team(server.address, remember=True))
    assert not on_disk(server.password)


def test_a_password_in_a_plain_file_moves_to_the_keyring(shared, server, reopen, ring):
    path = logins._path(shared.settings.database)
    path.parent.mkdir()
    path.write_text(json.dumps(server.address))
    logins._held.clear()
    reopen(shared)
    assert server.password in str(ring) and not on_disk(server.password)


def test_a_copy_of_the_folder_cannot_cite_a_file_that_the_team_lacks(shared, tmp_path):
    folder = shutil.copytree(shared.folder, tmp_path / "copy")
    with closing(Store.open(folder, shared.signer, Members)) as copy:
        with pytest.raises(Refused, match="a copy"):
            copy.record(Admitted(key="x", cites=(copy.artifacts.put_bytes(b"manifest"),)))
        assert verify_folder(shared.folder, Members).head == shared.head
        (fault,) = faults(copy)
        fault.mend("The team's folder is here now")
        copy.record(Admitted(key="x", cites=(copy.artifacts.put_bytes(b"manifest"),)))


def test_a_renamed_folder_is_no_copy(shared, tmp_path):
    folder = shared.folder.rename(tmp_path / "renamed")
    with closing(Store.open(folder, shared.signer, Members)) as renamed:
        assert not faults(renamed)
