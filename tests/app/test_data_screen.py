import io
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import xlsxwriter
from PySide6.QtCore import Qt

from cutline.errors import Cancelled
from cutline.governance.identity import Identity
from cutline.project import Destination, Project
from cutline.records.fields import Key
from cutline.records.read import ReadOptions, load_records
from cutline.records.write import write_table
from cutline.runs.job import LinkJob
from cutline.spec.defaults import is_drafted_suffix
from cutline.spec.spec import Spec
from cutline.synthetic.catalogues import catalogues
from cutline.synthetic.people import linked_people, people
from cutline_app.screens.model.charts import WeightBars

SMALL = "id,surname,born\n" + "".join(
    f"{n},{name},{born}\n"
    for n, (name, born) in enumerate(
        [("unknown", "1980-03-04")] * 3
        + [("José", "1856-86-18"), ("<b>x</b>", "1975-01-02")]
        + [(f"Name{letter}", f"19{n + 50}-02-03") for n, letter in enumerate("abcdefghijklmno")]
    )
)


@pytest.fixture
def screen(ui):
    return ui.go("data")


@pytest.fixture
def drop(ui, screen, tmp_path):
    def drop(**files):
        for stem, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            (tmp_path / f"{stem}.csv").write_bytes(data)
        ui.go("data", [tmp_path / f"{stem}.csv" for stem in files])

    return drop


def test_the_preview_shows_labels_where_they_are_read(ui, screen, tmp_path):
    frame = pd.DataFrame({"id": ["a", "b"], "Town": [1, 2], "sex": [1, 2]})
    labels = {"Town": {1: "Ely", 2: "Rye"}, "sex": {1: "Male", 2: "Female"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    (tmp_path / "b.csv").write_text("id,town,sex\nc,Ely,1\nd,Rye,2\n")
    ui.go("data", [tmp_path / "a.sav", tmp_path / "b.csv"])
    model = screen.files.table.model()
    assert [model.index(0, column).data() for column in range(3)] == ["a", "Ely", "1"]


def pick(ui, name, title):
    box = ui.field(name)
    ui.qtbot.keyClick(box, Qt.Key.Key_Home)
    ui.wait()
    for _ in range(box.findText(title)):
        ui.qtbot.keyClick(box, Qt.Key.Key_Down)
        ui.wait()
    assert box.currentText() == title


def turn_to(ui, screen, step):
    bar = screen.tabs.tabBar()
    ui.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(step - 1).center())
    ui.wait()


@pytest.mark.parametrize("many", [False, True])
def test_two_files_become_a_scored_project(ui, screen, tmp_path, many):
    files = linked_people(300).write(tmp_path)
    ui.will_choose(*files)
    ui.click("Choose files…")
    ui.field("Partners").setCurrentText(f"Many of {files[1].stem} to one" if many else "One to one")
    ui.click("Estimate and score")
    ui.type("Project folder", str(tmp_path / "new"))
    assert not (tmp_path / "new").exists()
    ui.click("Create and score")
    run = ui.session.run
    assert ui.session.project.folder == tmp_path / "new"
    assert (len(run.records.sources), run.model.spec.one_to_one) == (2, not many)
    assert run.model.spec.many_to_one == (files[1].stem if many else None)
    assert f"{run.scored.kept:,} pairs kept" in ui.text()
    assert not screen.unsaved()


def test_a_limit_on_partners_that_nobody_chose_is_found_and_said(ui, screen, tmp_path):
    for file in catalogues(400).write(tmp_path):
        ui.go("data", [file])
    assert ui.field("Partners").currentText() == "Automatic"
    ui.click("Estimate and score")
    ui.type("Project folder", str(tmp_path / "new"))
    ui.click("Create and score")
    assert "The files were linked one to one" in screen.banner.text()
    assert screen.editor.spec.one_to_one and not screen.unsaved()
    partners = ui.field("Partners")
    assert partners.currentText() == "One to one"
    ui.qtbot.keyClicks(partners, "Any")
    ui.wait()
    assert not screen.editor.spec.one_to_one and ui.button("Estimate and score").isEnabled()
    ui.click("Discard changes")
    labels = ui.go("model").findChild(WeightBars).labels
    assert len(set(labels)) == len(labels) > 5


def test_the_preview_shows_text_as_typed_with_the_notes(ui, screen, drop):
    drop(a="<i>Extract</i>\n" + SMALL)
    assert screen.files.table.cell(4, "surname") == "<b>x</b>"
    assert "Skipped 1 row above the header: “<i>Extract</i>”" in ui.text()
    assert ui.field("Id column").currentText() == "Automatic: id"


def test_a_file_that_cannot_be_read_says_why_and_an_option_mends_it(ui, screen, drop):
    drop(a=SMALL.encode("cp1252"))
    assert "Line 5 of a.csv is not utf-8" in screen.banner.text()
    assert not ui.button("Estimate and score").isEnabled()
    pick(ui, "Encoding", "Western (Windows)")
    assert screen.files.table.cell(3, "surname") == "José"
    assert ui.button("Estimate and score").isEnabled()


def test_a_repeated_id_is_refused_until_the_file_is_mended(ui, screen, drop, tmp_path):
    drop(a=SMALL + "0,Lee,1990-01-01\n")
    assert "“0” on rows 2, 22" in screen.banner.text()
    (tmp_path / "a.csv").write_text(SMALL, encoding="utf-8")
    ui.click("Read again")
    assert "Ready to find duplicates among 20 records" in screen.banner.text()
    ui.click("Remove")
    assert "Choose the records to link" in ui.text()


def test_an_open_date_order_is_asked_for(ui, screen, drop):
    drop(
        a="id,surname,dob\n"
        + "".join(f"{n},Lee{n % 7},0{n % 9 + 1}/03/19{n}\n" for n in range(50, 80))
    )
    assert "day or the month" in screen.banner.text()
    assert not ui.button("Estimate and score").isEnabled()
    pick(ui, "Dates", "Month first")
    assert screen.editor.spec.field("dob").day_first is False
    assert ui.button("Estimate and score").isEnabled()


def test_columns_are_mapped_between_files(ui, screen, drop):
    drop(a=SMALL, b=SMALL.replace("born", "since"))
    assert "no counterpart" in screen.banner.text()
    ui.click(screen.banner.button)
    assert ui.field("Read since as").currentText() == "born"
    ui.type(ui.field("Read since as").lineEdit(), "other")
    assert "no counterpart" in ui.text()
    ui.type(ui.field("Read since as").lineEdit(), "born")
    ui.click("Apply")
    assert screen.editor.draft.records.columns == ["surname", "born"]
    assert "Ready to link 40 records in 2 files" in screen.banner.text()


def test_plain_counterparts_are_matched_unasked_and_can_be_kept_apart(ui, screen, drop):
    drop(a=SMALL, b=SMALL.replace("surname", "Last Name"))
    assert screen.editor.draft.records.columns == ["surname", "born"]
    assert "read “Last Name” as “surname”" in ui.text()
    screen.files.ask_for_mapping(1)
    assert ui.field("Read Last Name as").currentText() == "surname"
    ui.type(ui.field("Read Last Name as").lineEdit(), "Last Name")
    ui.click("Apply")
    assert screen.editor.draft.records.columns == ["surname", "born", "Last Name"]


def test_the_profile_reports_faults_and_placeholders_are_reversible(ui, screen, drop):
    drop(a=SMALL)
    turn_to(ui, screen, 2)
    table = screen.columns.table
    assert [table.cell(0, "Missing"), table.cell(0, "To check")] == ["15.0%", "3 placeholders"]
    assert table.cell(1, "To check") == "1 impossible date"
    ui.click("unknown")
    assert (screen.editor.spec.field("surname").missing, table.cell(0, "Missing")) == ((), "0.0%")
    ui.click("unknown")
    assert screen.editor.spec.field("surname").missing == ("unknown",)


def test_a_column_can_be_left_out_and_brought_back(ui, screen, drop):
    drop(a=SMALL)
    turn_to(ui, screen, 2)
    ui.click("Compare this column")
    assert [comparison.name for comparison in screen.editor.spec.comparisons] == ["born"]
    assert screen.unsaved()
    ui.click("Compare this column")
    assert screen.editor.spec.field("surname").kind == "name"
    assert len(screen.editor.spec.comparisons) == 2


def test_a_spec_is_saved_and_loaded_and_outlives_a_new_reading(ui, screen, drop, tmp_path):
    drop(a=SMALL)
    turn_to(ui, screen, 3)
    path = tmp_path / "spec.toml"
    ui.will_choose(path)
    ui.click("Save spec…")
    assert Spec.read(path) == screen.editor.spec
    path.write_text("floor = -3.0\n" + path.read_text(encoding="utf-8"), encoding="utf-8")
    ui.will_choose(path)
    ui.click("Load spec…")
    drop(b=SMALL)
    assert screen.editor.spec.floor == -3
    ui.click("Draft again")
    assert screen.editor.spec.floor == Spec().floor


def test_a_folder_in_use_is_refused(ui, screen, drop, tmp_path):
    drop(a=SMALL)
    ui.click("Estimate and score")
    ui.type("Project folder", str(tmp_path))
    ui.click("Create and score")
    assert "not an empty folder" in ui.text()
    ui.click("Cancel")
    assert not ui.session.has_project


def test_cancelling_leaves_no_project(tmp_path):
    def cancel(step, share):
        raise Cancelled

    records = people(100).records()
    with pytest.raises(Cancelled):
        Destination(tmp_path / "new").link(LinkJob(records), cancel)
    assert not (tmp_path / "new").exists()


def test_a_new_extract_is_scored_with_the_current_model(ui, linked, tmp_path):
    screen, before = ui.open(linked, "data"), linked.runs.current
    assert len(screen.files.table.table) == len(before.records)
    table = people(200, seed=1).table
    write_table(table.rename_columns([n.upper() for n in table.column_names]), tmp_path / "may.csv")
    ui.will_choose(tmp_path / "may.csv")
    ui.click("Load new data…")
    source = before.records.sources[0].name
    pick(ui, "New extract of", f"“{source}”")
    ui.click("Score with the current model")
    after = linked.runs.current
    assert after.scored.model == before.scored.model
    assert [(each.name, each.size) for each in after.records.sources] == [(source, 200)]
    assert len(screen.files.table.table) == 200


def test_a_changed_spec_is_estimated_with_its_reason(ui, linked):
    screen = ui.open(linked, "data")
    compared = len(screen.editor.spec.comparisons)
    turn_to(ui, screen, 2)
    screen.columns.table.select_row(linked.runs.current.records.columns.index("city"))
    ui.click("Compare this column")
    ui.click("Estimate and score")
    ui.type("Reason", "The city repeats the postcode")
    ui.click("Estimate and score")
    assert len(linked.runs.current.model.spec.comparisons) == compared - 1
    assert linked.runs.models()[-1].action.reason == "The city repeats the postcode"


def test_a_sheet_is_chosen_from_the_workbooks_own(ui, screen, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for name, rows in (("Old", 5), ("New", 21)):
            sheet = book.add_worksheet(name)
            for number, line in enumerate(SMALL.splitlines()[:rows]):
                sheet.write_row(number, 0, line.split(","))
    ui.go("data", [tmp_path / "a.xlsx"])
    assert "“Old”, “New”" in screen.banner.text()
    pick(ui, "Sheet", "“New”")
    assert "among 20 records" in screen.banner.text()
    ui.click("Add a sheet")
    sheets = {"New": {"sheet": "New"}, "Old": {"sheet": "Old"}}
    loaded = load_records([tmp_path / "a.xlsx"], options=ReadOptions(by_source=sheets))
    for records in (screen.editor.draft.records, loaded.records):
        assert records.describe() == "New (20 records) and Old (4 records)"


def test_fixed_width_text_is_read_by_a_chosen_layout(ui, screen, drop, tmp_path):
    drop(a="01Ann\n02Bo\n")
    (tmp_path / "layout.csv").write_text("name,start,width\nid,1,2\nname,3,5\n")
    ui.will_choose(tmp_path / "layout.csv")
    ui.click("Choose a layout…")
    assert screen.files.table.table.to_pydict() == {"id": ["01", "02"], "name": ["Ann", "Bo"]}


def test_pairs_imported_without_records_show_their_ids(ui, cli, tmp_path):
    write_table(pa.table({"id_l": ["a"], "id_r": ["b"], "match_weight": [3.0]}), tmp_path / "p.csv")
    assert cli("import", tmp_path / "project", "pairs", tmp_path / "p.csv").code == 0
    screen = ui.open(Project.open(tmp_path / "project"), "data")
    assert screen.files.table.cell(0, "id") == "a"
    assert "Imported just now" in screen.banner.text()


@pytest.fixture
def approved(linked):
    approver = Identity.generate("Approver")
    linked.governance.grant(approver.public_key, approver.name, "approver")
    linked.signoff.propose(0.0, 0.0, reason="Even odds")
    with Project.open(linked.folder, approver) as theirs:
        theirs.signoff.approve(theirs.signoff.open(), reason="Agreed", acknowledge=True)
    linked.store.refresh()
    return linked


def test_drifted_data_is_said_to_make_the_approval_stale(ui, approved, tmp_path):
    screen, table = ui.open(approved, "data"), people(1000, seed=1).table
    place = table.column_names.index("city")
    write_table(table.set_column(place, "city", pa.repeat("Leeds", 1000)), tmp_path / "may.csv")
    ui.go("data", [tmp_path / "may.csv"])
    assert "the approval becomes stale" in screen.banner.text()
    ui.click("Score with the current model")
    assert "The approval is stale. The data has drifted" in screen.banner.text()


def test_a_new_model_is_said_to_make_the_approval_stale(ui, approved):
    screen = ui.open(approved, "data")
    turn_to(ui, screen, 2)
    ui.click("Compare this column")
    ui.click("Estimate and score")
    ui.click("Estimate and score")
    assert "The approval is stale." in screen.banner.text()


def test_the_cores_or_a_scheduler_reach_the_scoring(ui, linked, monkeypatch):
    ui.open(linked, "data")
    asked = []
    monkeypatch.setattr(Destination, "link", lambda _, job, progress: asked.append(job))
    for cores, address in ((1, ""), (0, "tls://scheduler.invalid:8786")):
        ui.click("Runs on")
        ui.field("Cores").setValue(cores)
        ui.type("Dask scheduler", address)
        ui.click("Apply")
        ui.click("Re-estimate and score")
        ui.click("Estimate and score")
        assert (asked[-1].threads, asked[-1].scheduler) == (cores or None, address or None)
    assert ui.button("Runs on a cluster")


def test_a_database_table_is_linked_like_a_file(ui, screen, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        pd.read_csv(io.StringIO(SMALL)).to_sql("people", db, index=False)
    ui.click("Read from a database")
    ui.type("Address", f"sqlite:///{(tmp_path / 'a.db').as_posix()}")
    ui.type("Table or query", "peple")
    ui.click("Read")
    assert "no such table" in ui.text()
    ui.click("Read from a database")
    ui.type("Table or query", "people")
    ui.click("Read")
    assert screen.editor.draft.records.describe() == "people (20 records)"
    assert ui.button("Estimate and score").isEnabled()


def test_users_add_nicknames_of_their_own(ui, screen, drop):
    drop(a="id,first_name,surname\n1,Francisco,Ruiz\n2,Paco,Ruiz\n3,William,Lee\n")
    turn_to(ui, screen, 3)
    ui.click("Fields")
    ui.click("The standard list")
    ui.qtbot.keyClicks(ui.field("Your nicknames"), "Francisco")
    ui.click("Apply")
    assert "alone on its line" in ui.text()
    ui.qtbot.keyClicks(ui.field("Your nicknames"), ", Paco")
    ui.click("Apply")
    assert ui.button("The standard list, and 1 group of your own")
    formal = screen.editor.draft.values.column(Key(field="first_name", steps=("nickname",)))
    assert formal.codes[0] == formal.codes[1] != formal.codes[2]


def test_a_whole_name_is_left_out_and_brought_back_with_its_parts(ui, screen, drop):
    drop(a="id,name,dob\n1,Ann Lee,1980-03-14\n2,Dr John Ray,1975-01-22\n3,Mary Li,1960-05-30\n")
    drafted = screen.editor.spec
    turn_to(ui, screen, 2)
    ui.click("Compare this column")
    assert screen.editor.spec.columns == ("dob",)
    ui.click("Compare this column")
    assert set(screen.editor.spec.comparisons) == set(drafted.comparisons)


def test_two_files_with_shared_partners_are_advised_to_set_a_limit(ui, tmp_path):
    register, slips = linked_people(100).write(tmp_path)
    head, *rows = slips.read_text().splitlines()
    slips.write_text("\n".join([head, *(f"{copy}x{row}" for copy in range(2) for row in rows)]))
    project = Project.create(tmp_path / "free")
    project.runs.link([register, slips], id="id")
    ui.open(project, "data")
    assert "give a record a further partner" in ui.text()


def test_a_column_of_one_file_is_not_counted_in_the_other(ui, screen, tmp_path):
    wide, narrow = linked_people(300).tables.values()
    write_table(wide.append_column("ward", [["north"] * len(wide)]), tmp_path / "wide.csv")
    write_table(narrow, tmp_path / "narrow.csv")
    ui.will_choose(tmp_path / "wide.csv", tmp_path / "narrow.csv")
    ui.click("Choose files…")
    ui.click("Estimate and score")
    ui.click("Create and score")
    ui.field("Files").setCurrentRow(1)
    assert screen.files.table.table.column_names == narrow.column_names
    turn_to(ui, screen, 2)
    table, last = screen.columns.table, wide.num_columns - 1
    assert [table.cell(last, "Missing"), table.cell(last, "To check")] == ["0.0%", "only in wide"]


def test_a_drafted_suffix_asks_for_no_reason(ui, drop):
    table = next(iter(people(300).tables.values())).to_pandas()
    table.loc[:20, "surname"] += np.resize([" Jr", " Sr"], 21)
    drop(register=table.to_csv(index=False))
    assert any(map(is_drafted_suffix, ui.window.pages.current.editor.spec.comparisons))
    ui.click("Estimate and score")
    assert "Reason" not in ui.text()
    ui.click("Create and score")
    assert ui.session.run is not None


def test_a_parquet_folder_is_chosen_as_one_source(ui, screen, tmp_path):
    frame = pd.read_csv(io.StringIO(SMALL))
    frame.assign(part=frame.id % 2).to_parquet(tmp_path / "people", partition_cols=["part"])
    ui.will_choose(tmp_path / "people")
    ui.click("Choose a Parquet folder…")
    assert screen.editor.draft.records.describe() == "people (20 records)"


@pytest.mark.parametrize(("form", "table"), [("{}", "people"), ("sqlite:///{}#people", "")])
def test_a_database_may_be_a_path_or_a_pasted_address(ui, screen, tmp_path, form, table):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        pd.read_csv(io.StringIO(SMALL)).to_sql("people", db, index=False)
    ui.click("Read from a database")
    ui.type("Address", form.format((tmp_path / "a.db").as_posix()))
    ui.type("Table or query", table)
    ui.click("Read")
    assert screen.editor.draft.records.describe() == "people (20 records)"


def test_predictions_dropped_as_records_are_pointed_to_the_import(ui, drop):
    rows = "".join(f"{n}.5,{n},{n + 50},Name{n % 7},Name{n % 5}\n" for n in range(20))
    drop(predictions=f"match_weight,unique_id_l,unique_id_r,name_l,name_r\n{rows}")
    assert "look like scored pairs" in ui.text()
    ui.click("Import scored pairs…")
    ui.click("Import")
    assert len(ui.session.run.pairs) == 20 and not ui.window.projects.at_stake()
