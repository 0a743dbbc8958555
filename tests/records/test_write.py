import csv
import sys
import zipfile

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.errors import Cancelled, InputError
from cutline.records.read import read_table
from cutline.records.write import FORMATS, XLSX_ROWS, write_table

AWKWARD = ["00123", "123456789012345678", "=1+1", "'=1+1", "+44 20", "@SUM(A1)", "-2+3", "-5"]
AWKWARD += [
    " =1",
    "\t=1",
    "<b>x</b>",
    "<r>x</r>",
    'a,"b"\nc',
    "a;=1",
    "'tis",
    "José 王",
    "1e5",
    "NA",
]


def numbered(values):
    return pa.table({"id": [f"r{n}" for n in range(len(values))], "=value": values})


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_imports_again_unchanged(tmp_path, suffix):
    table = numbered([*AWKWARD, None])
    write_table(table, tmp_path / f"a{suffix}")
    # Stata and SPSS take no such name as "=value".
    names = ["id", "value"] if suffix in (".dta", ".sav") else table.column_names
    assert read_table(tmp_path / f"a{suffix}").table == table.rename_columns(names)


@settings(max_examples=60)
@given(
    st.lists(st.text("a'=-+@ \t\n\r,;|\"\\é1", min_size=1).filter(str.strip), min_size=1),
    st.sampled_from([".csv", ".jsonl"]),
)
def test_any_text_survives_the_round_trip(tmp_path, values, suffix):
    write_table(numbered(values), tmp_path / f"a{suffix}", overwrite=True)
    assert read_table(tmp_path / f"a{suffix}").table == numbered(values)


@pytest.mark.parametrize("suffix", FORMATS)
def test_numbers_and_coded_columns_keep_their_values(tmp_path, suffix):
    source = pa.array(["=a", None]).dictionary_encode()
    table = pa.table({"source": source, "weight": [-1.25, None], "big": [2**62 + 1, 1]})
    write_table(table, tmp_path / f"a{suffix}")
    assert read_table(tmp_path / f"a{suffix}").table == read_table(table).table


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx"])
def test_a_table_with_no_rows_keeps_its_header(tmp_path, suffix):
    write_table(numbered(["a"])[:0], tmp_path / f"a{suffix}")
    assert read_table(tmp_path / f"a{suffix}").table == numbered(["a"])[:0]


def test_no_csv_cell_starts_a_formula(tmp_path):
    write_table(numbered(AWKWARD), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert [cell for cell in cells if cell.lstrip()[0] in "=+-@"] == ["-5"]


def test_a_workbook_holds_text_and_no_formula(tmp_path):
    write_table(numbered(AWKWARD), tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in sheet
    assert "<v>" not in sheet


def test_what_a_sheet_cannot_hold_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="1,048,576 rows"):
        write_table(pa.table({"a": pa.nulls(XLSX_ROWS + 1)}), tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="32,767 characters"):
        write_table(numbered(["x" * 40_000]), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", FORMATS)
def test_nothing_is_overwritten_unasked_or_left_half_written(tmp_path, suffix):
    def cancel(step, share):
        raise Cancelled

    path = tmp_path / f"a{suffix}"
    path.write_text("earlier")
    with pytest.raises(InputError, match="already exists"):
        write_table(numbered(["a"]), path)
    with pytest.raises(Cancelled):
        write_table(numbered(["a"]), path, overwrite=True, progress=cancel)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
@pytest.mark.parametrize("suffix", FORMATS)
def test_only_the_owner_can_read_an_export(tmp_path, suffix):
    write_table(numbered(["a"]), tmp_path / f"a{suffix}")
    assert (tmp_path / f"a{suffix}").stat().st_mode & 0o777 == 0o600
