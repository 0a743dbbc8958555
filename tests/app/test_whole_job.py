"""The whole job and the governance scenario, driven only by clicks and keys."""

import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QTabBar

from cutline.demo import registers
from cutline.governance.identity import Identity
from cutline.synthetic.people import people
from cutline_app.screens.registry import SCREENS

CTRL = Qt.KeyboardModifier.ControlModifier


def visit(ui, name):
    """Click a screen in the sidebar."""
    screens = ui.window.sidebar.screens
    item = screens.item([entry.name for entry in SCREENS].index(name))
    spot = screens.visualItemRect(item).center()
    ui.qtbot.mouseClick(screens.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    ui.wait()
    assert ui.window.pages.name == name
    return ui.window.pages.current


def open_tab(ui, title):
    tabs = {bar.tabText(i): (bar, i) for bar in ui.visible(QTabBar) for i in range(bar.count())}
    bar, index = tabs[title]
    ui.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
    ui.wait()


def enter(ui, name, text):
    ui.type(name, text)
    ui.press(Qt.Key.Key_Tab)


def propose(ui, reason):
    ui.click("Propose for sign-off…")
    ui.type("Reason", reason)
    ui.click("Propose")


def approve(ui, reason):
    ui.click("Approve…")
    ui.type("Reason", reason)
    for acknowledgement in ui.visible(QCheckBox):
        ui.click(acknowledgement)
    ui.click("Sign and approve")


def reopen(ui, folder):
    ui.press(Qt.Key.Key_W, CTRL)
    ui.will_choose(folder)
    ui.click("Open project…")
    ui.wait_until(lambda: ui.window.pages.current)
    ui.wait()


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_from_a_file_to_a_signed_release_and_all_there_on_reopening(ui, cli, home, tmp_path):
    folder, links = tmp_path / "census", tmp_path / "links.csv"
    Identity.load().rename("Proposer")
    colleague = Identity.load(tmp_path / "colleague")

    ui.click("New project")
    ui.will_choose(*people(600).write(tmp_path))
    ui.click("Choose files…")
    ui.click("Estimate and score")
    ui.type("Project folder", str(folder))
    ui.click("Create and score")
    assert "kept from register (600 records)" in ui.text()
    visit(ui, "model")
    assert "Proposer" in ui.text()

    visit(ui, "thresholds")
    enter(ui, "Accept from", "6")
    enter(ui, "Reject below", "-8")
    visit(ui, "review")
    for key in (Qt.Key.Key_M, Qt.Key.Key_N, Qt.Key.Key_M):
        ui.press(key)
    ui.press(Qt.Key.Key_Z, CTRL)
    ui.press(Qt.Key.Key_U)
    decided = ui.session.project.review.decisions(ui.session.run).to_pylist()
    assert [pair["decision"] for pair in decided] == ["match", "non-match", "unsure"]

    visit(ui, "signoff")
    open_tab(ui, "People")
    ui.click("Add a person…")
    ui.type("Name", "Approver")
    ui.type("Public key", colleague.public_key)
    ui.click("Approver:")
    ui.click("Grant")
    visit(ui, "thresholds")
    propose(ui, "Few false links above 6 bits")
    assert not ui.button("Approve…").isEnabled()
    visit(ui, "export")
    assert not ui.button("Release…").isEnabled()

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUTLINE_HOME", str(tmp_path / "colleague"))
        reopen(ui, folder)
        visit(ui, "signoff")
        ui.will_sign("a long passphrase")
        approve(ui, "The evidence supports it")

    reopen(ui, folder)
    assert "Approver" in ui.text() and "6.0" in ui.text()
    assert (ui.session.thresholds.accept, ui.session.thresholds.reject) == (6, -8)
    assert ui.session.project.review.decisions(ui.session.run).to_pylist() == decided
    visit(ui, "export")
    ui.will_choose(links)
    ui.click("Release…")
    released = {(row["id_l"], row["id_r"]): row["basis"] for row in rows_of(links)}
    match, non_match, _ = ((pair["id_l"], pair["id_r"]) for pair in decided)
    assert released[match] == "decision"
    assert non_match not in released
    assert cli("status", folder).code == cli("verify", folder).code == 0
    assert not ui.session.last_error


def test_the_guide_leads_from_an_unowned_threshold_to_a_release(ui, cli, tmp_path):
    def steps_done():
        return [done for _, done in ui.window.sidebar.guide.steps].count(True)

    ui.click("Guided demo")
    ui.wait_until(lambda: "Score the new register" in ui.text() and "No owner" in ui.text())
    assert "inherited and unverified" in ui.text()
    assert "26 months ago" in ui.text()
    assert steps_done() == 0

    ui.click("Score it")
    visit(ui, "export")
    assert "drifted in missingness" in ui.text()
    assert not ui.button("Release…").isEnabled()

    ui.click(ui.window.sidebar.guide.go)
    ui.click("Name an owner…")
    for name, text in (
        ("Owning team", "Methods"),
        ("Mandate", "Standard 4"),
        ("Reason", "Unowned"),
    ):
        ui.type(name, text)
    ui.click("Save")
    assert steps_done() == 2

    ui.click(ui.window.sidebar.guide.go)
    ui.click("Re-estimate…")
    ui.click("Re-estimate")
    assert steps_done() == 3

    ui.click(ui.window.sidebar.guide.go)
    for _ in range(5):
        ui.wait_until(lambda: "Choosing questions" not in ui.text())
        ui.press(Qt.Key.Key_U)
    ui.click("Simulate and adopt")
    assert steps_done() == 4 and ui.session.run.model.learned.verdicts == 50

    ui.click(ui.window.sidebar.guide.go)
    enter(ui, "Sample size", "200")
    ui.click("Draw a sample")
    ui.wait_until(lambda: ui.window.sidebar.screens.item(4).text() == "Review · 200 left")
    ui.click(ui.window.sidebar.guide.go)
    for _ in range(5):
        assert not ui.window.sidebar.guide.shortcut.isVisible()
        ui.press(Qt.Key.Key_N)
    ui.click("Simulate the rest")
    reviewers = ui.session.project.review.decisions(ui.session.run)["reviewer"].to_pylist()
    # The sample may draw some of the 50 pairs that taught the model.
    assert 195 < sum(registers.SIMULATED in name for name in reviewers) <= 195 + 50
    assert steps_done() == 6

    ui.click(ui.window.sidebar.guide.go)
    assert "fewest errors near" in ui.window.sidebar.guide.text.text()
    enter(ui, "Accept from", "3")
    propose(ui, "The sample supports it")
    assert not ui.button("Approve…").isEnabled()
    ui.click("Be the approver")
    approve(ui, "Checked against the sample")
    ui.click("Be the methodologist")
    ui.will_choose(tmp_path / "links.csv")
    ui.click("Release…")
    ui.click("Update")
    ui.wait_until(lambda: "Churn is" in ui.text())
    ui.click(ui.window.sidebar.guide.go)
    ui.will_choose(tmp_path / "changes.csv")
    ui.click("Release…")
    assert {"new", "grown", "retired"} <= {r["change"] for r in rows_of(tmp_path / "changes.csv")}

    project = ui.session.project
    assert "all done" in ui.window.sidebar.guide.count.text()
    assert project.governance.in_force().approved_by == "Demo approver"
    assert project.governance.in_force().proposal.action.basis == "sample"
    assert rows_of(tmp_path / "links.csv")
    assert cli("verify", project.folder).code == 0
    assert not ui.session.last_error
