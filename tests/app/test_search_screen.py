import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget

from cutline.synthetic.people import people

TRUTH = np.asarray(people().entities)


def draw(ui, linked, size):
    screen = ui.open(linked, "search")
    ui.type("Records to draw", str(size))
    ui.click("Draw records")
    return screen


def test_a_search_by_keys_measures_overall_recall(ui, linked):
    sheet = draw(ui, linked, 30).sheet
    assert "0 of 30 records searched" in ui.text()
    last = sheet.table.table.column_names[-1]
    longest = max(len(cell or "") for cell in sheet.table.table[last].to_pylist())
    assert sheet.table.columnWidth(sheet.table.table.num_columns - 1) > 5 * longest
    while (question := sheet.question) is not None:
        assert "Weight" not in sheet.table.table.column_names
        for candidate in question.candidates:
            if TRUTH[candidate] == TRUTH[question.record]:
                ui.press(Qt.Key.Key_M)
            ui.press(Qt.Key.Key_Down)
        ui.press(Qt.Key.Key_N)
    assert linked.quality.assess(0).recall_overall.low is not None
    assert "Overall recall is" in ui.text()
    ui.click("Draw again")
    assert "no longer on this one" in ui.text()
    ui.click("Cancel")
    ui.click("Undo")
    assert "29 of 30 records searched" in ui.text()


def test_a_misspelt_look_up_finds_a_record_that_was_no_candidate(ui, linked):
    sheet, records = draw(ui, linked, 30).sheet, linked.runs.current.records
    wanted = np.setdiff1d(np.arange(99), [*sheet.question.candidates, sheet.question.record])[0]
    ui.type("Look further", " ".join(v[:-1] + "x" for v in records.row(wanted).values() if v))
    ui.press(Qt.Key.Key_Return)
    for _ in range(list(sheet.verdicts).index(wanted)):
        ui.press(Qt.Key.Key_Down)
    ui.press(Qt.Key.Key_Space)
    ui.click("1 match: next   N")
    table = linked.review.decisions(linked.runs.current).to_pandas()
    assert wanted in table[table.decision == "match"][["left", "right"]].to_numpy()


def test_the_sidebar_counts_a_search_that_was_drawn_elsewhere(ui, linked):
    linked.quality.draw_search(30, seed=0)
    ui.open(linked, "overview")
    ui.session.go_to("audit")
    screens = ui.window.sidebar.findChild(QListWidget)
    ui.wait_until(lambda: screens.findItems("Search · 30 left", Qt.MatchFlag.MatchExactly))
