"""Linking on real Dask worker processes, on loopback."""

import gc
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import psutil
import pytest
from distributed import LocalCluster

from cutline.cluster import Cluster
from cutline.engine.scoring import scorer as scoring
from cutline.errors import InputError
from cutline.project import Project
from cutline.runs.job import LinkJob
from cutline.synthetic.people import people
from cutline.workers import working_on
from tests.support.engine import link_unaided


def start(tmp_path_factory, workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit="700MB",
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path_factory.mktemp("dask"),
    )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start(tmp_path_factory, 2) as running:
        yield running


def test_link_on_a_cluster_stores_the_same_pairs_as_a_local_run(cluster, tmp_path):
    (file,) = people(3000).write(tmp_path)
    stored = []
    for name, where in (
        ("here", ("--threads", "1")),
        ("there", ("--scheduler", cluster.scheduler_address)),
    ):
        # A real process, because the command changes how modules are found.
        command = [sys.executable, "-m", "cutline_app", "link", file, "--project", tmp_path / name]
        subprocess.run([*command, *where], check=True)
        with Project.open(tmp_path / name) as project:
            stored.append(project.runs.current.scored)
    assert stored[0] == stored[1]


def test_a_worker_killed_midway_changes_nothing(cluster, monkeypatch):
    monkeypatch.setattr(scoring, "CHUNK_PAIRS", 2_000)
    outcome, _ = link_unaided(people(1000).records())
    killed = []

    def kill_one(step, share):
        if step == "Scoring" and share > 0.1 and not killed:
            killed.append(cluster.workers[0].pid)
            psutil.Process(killed[0]).kill()

    with working_on(cluster.scheduler_address):
        scored = outcome.scorer.score(kill_one)
    assert killed
    assert scored.pairs.to_table().equals(outcome.pairs.to_table())
    assert scored.candidates == outcome.candidates


def test_a_cluster_that_loses_its_last_worker_is_given_up(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(scoring, "CHUNK_PAIRS", 2_000)
    monkeypatch.setattr("cutline.cluster.PATIENCE", 0.5)
    outcome, _ = link_unaided(people(300).records())
    with start(tmp_path_factory, 1) as lone:

        def stop_it(step, share):
            if step == "Scoring":
                lone.sync(lone.workers[0].close)  # Its nanny too, which would start another.

        with pytest.raises(InputError, match="has no workers"), working_on(lone.scheduler_address):
            outcome.scorer.score(stop_it)


def test_the_cluster_keeps_no_parcel_once_its_result_is_back(cluster):
    gc.disable()
    try:
        with closing(Cluster(cluster.scheduler_address)) as workers:
            assert workers.call(partial(len, bytes(1000))) == 1000
            for _ in range(600):
                if cluster.scheduler.tasks:
                    time.sleep(0.1)
            assert not cluster.scheduler.tasks
    finally:
        gc.enable()


def test_an_address_that_is_no_scheduler_is_named():
    with pytest.raises(InputError, match="Cannot reach the Dask scheduler at nonsense://"):
        LinkJob(people(50).records(), scheduler="nonsense://127.0.0.1").score()
