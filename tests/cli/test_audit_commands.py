import subprocess
import sys

import pytest

from cutline.engine.model.model import Model
from cutline.exports.registry import EXPORTS
from cutline.project import Project
from cutline.spec.spec import Spec
from cutline.store import clock
from tests.store.postgres import Server, programs
from tests.store.support import sql
from tests.support.releasing import rows_of


@pytest.fixture
def approved(linked, cli, monkeypatch):
    monkeypatch.setenv("CUTLINE_PASSPHRASE", "a long enough passphrase")
    linked.governance.allow_self_approval(reason="Working alone")
    cli("propose", linked.folder, "--accept", 2, "--reject", -2, "--reason", "Fits")
    assert cli("approve", linked.folder, "--reason", "Read", "--acknowledge").code == 0
    return linked.folder


def test_the_exports_of_the_interface_write_in_every_format(approved, linked, cli, tmp_path):
    cli("sample", approved, "--size", 20)
    for export in (e for e in EXPORTS if not e.name.startswith(("splink", "crow"))):
        for suffix in export.formats:
            done = cli(
                "export", approved, export.name, "--out", tmp_path / f"{export.name}{suffix}"
            )
            assert done.code == 0, done.err
    run, pairs = linked.runs.current, rows_of(tmp_path / "pairs.csv")
    assert len(pairs) == run.scored.kept
    assert list(pairs[0]) == [
        *("source_l", "id_l", "source_r", "id_r", "match_weight", "match_probability"),
        *(f"gamma_{name}" for name in run.pairs.gammas),
    ]
    assert Spec.read(tmp_path / "spec.toml") == run.model.spec
    assert Model.model_validate_json((tmp_path / "model.json").read_bytes()) == run.model
    assert "links.csv" in cli("releases", approved).out
    assert "identically" in cli("rederive", approved, "--file", tmp_path / "links.jsonl").out
    link = rows_of(tmp_path / "links.csv")[0]
    assert "linked directly" in cli("why", approved, link["id_l"], link["id_r"]).out
    assert "Approved." in cli("in-force", approved, f"{clock.now():%Y-%m-%d}").out
    assert "approved proposal" in cli("log", approved, "--kind", "thresholds").out


def test_a_no_exits_1_and_bad_input_exits_2_and_neither_writes(linked, cli, tmp_path):
    head = linked.store.head
    for what, name, code, said in (
        ("links", "a.csv", 1, "No valid approval"),
        ("nothing", "a.csv", 2, "entities"),
        ("pairs", "a.txt", 2, ".parquet"),
        ("pairs", "missing/a.csv", 2, "folder exists"),
        ("queue", "a.csv", 2, "cutline sample"),
    ):
        done = cli("export", linked.folder, what, "--out", tmp_path / name)
        assert done.code == code and said in done.err
    assert not linked.store.refresh() and linked.store.head == head
    assert [path.name for path in tmp_path.iterdir()] == ["linked"]
    assert cli("verify", tmp_path / "absent.jsonl").code == cli("verify", tmp_path).code == 2


def test_verify_names_the_bad_event_and_a_backup_brings_the_project_back(linked, cli, tmp_path):
    assert cli("backup", linked.folder, "--out", tmp_path / "b.zip").code == 0
    sql(linked.store, "UPDATE {events} SET payload = payload || ' ' WHERE sequence = 2")
    done = cli("verify", linked.folder)
    assert done.code == 1 and "event 2:" in done.err
    assert cli("verify", tmp_path / "b.zip").code == 0
    assert cli("restore", tmp_path / "b.zip", tmp_path / "again").code == 0
    assert cli("verify", tmp_path / "again", "--head", linked.store.head).code == 0


@pytest.mark.skipif(not programs(), reason="PostgreSQL is not installed")
def test_a_shared_project_releases_and_never_shows_its_password(approved, cli, tmp_path):
    with Server() as server:
        done = cli("share", approved, "--database", server.address)
        assert done.code == 0 and server.password not in done.out + done.err
        assert cli("export", approved, "links", "--out", tmp_path / "links.csv").code == 0
        assert cli("verify", approved).code == cli("status", approved).code == 0
    done = cli("status", approved)
    assert done.code == 1 and "cannot be reached" in done.err and server.password not in done.err


KILLED = """
import os, signal, sys
from cutline.project import Project

def kill(*_):
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

project = Project.open(sys.argv[1])
project.review.decide(project.runs.current, 0, 1, "match")
if sys.argv[2] == "deciding":
    kill()
project.runs.link(progress=lambda step, share: step.startswith("Scoring") and kill())
"""


@pytest.mark.parametrize("moment", ["deciding", "scoring"])
def test_a_kill_loses_no_decision_and_leaves_a_project_that_verifies(linked, cli, moment):
    killed = subprocess.run(
        [sys.executable, "-c", KILLED, linked.folder, moment], capture_output=True
    )
    assert killed.returncode and not killed.stderr
    with Project.open(linked.folder) as project:
        assert len(project.runs.history()) == 1
        assert project.review.decisions(project.runs.current)["decision"].to_pylist() == ["match"]
    assert cli("verify", linked.folder).code == 0
