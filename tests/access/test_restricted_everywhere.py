"""Every screen and export is searched for the values of restricted columns."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPainter, QTextLayout
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QStackedWidget,
    QTabWidget,
    QWidget,
)
from shiboken6 import isValid

from cutline.errors import CutlineError
from cutline.exports.registry import EXPORTS
from cutline.governance.identity import Identity
from cutline.releases.export import Options, ReleaseForm
from cutline.review.search import Search
from cutline.review.sheet import pair_lines
from cutline.thresholds import Thresholds
from cutline_app.screens.registry import SCREENS
from tests.support.confidential import LinkedTeam, extract, files_holding

PLANTED = "qzx"
BAND = Thresholds.of(60, -10)
_PROPERTIES = ("text", "plainText", "toolTip", "accessibleName", "accessibleDescription", "title")
_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole)


@pytest.fixture
def team(tmp_path):
    """A compared column and a context column are planted in every record."""
    frame = extract()
    frame["surname"] = PLANTED + frame["surname"].str.lower()
    team = LinkedTeam(tmp_path / "project", frame.assign(clinic=f"{PLANTED}ville"))
    team.owner.review.change_context(team.owner.runs.current, show=["clinic"])
    team.owner.quality.draw_sample(20)
    team.sign_off(BAND.accept / 10, BAND.reject)
    team.owner.restrict("surname", "clinic", reason="Sensitive")
    yield team
    team.close()


def everything_in(window):
    for widget in window.findChildren(QWidget):
        yield from (str(widget.property(name)) for name in _PROPERTIES)
        if isinstance(widget, QAbstractItemView | QComboBox) and (model := widget.model()):
            for column in range(50):
                for row in range(min(model.rowCount(), 30)) if model.hasIndex(0, column) else ():
                    yield from (str(model.index(row, column).data(role)) for role in _ROLES)


def dialog_of(ui, open_it, seen):
    ui.files = [[]]
    open_it()
    ui.wait()
    while dialog := ui.dialog:
        yield from visit(ui, dialog, seen)
        dialog.reject()
        ui.wait()


def visit(ui, parent, seen):
    """Each tab and page in turn, and the first rows of each list, and each dialog."""
    for view in parent.findChildren(QAbstractItemView):
        if view.isVisible() and view not in seen:
            seen.add(view)
            for row in range(min(view.model().rowCount(), 3)):
                view.setCurrentIndex(view.model().index(row, 0))
                ui.wait()
                yield from everything_in(parent)
    ui.window.grab()
    yield from everything_in(parent)
    for button in parent.findChildren(QAbstractButton) if ui.dialog is None else ():
        opens = isValid(button) and button.text().endswith("…") and button.text() not in seen
        if opens and button.isVisible() and button.isEnabled():
            seen.add(button.text())
            yield from dialog_of(ui, button.click, seen)
    for stack in parent.findChildren(QStackedWidget):
        pages = stack.parent() if isinstance(stack.parent(), QTabWidget) else stack
        if stack.isVisible() and stack not in seen:
            seen.add(stack)
            for place in range(pages.count()):
                pages.setCurrentIndex(place)
                ui.wait()
                yield from visit(ui, pages.currentWidget(), seen)


def test_no_screen_shows_a_restricted_value(ui, team, monkeypatch):
    painted = []

    def spy_on(original):
        def spy(self, *arguments):
            painted.extend(each for each in arguments if isinstance(each, str))
            return original(self, *arguments)

        return spy

    monkeypatch.setattr(QPainter, "drawText", spy_on(QPainter.drawText))
    monkeypatch.setattr(QTextLayout, "__init__", spy_on(QTextLayout.__init__))

    def leaks(entry):
        painted.clear()
        screen, seen = ui.go(entry.name), set()
        texts = [*visit(ui, screen, seen)]
        for action in screen.findChildren(QAction):
            if isValid(action) and "…" in action.text() and action.isEnabled():
                texts += dialog_of(ui, action.trigger, seen)
        texts += painted
        return {text for text in texts if PLANTED in text.lower()}

    ui.open(team.join("Colleague", "proposer", "approver", "analyst", "auditor"))
    assert {entry.name: found for entry in SCREENS if (found := leaks(entry))} == {}
    ui.open(team.open(team.owner.governance.identity))
    assert leaks(next(entry for entry in SCREENS if entry.name == "review"))


def test_no_export_or_search_gives_a_restricted_value(team, tmp_path):
    colleague = team.join("Colleague", "proposer", "approver", "analyst", "auditor")
    (out := tmp_path / "out").mkdir()
    said = []
    for export in EXPORTS:
        suffix = next(s for s in export.formats if s not in (".pdf", ".xlsx"))
        options = Options(draft=isinstance(export, ReleaseForm), overwrite=True)
        try:
            said += colleague.exports.write(
                export.name, out / f"{export.name}{suffix}", options
            ).notes
        except CutlineError as refusal:
            said.append(str(refusal))
    run = colleague.runs.current
    first, second = (
        run.records.key(int(side[-1]))[1] for side in (run.pairs.left, run.pairs.right)
    )
    colleague.exports.save_why(first, second, out / "why.html")
    assert {"records.csv", "golden.csv", "queue.csv"} <= {path.name for path in out.iterdir()}
    assert files_holding(out, PLANTED) == []
    assert PLANTED not in " ".join(said).lower()
    assert Search(colleague.review.shown(run)).find(PLANTED).total == 0
    pair = np.array([run.pairs.left[-1], run.pairs.right[-1]])
    lines = {line.name: line for line in pair_lines(colleague.review.shown(run), pair, [])}
    assert lines["surname"].values[0].text == "(restricted) same"
    assert Search(team.owner.review.shown(run)).find(PLANTED).total == len(run.records)


def test_an_owners_sheets_for_reviewers_hold_no_restricted_value(team, tmp_path):
    (out := tmp_path / "out").mkdir()
    for export in (each for each in EXPORTS if "queue" in each.options):
        suffix = next(s for s in export.formats if s != ".xlsx")
        assert team.owner.exports.write(export.name, out / f"{export.name}{suffix}").rows
    assert files_holding(out, PLANTED) == []


def test_only_an_owner_looks_up_by_a_restricted_value(team):
    def weights(project, **change):
        found = project.lookup().find(project.runs.current.records.row(0) | change)
        return found.table["match_weight"].to_pylist(), " ".join(found.notes)

    colleague = team.join("Colleague", "auditor")
    assert weights(colleague) == weights(colleague, surname="Guess")
    assert "Only owners look up by “surname”" in weights(colleague)[1]
    assert weights(team.owner) != weights(team.owner, surname="Guess")


def test_the_window_shows_each_role_its_own_screens(ui, team):
    def screens():
        listed = ui.window.sidebar.screens
        return [entry.name for row, entry in enumerate(SCREENS) if not listed.isRowHidden(row)]

    visitor = Identity.generate("Visitor")
    ui.open(team.open(visitor))
    ui.go("review")
    assert (screens(), ui.window.pages.name) == (["overview"], "overview")
    team.owner.governance.grant(visitor.public_key, "Visitor", "analyst")
    ui.session.project.store.refresh()
    ui.session.sync()
    ui.wait()
    assert ui.window.pages.name == "review"
    assert screens() == ["overview", "review", "search", "audit", "export"]


def test_an_owner_lifts_a_restriction_in_the_window(ui, team):
    ui.open(team.owner)
    ui.go("signoff", "privacy")
    ui.click("Restrict columns…")
    (item,) = ui.field("Owners only").findItems("clinic", Qt.MatchFlag.MatchExactly)
    item.setCheckState(Qt.CheckState.Unchecked)
    ui.type("Reason", "It is public")
    ui.click("Save")
    assert team.owner.access.restricted == ("surname",)
