import subprocess
import sys

import pytest

from cutline.project import Project
from tests.support.signoff import adopt_pairs

HEAVY = {"numpy", "pyarrow", "pandas", "scipy", "numba", "PySide6"}


@pytest.fixture
def folder(tmp_path):
    with Project.create(tmp_path / "project") as project:
        adopt_pairs(project)
        return project.folder


@pytest.fixture
def second(cli, folder, tmp_path, monkeypatch):
    """Runs a command as an approver with their own home."""

    def run(*arguments, passphrase="secret"):
        with monkeypatch.context() as patch:
            patch.setenv("CUTLINE_HOME", str(tmp_path / "second"))
            patch.setenv("CUTLINE_PASSPHRASE", passphrase)
            return cli(*arguments)

    key = run("whoami", "--name", "Second", "--json").json["public_key"]
    assert cli("grant", folder, key, "--name", "Second", "--role", "approver").code == 0
    return run


def propose(cli, folder, accept=3):
    return cli("propose", folder, "--accept", accept, "--reject", -2, "--reason", "Best F1")


def test_two_people_take_a_threshold_to_approval(cli, folder, second):
    before = cli("status", folder, "--json")
    assert (before.code, before.json["state"], before.json["accept"]) == (1, "unapproved", None)
    assert "only the model" in propose(cli, folder).out
    own = cli("approve", folder, "--reason", "Mine", "--acknowledge")
    assert own.code == 1 and "own proposal" in own.err
    assert second("approve", folder, "--reason", "Agreed", "--acknowledge").code == 0
    after = cli("status", folder, "--json")
    expected = {"state": "approved", "reasons": [], "accept": 3, "reject": -2}
    assert after.code == 0 and expected.items() <= after.json.items()
    assert after.json["approved_by"] == "Second"
    assert after.json["approved_at"] > after.json["estimated_at"]
    assert second("revoke", folder, "--reason", "A fault").code == 0
    assert cli("status", folder).code == 1


def test_every_signature_needs_the_passphrase_and_routine_work_does_not(cli, folder, second):
    propose(cli, folder)
    second("approve", folder, "--reason", "Agreed", "--acknowledge")
    propose(cli, folder, 4)
    assert (
        second("approve", folder, "--reason", "Agreed", "--acknowledge", passphrase="guess").code
        == 1
    )
    assert second("approve", folder, "--reason", "Agreed", "--acknowledge", passphrase="").code != 0
    assert second("status", folder, "--json", passphrase="").json["accept"] == 3


def test_a_digest_pins_the_evidence_that_was_read(cli, folder, second):
    propose(cli, folder)
    read = second("evidence", folder, "--json").json["digest"]
    cli("preregister", folder, "--precision", 0.98, "--recall", 0.9)
    assert (
        second("approve", folder, "--reason", "Agreed", "--acknowledge", "--digest", read).code == 1
    )
    assert "98.0%: not yet shown" in second("evidence", folder).out
    read = second("evidence", folder, "--json").json["digest"]
    assert (
        second("approve", folder, "--reason", "Agreed", "--acknowledge", "--digest", read).code == 0
    )


def test_a_lone_user_can_approve_and_status_says_so(cli, folder, monkeypatch):
    monkeypatch.setenv("CUTLINE_PASSPHRASE", "secret")
    assert cli("self-approval", folder, "--reason", "I work alone").code == 0
    propose(cli, folder)
    assert cli("approve", folder, "--reason", "Fine", "--acknowledge").code == 0
    assert "Self-approved" in cli("status", folder).out


def test_the_policy_is_set_and_loosened(cli, folder, second):
    cli("rights", folder, "--team", "Methods", "--mandate", "Charter", "--reason", "Named")
    cli("rights", folder, "thresholds", "--approver", "Second", "--reason", "Named")
    assert "1 of Second" in cli("policy", folder).out
    assert "0.5 → 2 bits" in cli("limits", folder, "--u", 2, "--reason", "Wider").out
    assert cli("policy", folder, "--json").json["limits"]["u"] == 0.5
    assert second("approve-policy", folder, "--reason", "Agreed").code == 0
    assert cli("policy", folder, "--json").json["limits"]["u"] == 2


def test_proposals_and_people_are_listed_with_what_became_of_them(cli, folder, second):
    propose(cli, folder)
    second("reject", folder, "--reason", "Too low")
    propose(cli, folder)
    cli("withdraw", folder, "--reason", "Second thoughts")
    listed = cli("proposals", folder).out
    assert "rejected" in listed and "withdrawn" in listed
    cli("revoke-role", folder, "Second", "--reason", "Left")
    assert cli("people", folder, "--json").json["people"][1]["roles"] == []


def test_inherited_thresholds_drift_and_impact(cli, folder):
    assert cli("inherit", folder, "--accept", 8, "--estimated-on", "2015-03-01").code == 0
    assert "unverified" in cli("status", folder).out
    shown = cli("impact", folder, "--accept", 0, "--by", "region", "--sum", "staff").out
    assert "North" in shown and "In force" in shown
    assert cli("drift", folder).code == 0
    with Project.open(folder) as project:
        adopt_pairs(project, shift=15)
    drifted = cli("drift", folder)
    assert drifted.code == 1 and "past the limit" in drifted.out


@pytest.mark.parametrize(
    "arguments",
    [
        ("propose", "--accept", 1, "--reject", 2, "--reason", "Why"),
        ("propose", "--accept", "nan", "--reason", "Why"),
        ("propose", "--accept", 1, "--reason", ""),
        ("approve", 99, "--reason", "Why"),
        ("grant", "nonsense", "--name", "Typo", "--role", "approver"),
        ("preregister", "--precision", 98, "--recall", 0.9),
        ("rights", "--reason", "Nothing"),
        ("inherit",),
    ],
)
def test_bad_input_exits_2_and_records_nothing(cli, folder, arguments):
    def head():
        with Project.open(folder) as project:
            return project.store.head

    before = head()
    assert cli(arguments[0], folder, *arguments[1:]).code == 2
    assert head() == before


def test_status_loads_nothing_heavy(folder):
    script = (
        "import sys; from cutline_app.cli.main import run; "
        "run(['status', sys.argv[1]]); print(*sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True)
    assert "State: unapproved" in result.stdout
    assert not HEAVY & set(result.stdout.split())


def test_a_wrong_import_after_both_signatures_stops_the_release(cli, second, folder, tmp_path):
    cli("rights", folder, "release", "--approvals", 1, "--reason", "High stakes")
    propose(cli, folder)
    second("approve", folder, "--reason", "Agreed", "--acknowledge")
    assert second("approve-release", folder, "--reason", "Go ahead").code == 0
    wrong = tmp_path / "wrong.csv"
    wrong.write_text("id_l,id_r,decision\n" + "".join(f"r0,r{n},match\n" for n in range(1, 400)))
    event = cli("import", folder, "decisions", wrong, "--json").json["event"]
    export = ("export", folder, "entities", "--out", tmp_path / "entities.csv")
    assert (cli("status", folder).code, cli(*export).code) == (1, 1)
    refused = second("approve-release", folder, "--reason", "As usual")
    assert refused.code == 1 and "Links gained" in refused.out and "--acknowledge" in refused.err
    assert cli("undo", folder, event, "--reason", "The wrong file").code == 0
    assert (cli("status", folder).code, cli(*export).code) == (0, 0)
