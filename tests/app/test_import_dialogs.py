"""The import dialogs, by clicks and keys."""

import sqlite3
from contextlib import closing

import pyarrow.parquet as pq
import pytest
import splink.comparison_library as cl
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from cutline.project import Project
from cutline.records.write import write_table
from cutline.synthetic.pilot import pilot_pairs, pilot_spec
from cutline.thresholds import Thresholds
from tests.support import splink


def start(ui, title):
    actions = ui.window.findChildren(QAction)
    next(action for action in actions if action.text().replace("&", "") == title).trigger()
    ui.wait()


def choose(ui, what, *paths):
    ui.will_choose(*paths)
    ui.click(ui.field(f"Choose {what}"))


def pick(ui, name, text):
    choice = ui.field(name)
    ui.qtbot.keyClick(choice, Qt.Key.Key_Home)
    for _ in range(choice.count()):
        if choice.currentText().strip() != text:
            ui.qtbot.keyClick(choice, Qt.Key.Key_Down)
    assert choice.currentText().strip() == text


def finish(ui):
    """Import, and read the report."""
    ui.click("Import")
    said = ui.text()
    if ui.dialog is not None:
        ui.click("Close")
    return said


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return tmp_path / name

    return write


def test_the_pilot_study_starts_a_project_from_the_welcome_page(ui, file, tmp_path):
    write_table(pilot_pairs(), tmp_path / "pilot.csv")
    start(ui, "Scored pairs…")
    choose(ui, "the pairs", tmp_path / "pilot.csv")
    choose(ui, "the model", file("spec.toml", pilot_spec()))
    assert ui.field("Preview").cell(0, "id_l") == "L0000"
    assert ui.field("Truth").value == "is_match"
    assert "4,000 pairs" in finish(ui)
    assert ui.session.project.folder == tmp_path / "pilot-project"
    ui.session.set_thresholds(Thresholds.of(0, 0))
    ui.wait_until(lambda: "505" in ui.text())


def test_imports_updates_and_look_ups_read_a_database(ui, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        db.executescript(
            "CREATE TABLE people AS SELECT 'a' AS id, 'Ann' AS name UNION SELECT 'b', 'Anne';"
            "CREATE TABLE pairs AS SELECT 'a' AS id_l, 'b' AS id_r, 2.5 AS weight;"
            "CREATE TABLE later AS SELECT 'c' AS id, 'Cy' AS name;"
        )

    def read(button, table):
        ui.click(button)
        ui.type("Address", f"sqlite:///{(tmp_path / 'a.db').as_posix()}")
        ui.type("Table or query", table)
        ui.click("Read")

    start(ui, "Scored pairs…")
    read(ui.field("Read the pairs from a database"), "pairs")
    read(ui.field("Read the records from a database"), "people")
    ui.type("Project folder", str(tmp_path / "project"))
    finish(ui)
    assert ui.session.run.pairs.weight.tolist() == [2.5]

    project = Project.create(tmp_path / "linked")
    project.runs.link(f"sqlite:///{(tmp_path / 'a.db').as_posix()}#people")
    ui.open(project)
    lookup = ui.go("entities", "lookup").lookup
    read("Database…", "later")
    assert lookup.found.table["id"][0].as_py() == "c"
    ui.go("data")
    ui.click("Update…")
    read("Database…", "later")
    ui.click("Update")
    assert len(ui.session.run.records) == 3


def test_a_faulty_file_keeps_the_dialog_open_and_makes_no_project(ui, file, tmp_path):
    start(ui, "Scored pairs…")
    ui.click("Import")
    assert "Choose the file" in ui.text()
    choose(ui, "the pairs", file("bad.csv", "id_l,id_r,weight / a,b,<b>x</b>"))
    ui.click("Import")
    assert "“<b>x</b>” on row 2" in ui.text()
    assert not ui.session.has_project and not (tmp_path / "bad-project").exists()
    ui.click("Cancel")


def test_columns_are_chosen_and_then_truth_and_decisions_follow(ui, file):
    start(ui, "Scored pairs…")
    choose(ui, "the pairs", file("pairs.csv", "this,that,p / a,b,0.8 / a,c,0.2"))
    choose(ui, "the records", file("people.csv", "id,name / a,Ann / b,Anne / c,Cy"))
    for name, text in {"Left id": "this", "Right id": "that", "Score": "p"}.items():
        pick(ui, name, text)
    pick(ui, "Score is", "A probability")
    finish(ui)
    project = ui.session.project
    assert ui.session.run.pairs.weight == pytest.approx([-2, 2])

    start(ui, "Truth…")
    choose(ui, "the answers", file("truth.csv", "id,person / a,1 / b,1 / c,2"))
    pick(ui, "Entity", "person")
    ui.wait()
    assert "It covers 2 of 2 kept pairs" in ui.text()
    finish(ui)
    assert project.quality.assess(0).basis == "truth"

    start(ui, "Decisions…")
    choose(ui, "the decisions", file("done.csv", "id_l,id_r,decision / a,c,match"))
    ui.type("Reviewer", "Outside reviewer")
    ui.wait()
    assert "Entities: from 2 to 1." in ui.text()
    assert not len(project.review.log())
    finish(ui)
    (decision,) = project.review.decisions(ui.session.run).to_pylist()
    assert (decision["reviewer"], decision["how"]) == ("Outside reviewer (claimed)", "imported")

    start(ui, "Undo an import…")
    ui.click("Undo")
    assert "Give a reason" in ui.text()
    ui.type("Reason", "The wrong sheet")
    ui.click("Undo")
    assert not len(project.review.decisions(ui.session.run))
    assert project.quality.truth is not None


def test_each_file_of_records_has_its_own_sheet_and_encoding(ui, file, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "east.xlsx") as book:
        for sheet, name in (("Old", "Nobody"), ("New", "Ann")):
            page = book.add_worksheet(sheet)
            page.write_row(0, 0, ["id", "name"])
            page.write_row(1, 0, ["a", name])
    (tmp_path / "west.csv").write_text("id,name\nb,Анна\n", encoding="cp1251")
    start(ui, "Scored pairs…")
    choose(ui, "the pairs", file("p.csv", "source_l,id_l,source_r,id_r,weight / east,a,west,b,3"))
    choose(ui, "the records", tmp_path / "east.xlsx", tmp_path / "west.csv")
    ui.click("How to read…")
    pick(ui, "Sheet", "“New”")
    pick(ui, "Encoding", "Cyrillic (1251)")
    ui.click("OK")
    finish(ui)
    assert ui.session.run.records.table["name"].to_pylist() == ["Ann", "Анна"]


def test_a_splink_model_scores_the_records(ui, tmp_path):
    table, settings = splink.typed_people(30, 1), splink.settings_of([cl.NameComparison("surname")])
    pq.write_table(table, tmp_path / "people.parquet")
    start(ui, "Splink model…")
    odd = splink.settings_of([cl.CosineSimilarityAtThresholds("tags")])
    choose(ui, "the model", splink.save(odd, tmp_path))
    assert "no exact equivalent" in ui.text()
    choose(ui, "the model", splink.save(settings, tmp_path))
    assert ui.field("Levels").cell(0, "Level") == "Exact match on surname"
    choose(ui, "the records", tmp_path / "people.parquet")
    finish(ui)
    run, theirs = ui.session.run, splink.predict(settings, {"people": table})
    ours = splink.weights_of_cutline(run.records, run.pairs)
    assert ours == pytest.approx(splink.weights_of_splink(theirs, "people"))


def test_a_new_project_goes_neither_into_an_old_one_nor_astray(ui, file, tmp_path):
    Project.create(old := tmp_path / "pairs-project").close()
    start(ui, "Scored pairs…")
    choose(ui, "the pairs", file("pairs.csv", "id_l,id_r,weight / a,b,3 / c,d,-1"))
    assert ui.field("Project folder").text() == f"{old}-2"
    for folder, said in ((old, "not an empty folder"), ("census", "whole path")):
        ui.type("Project folder", str(folder))
        ui.click("Import")
        assert said in ui.text() and not ui.session.has_project
    ui.click("Cancel")


def test_predictions_chosen_as_the_model_are_refused_in_plain_words(ui, file, tmp_path):
    write_table(pilot_pairs(), tmp_path / "predictions.parquet")
    start(ui, "Splink model…")
    choose(ui, "the model", tmp_path / "predictions.parquet")
    choose(ui, "the records", file("people.csv", "id,name / 1,Ann / 2,Anne"))
    ui.click("Import and score")
    assert "is not a Splink model" in ui.text()
    ui.click("Cancel")
