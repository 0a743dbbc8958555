"""Kills and full disks. Each trial is a fork of one warmed process, which keeps 200 cheap."""

import os
import random
import signal
import sys
import time
from contextlib import closing
from multiprocessing import get_context

import pytest

from cutline.errors import InputError
from cutline.store.store import Store
from cutline.store.verify import verify_folder
from tests.store.support import Admitted, Key, Members, Noted, entries

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")


def in_a_fresh_process(function, *arguments):
    """The test process has threads, so it is not safe to fork, and its limits must not change."""
    process = get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()
    return process.exitcode


def write_until_killed(folder, key, pipe):
    try:
        store = Store.open(folder, key, Members)
        while True:
            digest = store.artifacts.put_bytes(os.urandom(64)) if random.random() < 0.05 else None
            action = Admitted(key="x", cites=(digest,)) if digest else Noted(text="x")
            os.write(pipe, store.record(action).hash.encode() + b"\n")
    finally:
        os._exit(1)


def kill_trials(folder, trials):
    key, chance, acknowledged = Key(), random.Random(1), set()
    Store.create(folder, key, Members, Admitted(key=key.public_key)).close()
    for _ in range(trials):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            write_until_killed(folder, key, writing)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            # The first answer shows that the project opened after the previous kill.
            acknowledged.add(pipe.readline().strip())
            time.sleep(chance.uniform(0, 0.006))
            os.kill(child, signal.SIGKILL)
            acknowledged.update(pipe.read().split())
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    with closing(Store.open(folder, key, Members)) as store:
        assert len(acknowledged) >= trials
        assert acknowledged <= {entry.hash for entry in entries(store)}
        assert len(list((folder / "leases").iterdir())) == 1


def test_a_kill_at_a_random_moment_loses_no_acknowledged_event(tmp_path):
    assert in_a_fresh_process(kill_trials, tmp_path / "project", 200) == 0
    assert verify_folder(tmp_path / "project", Members).head.sequence > 200


def fill_the_disk(folder):
    """A limit on file size makes the kernel refuse writes as a full disk does."""
    import resource

    key, acknowledged = Key(), []
    store = Store.create(folder, key, Members, Admitted(key=key.public_key))
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, unlimited[1]))
    with pytest.raises(InputError, match="disk has room"):
        store.artifacts.put_bytes(bytes(100_000))
    with pytest.raises(InputError, match="nothing was recorded"):
        while True:
            acknowledged.append(store.record(Admitted(key=str(len(acknowledged)))))
    assert str(len(acknowledged)) not in store.rules.keys
    resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
    acknowledged.append(store.record(Admitted(key="once there is room")))
    assert Store.open(folder, key, Members).events(Admitted, after=1) == acknowledged


def test_a_full_disk_loses_no_acknowledged_event_and_leaves_no_part(tmp_path):
    folder = tmp_path / "project"
    assert in_a_fresh_process(fill_the_disk, folder) == 0
    assert verify_folder(folder, Members).head.sequence > 10
    assert not list((folder / "artifacts").iterdir())
