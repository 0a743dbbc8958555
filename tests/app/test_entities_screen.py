import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from cutline.synthetic.people import people
from cutline_app.widgets.record_text import field_title


def test_an_entity_is_split_merged_again_and_undone(ui, linked):
    browse = ui.open(linked, "entities").browse
    detail, before = browse.detail, linked.next_release().ids
    entity, records = browse.table.cell(0, "Entity"), detail.editor.groups[0]
    assert f"Entity {entity}" in ui.text() and len(records) > 1
    point = QPoint(*map(int, detail.graph.points()[0]))
    ui.qtbot.mouseClick(detail.graph, Qt.MouseButton.LeftButton, pos=point)
    detail.editor.table.setFocus()
    ui.press(Qt.Key.Key_S)
    linked.review.decide(linked.runs.current, *np.flatnonzero(before != int(entity))[:2], "unsure")
    ui.session.sync()
    ui.wait()
    ui.click("Split into 2 entities")
    ids = linked.next_release().ids
    assert len(set(ids[records])) == 2

    (other,) = set(ids[records]) - {ids[records[0]]}
    ui.type("Compare with entity", str(other))
    ui.press(Qt.Key.Key_Return)
    assert "non-match" in detail.links.table["Verdict"].to_pylist()
    ui.click("Merge")
    assert len(set(linked.next_release().ids[records])) == 1
    for _ in range(2):
        ui.click("Undo")
    assert linked.next_release().ids.tolist() == before.tolist()
    assert not ui.session.last_error


def test_a_line_of_the_graph_opens_its_pair(ui, linked):
    browse = ui.open(linked, "entities").browse
    browse.table.select_row(browse.table.table["Records"].to_pylist().index(2))
    ui.wait()
    assert "weakest link" in ui.text()
    middle = QPoint(*map(int, browse.detail.graph.points().mean(axis=0)))
    ui.qtbot.mouseClick(browse.detail.graph, Qt.MouseButton.LeftButton, pos=middle)
    ui.click("Match")
    assert browse.detail.links.cell(0, "Verdict") == "match"
    assert "weakest link" not in ui.text()


def test_a_typed_record_leads_to_its_entity(ui, linked):
    screen = ui.open(linked, "entities")
    lookup, entity = ui.go("entities", "lookup").lookup, linked.next_release().ids[7]
    for name, value in linked.runs.current.records.row(7).items():
        if value and name in linked.lookup().shown.compared:
            ui.type(field_title(name), value)
    ui.wait()
    assert (lookup.table.cell(0, "Entity"), lookup.table.cell(0, "Outcome")) == (
        str(entity),
        "accept",
    )
    assert lookup.waterfall.bars[-1].figure == f"+{lookup.table.cell(0, 'Weight')}"
    ui.click("Show entity")
    assert 7 in screen.browse.detail.editor.groups[0]


def test_pasted_rows_and_a_file_are_looked_up_and_saved(ui, linked, tmp_path):
    ui.open(linked, "entities")
    lookup, frame = ui.go("entities", "lookup").lookup, people().table.to_pandas().head(4)
    QGuiApplication.clipboard().setText(frame.head(1).to_csv(sep="\t", index=False, header=False))
    ui.field("Surname").setFocus()
    ui.press(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert lookup.form.values["surname"] == frame.surname[0] and lookup.found.records[0] >= 0
    QGuiApplication.clipboard().setText("two\tcells")
    ui.click("Paste")
    assert "fit no order of columns" in ui.text()

    frame.to_csv(tmp_path / "new.csv", index=False)
    ui.will_choose(tmp_path / "new.csv")
    ui.click("File…")
    assert "Of 4 looked up, 4 accepted" in ui.text()
    ui.will_choose(tmp_path / "found.csv")
    ui.click("Save table…")
    assert set(pd.read_csv(tmp_path / "found.csv", dtype=str).id) == set(frame.id)


def test_a_file_to_look_up_can_be_read_another_way(ui, linked, tmp_path):
    ui.open(linked, "entities")
    lookup, frame = ui.go("entities", "lookup").lookup, people().table.to_pandas().head(4)
    frame.assign(note="café").to_csv(tmp_path / "new.csv", index=False, encoding="cp1252")
    ui.will_choose(tmp_path / "new.csv")
    ui.click("File…")
    assert lookup.found is None
    ui.click("Options…")
    ui.field("Encoding").setCurrentText("Western (Windows)")
    ui.type("Best entities", "1")
    ui.click("Look up")
    assert lookup.found.table["id"].to_pylist() == list(frame.id)
