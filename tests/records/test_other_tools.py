"""Files from Spark, SAS, Stata, SPSS and spreadsheets, and tables in databases."""

import sqlite3
from contextlib import closing
from datetime import date

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter

from cutline.errors import InputError
from cutline.governance.identity import Identity
from cutline.interop.readers.pairs import PairFiles, read_pairs
from cutline.project import Project
from cutline.records.fields import Key
from cutline.records.read import Query, load_records, read_records, read_table
from cutline.records.values import Values
from cutline.records.write import write_table
from cutline.runs.job import LinkJob
from cutline.spec.draft import draft_spec
from cutline_app.cli.main import run
from tests.cases.test_cases import FILES
from tests.store.postgres import Server, programs


def cells(source):
    return read_table(source).table.to_pydict()


def test_spark_keeps_its_far_dates_and_its_partition_values(tmp_path):
    ends = pa.table({"end": pa.array([date.max, date.min]).cast(pa.timestamp("us"))})
    for town in ("St%20Albans", "__HIVE_DEFAULT_PARTITION__"):
        (folder := tmp_path / f"town={town}").mkdir()
        pq.write_table(ends, folder / "part-0.snappy.parquet", use_deprecated_int96_timestamps=True)
    assert cells(tmp_path) == {
        "end": ["9999-12-31", "0001-01-01"] * 2,
        "town": ["St Albans", "St Albans", None, None],
    }


def test_the_three_statistical_formats_read_alike():
    stata, spss, sas = (cells(FILES / "stats-files" / f"people.{e}") for e in ("dta", "sav", "xpt"))
    assert stata == spss == sas
    assert (len(sas["id"]), sas["fname"][0], sas["phone"][2]) == (150, "Emma", None)


@pytest.mark.parametrize(
    ("suffix", "born", "formats"),
    [
        (".dta", 7368, {"born": "%tdDD/NN/CCYY", "zip": "%05.0f"}),
        (".xpt", 7368, {"born": "DDMMYYS10.", "zip": "Z5."}),
        (".sav", 12_540_355_200, {"born": "EDATE10", "zip": "N5"}),
    ],
)
def test_display_formats_give_dates_and_leading_zeros(tmp_path, suffix, born, formats):
    write = {".dta": "write_dta", ".xpt": "write_xport", ".sav": "write_sav"}[suffix]
    frame, path = pd.DataFrame({"born": [born, None], "zip": [2134, None]}), tmp_path / f"a{suffix}"
    getattr(pyreadstat, write)(frame, path, variable_format=formats)
    assert cells(path) == {"born": ["1980-03-04", None], "zip": ["02134", None]}


def test_missing_codes_are_missing_and_other_codes_stay(tmp_path):
    frame = pd.DataFrame({"sex": [1, 9, 2], "age": [40, 999, 998], "town": ["Ely", "ZZ", "Rye"]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_value_labels={"sex": {1: "Male", 2: "Female", 9: "Refused"}},
        missing_ranges={"age": [{"lo": 998, "hi": 999}], "town": ["ZZ"]},
    )
    assert cells(tmp_path / "a.sav") == {
        "sex": ["1", None, "2"],
        "age": ["40", None, None],
        "town": ["Ely", None, "Rye"],
    }
    frame = pd.DataFrame({"age": [40, "a"]})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", missing_user_values={"age": ["a"]})
    assert cells(tmp_path / "a.dta") == {"age": ["40", None]}


@pytest.mark.parametrize(
    ("other", "towns"),
    [
        ({1: "Ayr", 2: "Ely", 3: "Rye"}, ["Ely", "Rye", "7", "Ayr", "Ely", "Rye"]),
        ({1: "Ely", 2: "Rye", 3: "Ayr"}, ["1", "2", "7", "1", "2", "3"]),
        (["ELY", "RYE", "AYR"], ["Ely", "Rye", "7", "ELY", "RYE", "AYR"]),
        (["1", "2", "3"], ["1", "2", "7", "1", "2", "3"]),
    ],
)
def test_labels_are_read_where_codes_would_not_agree(tmp_path, other, towns):
    def labelled(name, codes, labels):
        frame = pd.DataFrame({"id": list("abc"), "town": codes})
        pyreadstat.write_dta(frame, tmp_path / name, variable_value_labels={"town": labels})
        return tmp_path / name

    ours = labelled("a.dta", [1, 2, 7], {1: "Ely", 2: "Rye"})
    if isinstance(other, dict):
        theirs = labelled("b.dta", [1, 2, 3], other)
    else:
        theirs = pa.table({"id": list("abc"), "town": other})
    with closing(Project.create(tmp_path / "project", Identity.generate("Ann"))) as project:
        records = project.runs.link({"a": ours, "b": theirs}).run.records
        assert records.table["town"].to_pylist() == towns
        assert project.lookup().find(ours).enquiries.row(0)["town"] == towns[0]
        later = labelled("c.dta", [2, 2, 7], {1: "Ely", 2: "Rye"})
        records = project.runs.update(later, source="a").run.records
        assert records.table["town"].to_pylist()[:2] == [towns[1]] * 2


@pytest.mark.parametrize("suffix", [".sas7bdat", ".xpt", ".dta", ".sav"])
def test_a_broken_statistical_file_is_refused_by_name(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_text("id,name\n1,Ann\n")
    with pytest.raises(InputError, match="cannot be read as a S"):
        read_table(path)


@pytest.mark.parametrize("name", ["a.dta.gz", "a.sav.zst", "a.xlsx.gz"])
def test_a_compressed_file_that_is_not_text_must_be_unpacked(tmp_path, name):
    with pa.output_stream(tmp_path / name) as file:
        file.write(b"anything")
    with pytest.raises(InputError, match="is compressed"):
        read_table(tmp_path / name)


@pytest.mark.parametrize("suffix", [".dta", ".sav"])
def test_written_variables_have_names_that_the_program_takes(tmp_path, suffix):
    names = ["match weight", "match_weight", "2nd", "with", "姓名", "x" * 40]
    columns = [[1.5], [2**60 + 1], [True], [date(1980, 3, 4)], ["王"], ["007"]]
    write_table(pa.table(columns, names=names), path := tmp_path / f"a{suffix}")
    data, meta = (pyreadstat.read_dta if suffix == ".dta" else pyreadstat.read_sav)(path)
    assert meta.column_labels == names
    assert list(data) == ["match_weight", "match_weight_2", "v_2nd", "v_with", "v", "x" * 32]
    assert data.iloc[0].tolist() == [1.5, str(2**60 + 1), 1, date(1980, 3, 4), "王", "007"]


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["zip", "ssn", "count"])
        for place, shown in enumerate(("00000", "000-00-0000", "0.00"), 1):
            sheet.write_number(2, place, 2134, book.add_format({"num_format": shown}))
    reading = read_table(tmp_path / "a.xlsx")
    assert reading.table.to_pydict() == {"zip": ["02134"], "ssn": ["000002134"], "count": ["2134"]}
    assert any("leading zeros" in note for note in reading.notes)


def test_rounded_ids_are_refused_with_their_cause():
    with pytest.raises(InputError, match="spreadsheet has rounded the ids in “id”"):
        read_records(FILES / "excel-ids" / "ids.csv.gz")


def test_a_column_of_rounded_numbers_is_reported_and_not_compared():
    outcome = LinkJob(FILES / "excel-ids" / "column.csv.gz").score()
    assert "member_no" not in outcome.spec.columns
    assert "“member_no” is not compared: a spreadsheet has rounded its numbers." in outcome.notes


@pytest.mark.parametrize("shown", ["General", "0" * 18])
def test_a_workbook_s_rounded_numbers_are_not_compared(tmp_path, shown):
    rows = read_table(FILES / "excel-ids" / "column.csv.gz").table["last_name"].to_pylist()[:60]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": shown})
        sheet.write_row(0, 0, ["surname", "card"])
        for row, surname in enumerate(rows, 1):
            sheet.write_row(row, 0, [surname, 412_345_678_901_234_567 + 371 * row], style)
    loaded = load_records(tmp_path / "a.xlsx")
    assert loaded.records.table["card"][0].as_py() == "412345678901235000"
    assert any("rounded long numbers in “card”" in note for note in loaded.notes)
    assert "card" not in draft_spec(loaded.records).columns


def test_rounded_numbers_among_whole_ones_are_missing():
    numbers = [str(410_000_000_000 + 7_919 * n * n) for n in range(30)] + ["4,1E+11"] * 3
    records = read_records(pa.table({"card": numbers}))
    codes = Values(records, draft_spec(records).fields).column(Key(field="card")).codes
    assert (codes < 0).tolist() == [False] * 30 + [True] * 3


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db, db:
        db.execute('CREATE TABLE "our people" (id INTEGER, name TEXT, zip)')
        rows = [(2**60, "Ann", "02134"), (2, "Bo", 20100), (3, " ", None)]
        db.executemany('INSERT INTO "our people" VALUES (?, ?, ?)', rows)
    return f"sqlite:///{(tmp_path / 'a.db').as_posix()}"


def test_a_table_and_a_query_are_sources_like_any_file(database):
    query = f"{database}#b=SELECT * FROM \"our people\" WHERE name LIKE 'B%' OR name = ':x'"
    records = load_records([f"{database}#our people", query]).records
    assert records.describe() == "our people (3 records) and b (1 record)"
    assert records.ids.to_pylist() == [str(2**60), "2", "3", "2"]
    assert records.table["zip"].to_pylist() == ["02134", "20100", None, "20100"]


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("", "Name a table"),
        ("absent", "no such table"),
        ('WITH x AS (SELECT 1) DELETE FROM "our people"', "readonly"),
    ],
)
def test_a_bad_query_is_refused_and_changes_nothing(database, what, message):
    with pytest.raises(InputError, match=message):
        read_table(f"{database}#{what}")
    assert len(read_table(Query(database, "our people")).table) == 3


def test_a_database_given_as_a_file_is_told_its_address(database, tmp_path):
    with pytest.raises(InputError, match=r"is a database.*sqlite:///.*a\.db#TABLE"):
        read_table(tmp_path / "a.db")


def test_imports_and_updates_read_a_database_too(database, tmp_path):
    def table(name, select):
        return f"{database}#{name}={select}"

    def cutline(*arguments):
        assert run([arguments[0], str(tmp_path / "project"), *arguments[1:]]) == 0

    left, right = (table(name, 'SELECT * FROM "our people"') for name in ("left", "right"))
    pairs = table("scores", "SELECT 2 AS id_l, 3 AS id_r, 4.5 AS weight")
    cutline("import", "pairs", pairs, "--records", left, "--records", right)
    verdicts = table("said", "SELECT 2 AS id_l, 3 AS id_r, 'match' AS decision")
    cutline("import", "decisions", verdicts, "--reviewer", "Ann")
    cutline("import", "truth", table("known", "SELECT 2 AS id_l, 3 AS id_r"))
    assert read_pairs(PairFiles(pairs)).records.describe() == "scores (2 records)"

    assert run(["link", left, right, "--project", str(tmp_path / "project")]) == 0
    cutline("update", table("right", "SELECT 4 AS id, 'Cy' AS name, '20100' AS zip"))
    with Project.open(tmp_path / "project") as project:
        assert project.runs.current.records.describe() == "left (3 records) and right (4 records)"


def test_a_mistyped_sqlite_path_makes_no_file(database, tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_table(Query(f"{database}x", "people"))
    assert [path.name for path in tmp_path.iterdir()] == ["a.db"]


@pytest.mark.skipif(not programs(), reason="PostgreSQL is not installed")
def test_postgresql_is_read_and_no_message_shows_the_password():
    with Server() as server:
        select = "SELECT DATE '1980-03-04' AS born, 1.50 AS paid, 'a%' AS note, NULL AS none"
        assert cells(f"{server.address}#{select}") == {
            "born": ["1980-03-04"],
            "paid": ["1.50"],
            "note": ["a%"],
            "none": [None],
        }
        assert cells(Query(server.address, "pg_catalog.pg_database"))["datname"]
        with pytest.raises(InputError, match="authentication failed") as refusal:
            read_table(query := Query(server.address, "people", "mistyped"))
        assert not {"mistyped", server.password} & set(f"{refusal.value} {query}".split())
