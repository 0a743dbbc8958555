from contextlib import closing

import pytest

from cutline.store.share import Team, share
from cutline.store.store import Store
from tests.governance.conftest import team  # noqa: F401
from tests.store.postgres import Server, programs
from tests.store.support import Admitted, Key, Members


@pytest.fixture(scope="session")
def server():
    if not programs():
        pytest.skip("PostgreSQL is not installed")
    with Server() as server:
        yield server


@pytest.fixture
def local(tmp_path):
    """A new project on SQLite."""
    key = Key()
    first = Admitted(key=key.public_key)
    with closing(Store.create(tmp_path / "project", key, Members, first)) as store:
        yield store


@pytest.fixture
def shared(local, server):
    share(local, Team(server.address))
    return local


@pytest.fixture
def in_folder(local):
    share(local)
    return local


@pytest.fixture(params=["sqlite", "postgresql", "folder"])
def store(request, local):
    """A project of two events, on each kind of ledger in turn."""
    if request.param == "postgresql":
        return request.getfixturevalue("shared")
    if request.param == "folder":
        return request.getfixturevalue("in_folder")
    local.record(Admitted(key=Key().public_key))
    return local


@pytest.fixture
def reopen():
    """Open a store's folder again, as another program would."""
    opened = []

    def reopen(store, signer=None):
        opened.append(Store.open(store.folder, signer or store.signer, Members))
        return opened[-1]

    yield reopen
    for store in opened:
        store.close()
