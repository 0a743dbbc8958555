import numpy as np
import pyarrow as pa
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from cutline.errors import InputError
from cutline_app.widgets.controls import Choice
from cutline_app.widgets.dialogs import FormDialog, ask_passphrase, choose_save_path
from cutline_app.widgets.forms import TickList
from cutline_app.widgets.table import ArrowTable


@pytest.mark.parametrize("size", [5, 30_000])
def test_a_sorted_table_still_reports_the_original_rows(ui, qtbot, size):
    table = ArrowTable("Pairs")
    qtbot.addWidget(table)
    table.set_table(pa.table({"weight": np.arange(size), "name": ["<i>x</i>"] * size}))
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    ui.wait_until(lambda: table.rows.source_row(0) == size - 1)
    table.select_row(size - 2)
    assert table.currentIndex().row() == 1
    with qtbot.waitSignal(table.row_activated) as signal:
        qtbot.keyClick(table, Qt.Key.Key_Return)
    assert signal.args == [size - 2]
    assert table.cell(0, "name") == "<i>x</i>"
    assert "&lt;i&gt;" in table.rows.index(0, 1).data(Qt.ItemDataRole.ToolTipRole)


@pytest.mark.parametrize("in_background", [False, True])
def test_a_form_stays_open_until_its_action_succeeds(ui, in_background):
    saved = []

    def save(text):
        if not text:
            raise InputError("Give a reason.")
        saved.append(text)

    def submit():
        text = reason.text()
        if in_background:
            form.run_task(ui.session, lambda _: save(text))
        else:
            save(text)

    form = FormDialog(ui.window, "Propose", ok="Propose")
    reason = form.add("Reason", QLineEdit())
    form.ask(submit)
    ui.click("Propose")
    assert "Give a reason." in ui.text()
    ui.type("Reason", "because")
    ui.press(Qt.Key.Key_Return)
    assert saved == ["because"]
    assert ui.dialog is None


def test_a_new_passphrase_is_typed_twice(ui):
    ui.will_sign("correct horse")
    assert ask_passphrase(ui.window, new=True) == "correct horse"


def test_completing_a_file_name_never_replaces_a_file_unasked(ui, tmp_path):
    (tmp_path / "links.csv").touch()
    ui.will_choose(tmp_path / "links")
    ui.will_choose(tmp_path / "other")
    assert choose_save_path(ui.window, "Save", "links.csv") == tmp_path / "other.csv"


def test_a_choice_keeps_its_title_when_the_options_change(ui):
    choice = Choice("Metric", {"F1": 1, "MCC": (2,)})
    choice.choose((2,))
    choice.set_options({"Recall": 0, "F1": 1, "MCC": (3,)})
    assert choice.value == (3,)


def test_a_bug_in_a_format_is_reported_after_the_painting(qtbot):
    table = ArrowTable("Shares", formats={"n": lambda n: str(1 / n)})
    qtbot.addWidget(table)
    with qtbot.captureExceptions() as caught:
        table.set_table({"n": [1, 0]})
        table.grab()
        qtbot.waitUntil(lambda: bool(caught))
    assert (table.cell(0, "n"), caught[0][0]) == ("1.0", ZeroDivisionError)


def test_a_table_filled_before_it_is_shown_has_room_for_its_headings(ui):
    table = ArrowTable("Figures")
    table.set_table({"After the review": ["1"], "Last": ["2"]})
    table.setParent(ui.window)
    table.show()
    header = table.horizontalHeader()
    header.setSortIndicatorShown(False)  # Its arrow is drawn in the padding, and needs no room.
    assert table.columnWidth(0) >= header.sectionSizeHint(0)


def shown_table(ui, columns, **options):
    table = ArrowTable("Papers", **options)
    table.setParent(ui.window)
    table.resize(600, 300)
    table.show()
    table.set_table(columns)
    return table


def test_long_text_wraps_so_that_the_last_column_stays_in_view(ui):
    long = "many words of a title " * 4
    columns = {"Title": [long, "short"], "Authors": [long, "short"], "Year": ["1999", "2001"]}
    table = shown_table(ui, columns, lines=3)
    for width in (600, 450):
        table.resize(width, 300)
        ui.wait()
        assert table.horizontalHeader().length() == table.viewport().width()
    assert table.rowHeight(0) > 1.5 * table.rowHeight(1)


def test_a_table_of_many_columns_scrolls_and_cuts_none(ui):
    table = shown_table(ui, {f"Column {n}": ["a value of some length"] for n in range(12)})
    assert all(table.columnWidth(n) >= table.need(n) for n in range(12))


def test_the_fields_of_a_tall_or_growing_form_never_overlap(ui):
    form = FormDialog(ui.window, "Tall", "An introduction that wraps. " * 8)
    lists = [form.add(name, TickList("abcdefgh", "a"), "A hint") for name in ("One", "Two")]
    form.open()
    for error in ("", "A message of several lines. " * 8):
        form.show_error(error)
        ui.wait()
        assert lists[0].geometry().bottom() < lists[1].y()
        assert form.height() >= form.layout().minimumHeightForWidth(form.width())
    ui.click("Cancel")


def test_a_form_acts_once_however_often_it_is_confirmed(ui):
    form, done = FormDialog(ui.window, "Create"), []
    form.ask(lambda: done.append(1))
    form.ok.click()
    form.ok.click()
    assert done == [1]
