"""Files as users bring them: each gives what the clean file gives, or a message."""

import gzip
import json
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from cutline.errors import InputError
from cutline.records.read import ReadOptions, read_table, sheets_of
from cutline.records.reading import MAX_CELL, MAX_COLUMNS

CLEAN = "id,name,born\n00123,José,1980-03-04\n123456789012345678,王伟,\n7,Ann Lee,1962-12-25\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
TABLE = pa.table(
    {name: [cell or None for cell in cells] for name, *cells in zip(*ROWS, strict=True)}
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="people.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, ReadOptions(**options))

    return read


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def quoted(separator):
    return "\n".join(separator.join(f'"{cell}"' for cell in row) for row in ROWS)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(",", mark) for mark in (";", "\t", "|", ", ", " ; ")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        quoted(","),
        quoted(", "),
        CLEAN.replace("王伟,", "王伟, \u00a0"),
    ],
)
def test_delimiters_line_ends_quotes_and_blanks_read_alike(read, content):
    assert read(content).table == TABLE


@pytest.mark.parametrize("gap", ["", " "])
def test_quoted_cells_hold_delimiters_and_line_breaks(read, gap):
    table = read(f'id;{gap}address\n1;{gap}"1, High St;\r\n""Rose"" Flat"\n2;{gap}5" Rd\n').table
    assert table["address"].to_pylist() == ['1, High St;\r\n"Rose" Flat', '5" Rd']


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Register extract\n\n" + CLEAN, "2 rows above the header: “Register extract”"),
        ("Register extract,,\n,,\n" + CLEAN, "2 rows above the header"),
        ("Extract, March 2024\n" + CLEAN, "1 row above the header"),
        ("Source:,Census,\n" + CLEAN, "1 row above the header"),
        ("sep=,\n" + CLEAN, "1 row above the header"),
        (CLEAN.replace("\n7", "\n\n,,\n \n7"), "3 empty rows, first at row 4"),
        (CLEAN.replace("\n7", "\nid,name,born\n7"), "1 row repeating the header"),
        (CLEAN + "\nThree records in all\n", "1 row of totals or remarks"),
        (CLEAN + "Total,3,\n", "1 row of totals or remarks"),
        (CLEAN.replace(",", ",,").replace("\n", ",\n"), "3 empty columns"),
    ],
)
def test_titles_and_empty_rows_or_columns_are_skipped_and_reported(read, content, note):
    reading = read(content)
    assert reading.table == TABLE
    assert note in " ".join(reading.notes)


def test_a_clean_file_has_no_notes(read):
    assert read(CLEAN).notes == ()


def test_a_missing_header_is_asked_about_rather_than_losing_a_record(read):
    body = CLEAN.partition("\n")[2]
    with pytest.raises(InputError, match="none by giving 0"):
        read(body)
    assert read(body, header_row=0).table.rename_columns(ROWS[0]) == TABLE


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_another_encoding_is_named_not_guessed(read, encoding):
    with pytest.raises(InputError, match="encoding"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding).table == TABLE


def test_every_format_gives_the_same_table(read, tmp_path):
    pq.write_table(TABLE, tmp_path / "a.parquet")
    pyarrow.feather.write_feather(TABLE, tmp_path / "a.arrow")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "_SUCCESS").touch()
    pq.write_table(TABLE[:1], tmp_path / "parts" / "0.parquet")
    pq.write_table(TABLE[1:], tmp_path / "parts" / "1.parquet")
    workbook(tmp_path / "a.xlsx", People=[["Register"], [], *ROWS])
    for name in ("a.parquet", "a.arrow", "parts", "a.xlsx"):
        assert read_table(tmp_path / name).table == TABLE
    assert read_table(TABLE).table == read_table(TABLE.to_pandas()).table == TABLE
    assert read(gzip.compress(CLEAN.encode()), "a.csv.gz").table == TABLE
    assert read("\n".join(map(json.dumps, TABLE.to_pylist())), "a.jsonl").table == TABLE


@pytest.mark.parametrize(
    "layout",
    [
        "name,start,width\nid,1,18\nname,19,8\nborn,27,10\n",
        "Name;Start;End\nid;1;18\nname;19;26\nborn;27;36\n",
    ],
)
def test_fixed_width_text_is_cut_by_character(read, tmp_path, layout):
    (tmp_path / "layout.csv").write_text(layout)
    lines = "".join(f"{a:>18}{b:8}{c}\r\n" for a, b, c in ROWS[1:])
    assert read(lines, "people.txt", layout=tmp_path / "layout.csv").table == TABLE


def test_typed_values_become_text_without_loss():
    typed = {
        "big": ([2**63 - 1, None], ["9223372036854775807", None]),
        "year": ([1962.0, float("nan")], ["1962", None]),
        "amount": ([0.1, 12345678901.0], ["0.1", "12345678901"]),
        "single": (pa.array([0.1, 2], pa.float32()), ["0.1", "2"]),
        "exact": ([Decimal("1.10"), None], ["1.10", None]),
        "day": ([date(1850, 3, 4), None], ["1850-03-04", None]),
        "time": (
            [datetime.fromisoformat("1980-03-04"), datetime.fromisoformat("1980-03-04T10:30")],
            ["1980-03-04", "1980-03-04 10:30:00"],
        ),
        "list": ([['a"', None, "é"], None], ['["a\\"", "é"]', None]),
        "coded": (pa.array(["x ", " "]).dictionary_encode(), ["x ", None]),
    }
    reading = read_table(pa.table({name: given for name, (given, _) in typed.items()}))
    assert reading.table.to_pydict() == {name: text for name, (_, text) in typed.items()}
    assert "“big”" in reading.notes[0]


def test_numbers_can_stay_typed():
    table = pa.table({"weight": [1.5], "gamma": [1], "id": ["a"]})
    assert read_table(table, keep_numbers=True).table == table


def test_json_numbers_and_mixed_pandas_columns_keep_their_digits(read):
    lines = '{"a": 123456789012345678901}\n{"a": "007", "b": ["x"]}\n'
    assert read(lines, "a.jsonl").table.to_pydict() == {
        "a": ["123456789012345678901", "007"],
        "b": [None, '["x"]'],
    }
    frame = pd.DataFrame({"a": [1, "007", None]}, index=pd.Index([4, 5, 6], name="id"))
    assert read_table(frame).table.to_pydict() == {"id": ["4", "5", "6"], "a": ["1", "007", None]}


def test_spreadsheet_dates_and_numbers_read_as_they_are_shown(tmp_path):
    rows = [["born", "year", "code"], [date(1980, 3, 4), 1962, 1.2345678901234567e17]]
    reading = read_table(workbook(tmp_path / "a.xlsx", People=rows))
    assert reading.table.to_pylist() == [
        {"born": "1980-03-04", "year": "1962", "code": "123456789012346000"}
    ]
    assert "more than 15 digits" in reading.notes[0]


def test_a_workbooks_rounded_numbers_are_noted_once(tmp_path):
    rows = [["card"], *([4.1e16 + 1000 * n] for n in range(9))]
    (note,) = read_table(workbook(tmp_path / "a.xlsx", People=rows)).notes
    assert "rounded long numbers in “card”" in note


def test_a_sheet_is_chosen_when_several_hold_tables(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Cover=[["Extract"]], Old=ROWS[:2], New=ROWS, Blank=[])
    with pytest.raises(InputError, match=r"“Old”, “New”.*Choose one"):
        read_table(path)
    assert sheets_of(path) == ("Cover", "Old", "New", "Blank")
    assert read_table(path, ReadOptions(sheet="new")).table == TABLE
    with pytest.raises(InputError, match="is empty"):
        read_table(path, ReadOptions(sheet="Blank"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", " \n\n", "is empty"),
        ("a.csv", CLEAN + "8,Lee, Bo,1990-01-01\n", "Row 5 .* 4 cells but the header has 3"),
        ("a.csv", CLEAN + "8,Le", "Row 5 .* 2 cells"),
        ("a.csv", 'id,name\n1,"Ann\n2,Bo\n3,Cy\n', "Row 2 .* quotation mark"),
        ("a.csv", 'id,name\n1,"Ann\n2,Bo\n3,"Cy\n4,Di\n', "Row 2 .* quotation mark"),
        ("a.csv", 'id,name\n1,Ann\n2,"B', "Row 3 .* quotation mark"),
        ("a.csv", "id,full name\n1,Ann,Lee\n2,Bo,Li\n", "Row 2 .* 3 cells"),
        ("a.csv", "id,name,name\n1,a,b\n", "more than one column called “name”"),
        ("a.csv", b"PAR1\x00\x00", "zero bytes"),
        ("a.csv.gz", CLEAN, "Cannot read"),
        ("a.parquet", CLEAN, "Cannot read"),
        ("a.arrow", CLEAN, "Cannot read"),
        ("a.xlsx", CLEAN, "workbook"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "Line 2"),
    ],
)
def test_a_malformed_file_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(content, name)
    assert name in str(refusal.value)


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx"])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"no file .*{name}"):
        read_table(tmp_path / name)


@pytest.mark.parametrize("size", [MAX_CELL + 1, 1 << 20, 10 << 20], ids=str)
def test_a_cell_past_the_limit_is_refused(read, size):
    assert len(read(f"id,name\n1,{'é' * MAX_CELL}\n").table) == 1
    with pytest.raises(InputError, match=r"100,000 characters.*row 3"):
        read(f"id,name\n1,Ann\n2,{'x' * size}\n")


def test_columns_past_the_limit_are_refused(read):
    line = ",".join(f"c{n}" for n in range(MAX_COLUMNS + 1)) + "\n"
    with pytest.raises(InputError, match="1,001 columns and the limit is 1,000"):
        read(line * 2)


def test_a_long_irregular_file_is_read_whole_and_its_rows_keep_their_numbers(read):
    body = "id,name\n" + "".join(f"{n},Ann\n" for n in range(30_000))
    assert read(body + "\nThat is all\n").table["id"].to_pylist() == list(map(str, range(30_000)))
    with pytest.raises(InputError, match="Row 25002 "):
        read(body.replace("\n25000,Ann", "\n25000"))
