import socket
from contextlib import closing

import pytest
from PySide6.QtCore import Qt

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline_app.screens.audit import actions
from cutline_app.screens.audit.verify_dialog import VerifyDialog
from tests.store.postgres import Server, programs
from tests.store.support import sql
from tests.support.releasing import approved_team, rows_of
from tests.support.signoff import adopt_pairs


@pytest.fixture
def team(tmp_path):
    with closing(approved_team(tmp_path / "project")) as team:
        yield team


@pytest.fixture
def own(tmp_path):
    """The current user's project, with nothing approved."""
    with Project.create(tmp_path / "own") as project:
        adopt_pairs(project)
        yield project


def pick(ui, name, text):
    ui.qtbot.keyClicks(ui.field(name), text)
    ui.wait()


def test_the_log_is_filtered_read_and_exported(ui, team, tmp_path, monkeypatch):
    monkeypatch.setattr("cutline_app.screens.audit.screen.FIRST_SCREENFUL", 3)
    screen = ui.open(team.owner, "audit")
    assert len(screen.table.table) == team.owner.store.head.sequence
    assert screen.table.cell(0, "Who") == "Approver"
    ui.type("Search", "van")
    ui.wait()
    assert len(screen.table.table) == 1
    screen.table.setFocus()
    ui.press(Qt.Key.Key_Down)
    assert "Owner decided firms r0 and firms r1 as a match: Same van" in ui.text()
    ui.click("Clear")
    pick(ui, "Person", "Approver")
    ui.click("Export log…")
    pick(ui, "Format", "CSV")
    ui.will_choose(tmp_path / "log.csv")
    ui.click("Choose a file…")
    assert [row["kind"] for row in rows_of(tmp_path / "log.csv")] == ["thresholds.approved"]


def test_verify_passes_and_then_names_the_edited_event(ui, team):
    screen = ui.open(team.owner, "audit")
    ui.click("Verify")
    assert str(team.owner.store.head) in screen.verdict.text()
    ui.click("Verify a copy…")
    ui.type("Against a head", f"2:{'0' * 64}")
    ui.click("Verify")
    assert "rewritten" in ui.text()
    ui.click("Close")
    sql(team.owner.store, "UPDATE {events} SET payload = replace(payload, 'single', 'bulk')")
    ui.click("Verify")
    assert "event 6" in screen.verdict.text()


def test_an_exported_log_is_verified_with_no_project_open(ui, team, tmp_path):
    team.owner.exports.write("audit", tmp_path / "audit.jsonl")
    VerifyDialog(ui.window, ui.session).open()
    ui.click("Verify")
    assert "Choose an exported log" in ui.text()
    ui.will_choose(tmp_path / "audit.jsonl")
    ui.click("Choose…")
    ui.click("Verify")
    assert "events verify" in ui.text() and "created by Owner" in ui.text()


def test_both_questions_are_answered(ui, team):
    ui.open(team.owner, "audit")
    ui.click("In force on a date…")
    assert "Accepting from 3 bits" in ui.text()
    ui.field("Date").setDate(ui.field("Date").date().addDays(-2))
    ui.wait()
    assert "did not exist" in ui.text()
    ui.click("Close")
    ui.click("Why linked?…")
    ui.type("First record", "r0")
    ui.type("Second record", "r2")
    ui.press(Qt.Key.Key_Return)
    ui.wait()
    assert "chain of 2 links" in ui.text() and "signed by Approver" in ui.text()
    ui.type("Second record", "r399")
    ui.wait()
    found = ui.field("Records found")
    spot = found.visualRect(found.rows.index(0, 0)).center()
    ui.qtbot.mouseClick(found.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    ui.wait()
    ui.wait()
    assert "firms:r0 and firms:r399 are not linked" in ui.text()
    ui.will_choose(saved := team.folder.with_name("why.pdf"))
    ui.click("Save as a document…")
    assert saved.read_bytes().startswith(b"%PDF")
    ui.click("Close")


def test_a_release_is_listed_and_derives_again(ui, team, tmp_path):
    screen = ui.open(team.owner, "export")
    ui.will_choose(tmp_path / "links.csv")
    ui.click("Release…")
    assert screen.releases.cell(0, "File") == "links.csv"
    ui.will_choose(tmp_path / "links.csv")
    ui.click("Check a file…")
    assert "byte for byte" in screen.proof.text()
    pick(ui, "What to export", "Sign")
    ui.will_choose(tmp_path / "certificate.pdf")
    ui.click("Export…")
    assert (tmp_path / "certificate.pdf").read_bytes().startswith(b"%PDF")


def test_without_an_approval_the_window_offers_only_a_draft(ui, own, tmp_path):
    ui.open(own, "export")
    assert not ui.button("Release…").isEnabled()
    ui.field("Draft threshold").setValue(15)
    ui.will_choose(tmp_path / "draft.csv")
    ui.click("Export a draft…")
    assert len(rows_of(tmp_path / "draft.csv")) == (own.runs.current.pairs.weight >= 15).sum()


def test_a_backup_is_restored_and_opened(ui, own, tmp_path):
    ui.open(own, "export")
    ui.will_choose(tmp_path / "saved.zip")
    ui.click("Back up…")
    ui.will_choose(tmp_path / "saved.zip")
    ui.will_choose(tmp_path)
    actions.restore_backup(ui.session, ui.window)
    ui.wait()
    assert ui.session.project.folder == tmp_path / "saved"
    assert ui.session.project.store.head == own.store.head


def test_a_cut_log_opens_only_once_it_is_trusted(ui, own):
    sql(own.store, "DELETE FROM {events} WHERE sequence > 1")
    ui.window.projects.open(own.folder)
    ui.wait()
    assert "The log was cut" in ui.text() and not ui.session.has_project
    ui.click("Trust this log")
    assert ui.session.project.store.head.sequence == 1


def test_a_lock_left_by_another_computer_is_removed(ui, own, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "elsewhere")
    ui.open(Project.open(own.folder), "audit")
    assert "read-only here" in ui.text()
    ui.click("Unlock…")
    ui.click("Unlock")
    assert ui.session.project.store.read_only is None and "read-only" not in ui.text()


@pytest.mark.skipif(not programs(), reason="PostgreSQL is not installed")
def test_after_sharing_a_colleague_appears_live_and_another_logs_in(ui, own, monkeypatch, tmp_path):
    with Server() as server:
        ui.open(own, "export")
        ui.click("Share with a team…")
        ui.qtbot.keyClick(ui.field("Work through"), "a")
        ui.type("Database", server.address.replace(f":{server.password}", ""))
        ui.type("Password", server.password)
        ui.click("Share")
        screen, colleague = ui.go("audit"), Identity.generate("Colleague")
        own.governance.grant(colleague.public_key, "Colleague", "analyst")
        with Project.open(own.folder, colleague) as theirs:
            theirs.review.decide(theirs.runs.current, 0, 1, "match")
        with ui.polling():
            ui.wait_until(lambda: screen.table.cell(0, "Who") == "Colleague")
        monkeypatch.setenv("CUTLINE_HOME", str(tmp_path / "another home"))
        ui.window.projects.open(own.folder)
        ui.wait()
        ui.type("Password", server.password)
        ui.click("Log in")
        assert ui.session.project is not own and ui.session.project.store.head == own.store.head
        ui.session.close()


def test_an_unfinished_review_is_said_before_the_release(ui, linked):
    linked.governance.allow_self_approval(reason="Alone")
    linked.signoff.propose(8, -8, reason="A wide band")
    linked.signoff.approve(reason="Seen", acknowledge=True, passphrase="a passphrase")
    ui.open(linked, "signoff")
    ui.click("Go to Export")
    ui.wait_until(lambda: "Review is unfinished" in ui.text())
    ui.click("Go to Review")
    ui.wait_until(lambda: ui.window.pages.name == "review")
    ui.wait()
    assert ui.window.pages.current.desk.review_session.queue.name == "borderline"
