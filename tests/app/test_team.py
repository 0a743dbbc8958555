"""Three people, each with a window and a home of their own, and one shared folder."""

import re
from datetime import timedelta

import pytest
from PySide6.QtCore import Qt

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.store import clock
from cutline.store.share import share
from cutline.synthetic.people import people
from cutline_app.window.main_window import MainWindow
from tests.app.test_review_screen import pick
from tests.app.test_whole_job import enter, propose, rows_of, visit
from tests.support.driver import Driver
from tests.support.signoff import adopt_pairs

Key = Qt.Key


@pytest.fixture
def at_desk(ui, qtbot, tmp_path, monkeypatch):
    """Turn to one person's window, once it has caught up with the folder."""
    desks = {}

    def at_desk(name):
        for desk in desks.values():
            desk.wait_until(lambda d=desk: not d.session.has_project or not d.waiting())
        monkeypatch.setenv("CUTLINE_HOME", str(tmp_path / name))
        if name not in desks:
            Identity.load().rename(name)
            desk = desks[name] = Driver(qtbot, MainWindow()) if desks else ui
            desk.files, desk.waiting = ui.files, lambda: len(desk.session.project.store.outbox)
            desk.window.show()
        desk = desks[name]
        desk.wait()
        desk.window.watcher.poll()
        desk.wait()
        return desk

    yield at_desk
    for desk in desks.values():
        assert not desk.session.last_error
        if desk is not ui:
            desk.window.close_now()
            desk.window.deleteLater()


def in_hand(desk):
    return desk.window.pages.current.desk.review_session.pair


def test_three_people_join_review_at_once_adjudicate_approve_and_release(at_desk, cli, tmp_path):
    folder = tmp_path / "drive" / "census"
    ann = at_desk("Ann")
    ann.click("New project")
    ann.will_choose(*people(1500).write(tmp_path))
    ann.click("Choose files…")
    ann.click("Estimate and score")
    ann.type("Project folder", str(folder))
    ann.click("Create and score")
    visit(ann, "export")
    ann.click("Share with a team…")
    ann.click("Share")

    for name, roles in (("Ben", ["Analyst:"]), ("Cy", ["Analyst:", "Approver:"])):
        desk = at_desk(name)
        desk.will_choose(folder)
        desk.click("Open project…")
        desk.wait_until(lambda d=desk: "Ann can give you one" in d.text())
        desk.click("Ask to join…")
        desk.click("Ask to join")
        code = re.search(r"Your code is ([\w-]+)", at_desk(name).text())[1]
        visit(at_desk("Ann"), "overview")
        assert f"{name} asks to join" in ann.text()
        ann.click("See the request…")
        assert code in ann.text()
        for role in roles:
            ann.click(role)
        ann.click("Let them join")
        assert not at_desk(name).window.watcher.isVisible()

    visit(at_desk("Ann"), "thresholds")
    enter(ann, "Accept from", "25")
    enter(ann, "Reject below", "-9")
    propose(ann, "A wide band, to be reviewed")
    visit(ann, "review")
    ann.press(Key.Key_R)
    ann.type("Double review", "100")
    ann.click("Save")
    visit(ann, "overview")

    answered = []
    for name in ("Ben", "Cy"):
        visit(at_desk(name), "review")
    for name in ("Ben", "Cy") * 2:
        answered.append(in_hand(desk := at_desk(name)))
        desk.press(Key.Key_M)
    assert len(set(answered)) == 4
    visit(at_desk("Ben"), "overview")
    pick(cy := at_desk("Cy"), "Second opinions")
    disputed = in_hand(cy)
    cy.press(Key.Key_N)
    visit(cy, "overview")

    visit(at_desk("Ann"), "review")
    pick(ann, "Disagreements")
    assert in_hand(ann) == disputed and "Cy: non-match" in ann.text()
    ann.press(Key.Key_M)
    visit(ann, "export")

    assert "Ann proposes accepting from 25 bits" in at_desk("Cy").text()
    cy.will_sign("a long passphrase")
    cy.click("Review and sign…")
    cy.wait_until(lambda: cy.dialog)
    cy.type("Reason", "The evidence supports it")
    cy.click("I acknowledge")
    cy.click("Sign and approve")

    at_desk("Ann").will_choose(tmp_path / "links.csv")
    ann.click("Release…")
    assert sum(row["basis"] == "decision" for row in rows_of(tmp_path / "links.csv")) == 4
    assert cli("status", folder).code == cli("verify", folder).code == 0


def test_a_log_dated_ahead_is_mended_from_its_banner(ui, tmp_path, monkeypatch):
    later = clock.now() + timedelta(days=365)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: later)
        Project.create(tmp_path / "project").close()
    ui.open(Project.open(tmp_path / "project"), "overview")
    assert f"{later:%Y-%m-%d}" in ui.window.watcher.text()
    ui.click("Mend…")
    ui.type("Reason", "The clock was a year fast")
    ui.click("Mend")
    ui.wait_until(lambda: not ui.window.watcher.isVisible())


def test_a_reviewer_goes_on_while_the_folder_is_away(ui, tmp_path, monkeypatch):
    monkeypatch.setattr("cutline.store.writer.PATIENCE", ())
    monkeypatch.setattr("cutline.store.folder.LISTED", 0)
    project = Project.create(tmp_path / "project")
    run = adopt_pairs(project)
    project.signoff.propose(10, -5, reason="A band")
    share(project.store)
    ui.open(project, "review")
    ui.press(Key.Key_M)
    project.store.outbox.flush()
    hidden = project.folder.rename(tmp_path / "away")
    ui.press(Key.Key_M)
    ui.press(Key.Key_N)
    with ui.polling():
        ui.wait_until(lambda: "This computer keeps 2 answers" in ui.window.watcher.text())
    hidden.rename(project.folder)
    with ui.polling():
        ui.wait_until(lambda: len(project.review.verdicts(run)) == 3)
    assert not ui.session.last_error
