"""What somebody with no statistics needs from the window."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QApplication, QTabBar

from cutline.governance.identity import Identity
from cutline_app import formatting, glossary
from cutline_app.charts.plot import Plot
from cutline_app.widgets.cards import StatTile
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label
from cutline_app.window.identity import ask_name


def pointed_at(widget):
    QApplication.sendEvent(widget, QEnterEvent(QPointF(), QPointF(), QPointF()))
    widget.grab()
    return widget.toolTip()


@pytest.mark.parametrize(
    "text", ["+3 bits", "m", "u before", "Prior", "Precision", "recall", "kept pairs", "the spec"]
)
def test_a_term_is_explained_where_it_appears(qtbot, text):
    label, tile, table = Label(text), StatTile(text), ArrowTable("Table")
    for widget in (label, tile, table):
        qtbot.addWidget(widget)
    table.set_table({text: [1]})
    header = table.rows.headerData(0, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
    assert glossary.explain(text)
    assert pointed_at(label) == pointed_at(tile.caption) == header


def test_other_words_and_a_labels_own_tip_are_left_alone(qtbot):
    assert not glossary.explain("Match   M, special priority, I'm")
    label = Label("bits")
    qtbot.addWidget(label)
    label.setToolTip("mine")
    assert pointed_at(label) == "mine"


def test_a_weight_comes_with_its_probability():
    told = [formatting.weight(3), formatting.weight(3, even_odds=3), formatting.weight(-2000)]
    assert told == ["+3.0 bits (89%)", "+3.0 bits (50%)", "−2,000.0 bits (<1%)"]


def test_every_chart_says_what_it_shows(ui, linked):
    ui.open(linked)
    told = {}
    for name in ("thresholds", "model"):
        tabs = ui.go(name).findChild(QTabBar)
        for place in range(tabs.count()):
            tabs.setCurrentIndex(place)
            ui.wait()
            told |= {c.accessibleName(): c.accessibleDescription() for c in ui.visible(Plot)}
    assert len(told) > 6
    assert not [
        name
        for name, text in told.items()
        if not any(map(str.isdigit, text)) and "sample" not in text
    ]


def test_the_name_is_asked_for_until_it_is_given(ui):
    ask_name(ui.window, ui.window.session, ui.window.preferences)
    ui.click("Later")
    ask_name(ui.window, ui.window.session, ui.window.preferences)
    ui.click("Save")
    assert "cannot be empty" in ui.text()
    ui.type("Full name", "Ann Lee")
    ui.click("Save")
    ask_name(ui.window, ui.window.session, ui.window.preferences)
    assert ui.dialog is None and Identity.load().name == "Ann Lee"


def test_a_project_that_knows_only_the_account_takes_the_name(ui, linked):
    ui.window.session.set_project(linked)
    Identity.load().rename("Ann Lee")
    ask_name(ui.window, ui.window.session, ui.window.preferences)
    ui.click("Save")
    ask_name(ui.window, ui.window.session, ui.window.preferences)
    assert ui.dialog is None
    assert [person.name for person in linked.governance.state.people.everyone()] == ["Ann Lee"]
