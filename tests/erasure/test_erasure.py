from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest

from cutline.errors import InputError, Refused
from cutline.governance.rules import Rules
from cutline.governance.verification import verify
from cutline.project import Project
from cutline.review.comments import ERASED
from cutline.spec.edits import revise, with_field
from cutline.store.backup import back_up, restore
from cutline.store.faults import faults
from cutline.store.share import share
from tests.formats.support import unpack
from tests.support.confidential import LinkedTeam, extract, files_holding
from tests.support.reviewing import live_verdicts
from tests.support.signoff import Team, pass_time

PLANTED = "Qzxplanted"
TOMORROW = datetime.now(UTC).date() + timedelta(days=2)
FIRST = extract()
FIRST.loc[:2, ["surname", "id"]] = [[PLANTED, f"p{number}"] for number in range(3)]
PERSON = ["people:p0", "people:p1", "people:p2"]


@pytest.fixture
def team(tmp_path):
    """Reviewed, approved and released. The surname is in a frequency table, and in a comment."""
    team = LinkedTeam(tmp_path / "project", FIRST)
    owner = team.owner
    run = owner.runs.current
    assert PLANTED.lower() in str(run.frequencies.table["value"].to_pylist()).lower()
    owner.review.decide(run, 0, 1, "match", comment="Says qzxcomment")
    owner.review.decide(run, 10, 11, "non-match", comment="Twins")
    owner.imports.truth(FIRST[["id"]].assign(entity=[n // 2 for n in range(len(FIRST))])[:40])
    team.sign_off()
    owner.exports.write("records", tmp_path / "first.csv")
    yield team
    team.close()


def require_working(team, tmp_path):
    """The log verifies, and approvals, releases and backups still work."""
    owner = team.open(team.owner.governance.identity)
    assert faults(owner.store) == []
    verify(team.folder)
    team.sign_off(4.0)
    released = owner.exports.frame("entities")
    assert "identically" in owner.exports.releases.rederive()
    back_up(owner.store, tmp_path / "backup.zip", overwrite=True)
    return released


def test_a_person_goes_from_every_byte(team, tmp_path, home):
    owner = team.owner
    share(owner.store)
    owner.runs.update(FIRST[:1].assign(postcode="ZZ9 9QZ"))
    spec = owner.runs.current.spec
    owner.runs.save_draft(with_field(spec, revise(spec.field("surname"), missing=[PLANTED])), "Try")
    owner.runs.link({"people": FIRST[::-1]})
    assert len(files_holding(team.folder, PLANTED)) >= 5

    plan = owner.erasure.plan(records=PERSON)
    assert "3 records go from 3 extracts" in plan.losses[0]
    assert "first.csv" in " ".join(plan.losses)
    with pytest.raises(InputError, match="quotes"):
        owner.erasure.erase(plan, reason=f"Asked for by {PLANTED}")
    owner.erasure.erase(plan, reason="Asked for")

    assert team.status().state == "approved"
    released = require_working(team, tmp_path)
    for word in (PLANTED, "qzxcomment", "ZZ9 9QZ"):
        assert files_holding(team.folder, word) + files_holding(home, word) == []
    assert set(released["id"]) == set(FIRST["id"][3:])
    run = owner.runs.current
    assert owner.review.decisions(run, everything=True)["comment"].to_pylist() == [ERASED, "Twins"]
    assert "qzxcomment" not in str(owner.exports.log.table().to_pydict())
    with pytest.raises(Refused, match="no longer be rebuilt: Owner erased some of its records"):
        owner.exports.releases.rederive(file=tmp_path / "first.csv")
    assert "byte for byte" in owner.exports.releases.check_file(tmp_path / "first.csv")

    other = f"people:{FIRST['id'][50]}"
    owner.erasure.erase(owner.erasure.plan(records=[other]), reason="Asked for too")
    assert len(require_working(team, tmp_path)) == len(FIRST) - 4
    restore(tmp_path / "backup.zip", tmp_path / "restored", Rules)
    with Project.open(tmp_path / "restored", owner.governance.identity) as restored:
        assert len(restored.runs.current.records) == len(FIRST) - 4


def test_old_extracts_go_while_verdicts_truth_and_ids_carry_on(team, tmp_path):
    owner = team.owner
    assert owner.erasure.plan(before=TOMORROW).is_empty
    owner.runs.update(remove=FIRST[["id"]][:3])
    assert owner.erasure.plan(before=date(2001, 1, 1)).is_empty
    truth = len(owner.quality.truth)
    owner.erasure.erase(owner.erasure.plan(before=TOMORROW), reason="Retention")

    assert files_holding(team.folder, PLANTED) + files_holding(team.folder, "qzxcomment") == []
    with pytest.raises(Refused, match="erased its extract"):
        owner.exports.releases.rederive()
    (changed := tmp_path / "changed.csv").write_bytes((tmp_path / "first.csv").read_bytes() + b"\n")
    with pytest.raises(Refused, match=r"not the file of any release.*or is a draft\.$"):
        owner.exports.releases.check_file(changed)
    owner.runs.link({"people": FIRST[3:][::-1]})
    assert team.status().state == "approved"
    assert list(live_verdicts(owner).values()) == [False]
    assert len(owner.quality.truth) == truth
    released = require_working(team, tmp_path).set_index("id")["entity"]
    before = pd.read_csv(tmp_path / "first.csv", dtype={"id": str}).set_index("id")["entity"]
    assert (released == before[released.index]).mean() > 0.95

    owner.runs.link({"people": FIRST})
    assert owner.runs.current.records.row(0)["surname"] == PLANTED
    owner.erasure.erase(owner.erasure.plan(before=TOMORROW), reason="Retention")
    assert len(require_working(team, tmp_path)) == len(FIRST)


def test_an_erasure_forgives_no_drift(team):
    owner = team.owner
    owner.runs.link({"people": FIRST[:100]})
    owner.erasure.erase(owner.erasure.plan(before=TOMORROW), reason="Retention")
    owner.runs.link({"people": FIRST[:101]})
    assert "size of a source" in " ".join(team.status().reasons)


def test_an_erasure_that_was_cut_short_is_finished_on_opening(team, monkeypatch):
    owner = team.owner
    monkeypatch.setattr(owner.store.artifacts, "remove_erased", lambda: None)
    owner.erasure.erase(owner.erasure.plan(records=PERSON), reason="Asked for")
    assert files_holding(team.folder, PLANTED)
    team.open(owner.governance.identity)
    assert not files_holding(team.folder, PLANTED)


def test_only_an_owner_erases_and_imported_pairs_keep_their_weights(tmp_path):
    team = Team(tmp_path / "project")
    with pytest.raises(Refused, match="owner"):
        team.approver.erasure.plan(records=["firms:r0"])
    with pytest.raises(InputError, match="No stored extract"):
        team.owner.erasure.plan(records=["firms:nobody"])
    weights = team.owner.runs.current.pairs.weight
    plan = team.owner.erasure.plan(records=["firms:r399"])
    assert "firms:r398" in " ".join(plan.losses)
    team.owner.erasure.erase(plan, reason="Asked for")
    assert team.owner.runs.current.pairs.weight.tolist() == weights[:-1].tolist()
    team.close()


def test_a_format_1_project_keeps_its_entity_ids(tmp_path):
    with unpack("deduplication", tmp_path).open() as project:
        release, run = project.register.lineage()[-1], project.runs.current
        ids = project.register.ids_of(release).tolist()
        plan = project.erasure.plan(records=[":".join(run.records.key(0))])
        project.erasure.erase(plan, reason="Asked for")
        project.erasure.erase(project.erasure.plan(before=TOMORROW), reason="Retention")
        assert project.register.ids_of(release).tolist() == ids
        assert len(project.next_release().ids) == len(run.records) - 1
        verify(project.folder)


def test_the_command_says_what_is_lost_and_needs_a_yes(cli, linked):
    names = [":".join(linked.runs.current.records.key(number)) for number in (0, 1)]
    arguments = ("erase", linked.folder, "--record", *names, "--reason", "Asked for")
    asked = cli(*arguments)
    assert (asked.code, "2 records" in asked.out, "--yes" in asked.err) == (2, True, True)
    assert "Erased 2 records" in cli(*arguments, "--yes").out
    assert (
        "Erased 1 extract"
        in cli(*arguments[:2], "--before", TOMORROW, *arguments[-2:], "--yes").out
    )
    assert cli("verify", linked.folder).code == 0


def test_overview_says_when_retention_has_passed_and_the_window_erases(ui, team, monkeypatch):
    team.owner.runs.update(remove=FIRST[["id"]][:3])
    ui.open(team.owner)
    ui.go("signoff", "privacy")
    ui.click("Set the retention period…")
    ui.field("Months").setValue(6)
    ui.type("Reason", "The Act")
    ui.click("Save")
    assert not team.owner.governance.set_retention(12, reason="Longer")
    pass_time(monkeypatch, 200)
    ui.go("overview")
    assert "The retention period has passed for 1 extract." in ui.text()
    ui.click("Confidential data")
    ui.click("Erase old extracts…")
    ui.click("See what will be lost…")
    assert "can no longer be rebuilt" in ui.text()
    ui.type("Reason", "Retention")
    ui.click("Erase for good")
    assert not files_holding(team.folder, PLANTED)
    assert ui.go("export").releases.table["Rebuilds"][0].as_py().startswith("no: erased")
