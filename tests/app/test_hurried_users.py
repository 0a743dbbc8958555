"""Double clicks, second attempts, and changes that come while a form is open."""

from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from cutline.project import Project
from cutline.store.share import Team as Members
from cutline.store.share import share
from cutline.synthetic.people import people
from tests.app.test_review_screen import open_band
from tests.app.test_whole_job import open_tab
from tests.app.test_window import drop
from tests.store.postgres import Server, programs
from tests.support.clerks import import_verdicts
from tests.support.releasing import approved_team
from tests.support.reviewing import separate_pairs
from tests.support.signoff import Team


@pytest.fixture
def folder(tmp_path):
    Project.create(tmp_path / "census").close()
    return tmp_path / "census"


@pytest.fixture
def team(tmp_path):
    with closing(approved_team(tmp_path / "project")) as team:
        yield team


def test_a_double_click_answers_one_pair(ui, folder):
    separate_pairs(project := Project.open(folder), 4)
    open_band(ui, project)
    button = ui.button("Match")
    spot = button.mapTo(ui.window, button.rect().center())
    QTest.mouseDClick(ui.window.windowHandle(), Qt.MouseButton.LeftButton, pos=spot)
    ui.wait()
    assert len(project.review.log()) == 1


def click_every(ui, text, milliseconds, times):
    """Through the window, where Qt itself tells double clicks by the events' times."""
    button = ui.button(text)
    spot = button.mapTo(ui.window, button.rect().center())
    for _ in range(times):
        for send, delay in ((QTest.mousePress, milliseconds), (QTest.mouseRelease, 1)):
            send(ui.window.windowHandle(), Qt.MouseButton.LeftButton, pos=spot, delay=delay)
        ui.wait()


def test_quick_answers_all_count_and_so_do_quicker_undos(ui, folder):
    separate_pairs(project := Project.open(folder), 6)
    open_band(ui, project)
    click_every(ui, "Match", QGuiApplication.styleHints().mouseDoubleClickInterval() + 20, 5)
    assert len(project.review.verdicts(project.runs.current).keys) == 5
    click_every(ui, "Undo", 100, 4)
    assert len(project.review.verdicts(project.runs.current).keys) == 1


def test_a_level_moves_down_with_every_quick_click(ui, linked):
    draft = ui.open(linked, "data").editor.draft
    open_tab(ui, "3  How to compare")
    first = draft.spec.comparisons[0].levels[0]
    ui.click("Down")  # Its warning moves the button.
    click_every(ui, "Down", 100, 2)
    assert draft.spec.comparisons[0].levels[3] == first


def test_advice_on_partners_gives_way_to_the_state_of_an_approval(ui, tmp_path, monkeypatch):
    monkeypatch.setattr("cutline_app.widgets.failure.advice_on_partners", lambda *_: ["Limit."])
    with closing(Team(tmp_path / "project")) as team:
        team.owner.runs.link(people(300).write(tmp_path))
        ui.open(team.owner, "data")
        assert "limit on partners" in ui.text()
        team.sign_off()
        team.owner.runs.update(remove=people(300).table.select(["id"])[:1])
        ui.window.watcher.poll()
        ui.wait()
        assert "The approval stands" in ui.text()
        ui.session.close()


def test_a_failure_goes_when_the_next_attempt_starts(ui, folder):
    for chosen, fails in ((folder.parent, True), (folder, False)):
        ui.will_choose(chosen)
        ui.click("Open project…")
        assert ("not a Cutline project" in ui.text()) == fails


def test_the_systems_theme_spares_an_open_form_and_chosen_files(ui, tmp_path):
    ui.window.preferences.theme = "system"
    hints, screen = QGuiApplication.styleHints(), ui.go("data")
    ui.click("Read from a database")
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert ui.window.pages.current is screen
    ui.click("Cancel")
    drop(ui, *people(50).write(tmp_path))
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert ui.window.pages.current is screen


def test_a_form_closes_with_its_screen_when_the_users_rights_change(ui, tmp_path):
    with closing(Team(tmp_path / "project")) as team:
        ui.open(team.join("Ann", "auditor", "analyst"), "audit")
        ui.click("Why linked?")
        team.owner.governance.revoke_roles("Ann", ["auditor"], reason="Moved on")
        ui.wait_until(lambda: ui.window.watcher.poll() or ui.dialog is None)
        ui.wait()
        ui.session.close()


def test_a_release_first_warns_of_the_second_opinions_that_it_would_cost(ui, team, tmp_path):
    team.owner.review.set_double_share(1)
    ann = team.join("Ann", "analyst")
    pairs = ann.runs.current.pairs
    import_verdicts(ann, pairs.left[-2:], pairs.right[-2:], True)
    team.owner.store.refresh()
    ui.open(team.owner, "export")
    assert "Give your 2 second opinions first" in ui.text()
    ui.will_choose(tmp_path / "links.csv")
    ui.click("Release…")
    assert "Give your" not in ui.text()


def test_a_record_is_found_by_its_source_and_id(ui, team):
    ui.open(team.owner, "audit")
    ui.click("Why linked?")
    ui.type("First record", "firms:r12")
    ui.wait()
    assert len(ui.field("Records found").table) == 1
    ui.click("Close")


@pytest.mark.skipif(not programs(), reason="PostgreSQL is not installed")
def test_a_login_says_where_the_password_goes_and_if_it_was_not_kept(
    ui, folder, monkeypatch, tmp_path
):
    with Server() as server:
        with Project.open(folder) as project:
            share(project.store, Members(server.address))
        monkeypatch.setenv("CUTLINE_HOME", str(tmp_path / "another home"))
        ui.will_choose(folder)
        ui.click("Open project…")
        assert f"127.0.0.1:{server.port}" in ui.text()
        ui.type("Password", server.password)
        ui.click("Keep the password")
        ui.click("Log in")
        assert "was not kept" in ui.text()
        ui.session.close()
