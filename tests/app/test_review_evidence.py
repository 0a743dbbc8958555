"""What the Review screen puts in front of the analyst."""

import pytest
from PySide6.QtCore import Qt

from cutline.project import Project
from cutline.store.store import Store
from cutline_app.charts.waterfall import Waterfall
from cutline_app.screens.review.household_view import HouseholdView
from tests.app.test_review_screen import open_band, pick
from tests.support.reviewing import adopt, families, live_verdicts, records, separate_pairs

Key = Qt.Key


@pytest.fixture
def project(ui, tmp_path):
    ui.window.resize(1366, 768)
    with Project.create(tmp_path / "project") as project:
        yield project


def test_the_deciding_field_is_in_view_and_the_rest_is_folded(ui, project):
    idle = {f"note_{n}": ["x"] * 4 for n in range(30)} | {"fax": [None, None, "1", "2"]}
    data = records(["Sam", "Sam", "Al", "Al"], **idle, sex=["Male", "Female"] * 2)
    adopt(project, data, {(0, 1): 1, (2, 3): 0})
    view, bar = open_band(ui, project).desk.view, ui.field("Fields").verticalScrollBar()
    assert "sex" in [line.name for line in view.lines] and not bar.maximum()
    assert "Total +1.0 bits (67%)" in view.accessibleDescription()
    for key in (Key.Key_E, Key.Key_PageDown):
        ui.press(key)
    assert len(view.lines) == 33 and bar.value()
    ui.press(Key.Key_N)
    assert view.headers[0] == "people · r2" and not bar.value()


def test_the_household_is_shown_and_the_project_chooses_it(ui, project):
    run = families(project)
    open_band(ui, project)
    assert "then · r1: Bo; now · r5: Bo; accepted" in ui.field("Households").accessibleDescription()
    assert ui.visible(Waterfall)
    ui.window.pages.current.desk.panes.setSizes([1000, 200])
    assert ui.visible(HouseholdView) and not ui.visible(Waterfall)
    ui.press(Key.Key_W)
    assert ui.visible(Waterfall) and not ui.visible(HouseholdView)
    for key in (Key.Key_W, Key.Key_K):
        ui.press(key)
    for name in ("Also show", "A household shares"):
        ui.field(name).item(1).setCheckState(Qt.CheckState.Unchecked)
    ui.click("Save")
    shown = project.review.shown(run)
    assert (shown.columns, shown.household) == (["name"], ()) and ui.visible(Waterfall)


def test_one_key_does_not_vouch_for_records_out_of_sight(ui, project):
    weights = {(a, b): 9.0 for b in range(40) for a in range(b)} | {(0, 40): 1.0}
    adopt(project, records([f"Elm School {n}" for n in range(41)]), weights)
    open_band(ui, project)
    pick(ui, "Borderline entities")
    ui.press(Key.Key_M)
    assert "further down" in ui.session.last_error and not live_verdicts(project)
    assert ui.field("Records of the groups").verticalScrollBar().value()
    ui.press(Key.Key_M)
    assert len(live_verdicts(project)) == 40


def test_a_changed_pair_shows_its_verdict_and_what_changed(ui, project):
    run = adopt(project, records(["Ann Lee", "Anne Lee", "Bo"]), {(0, 1): 1})
    project.review.decide(run, 0, 1, "match", comment="typo")
    adopt(project, records(["Ann Lee", "Anne Ray", "Bo"]), {(0, 1): 1})
    open_band(ui, project)
    pick(ui, "Changed records")
    told = ": match (typo). Since then, Name of people · r1 went from “Anne Lee” to “Anne Ray”."
    assert told in ui.text()


def test_history_names_the_records_and_the_arrows_return_to_them(ui, project):
    separate_pairs(project, 4)
    open_band(ui, project)
    for key in (Key.Key_M, Key.Key_N, Key.Key_C, Key.Key_Return, Key.Key_H):
        ui.press(key)
    assert ui.field("Verdicts").table["With"].to_pylist() == ["name 3", "name 1"]
    ui.type("Search the history", "NAME non")
    ui.wait()
    assert ui.field("Verdicts").table["Record"].to_pylist() == ["name 2"]
    for key in (Key.Key_Escape, Key.Key_Down):
        ui.press(key)
    assert ui.window.pages.current.title == "Review"
    assert ui.window.focusWidget() is ui.field("Fields")


def test_the_answers_return_when_another_computer_lets_go(ui, project, monkeypatch):
    separate_pairs(project, 2)
    with monkeypatch.context() as patch:
        patch.setattr(Store, "read_only", "It is open on another computer.")
        screen = open_band(ui, project)
        assert not screen.desk.bar.buttons["match"].isEnabled()
    ui.window.watcher.poll()
    ui.wait()
    ui.press(Key.Key_M)
    assert live_verdicts(project) == {(0, 1): True}
