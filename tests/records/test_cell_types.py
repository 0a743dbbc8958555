from datetime import date

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from cutline.records.cell_types import FIRST_DAYS, with_types
from cutline.records.read import read_table
from cutline.records.write import write_table

DAYS = [date(1980, 3, 4), *(date(1931, 12, day) for day in range(20, 25))]
TYPED = {
    "iso": (["1980-03-04", "9999-12-31"], [date(1980, 3, 4), date(9999, 12, 31)]),
    "midnight": (["1980-03-04 00:00:00"], DAYS[:1]),
    "seen": (["2024-01-02T10:11:12"], [pd.Timestamp(2024, 1, 2, 10, 11, 12)]),
    "day_first": ([f"{day:%d/%m/%Y}" for day in DAYS], DAYS),
    "month_first": ([f"{day:%m/%d/%Y}" for day in DAYS], DAYS),
    "named": (["4 Mar 1980", "December 20, 1931"], DAYS[:2]),
    "dob": (["19800304"], DAYS[:1]),
    "member": (["19800304"], [19800304]),
    "age": (["0", "40", "-1", "62.0"], [0, 40, -1, 62]),
    "price": (["12.50", "100.00", "0.05"], [12.5, 100, 0.05]),
    "longitude": (["51.500000", "-0.127758"], [51.5, -0.127758]),
    "latitude": (["51.507351", "-0.1", "100"], [51.507351, -0.1, 100]),
}
ISO = [f"{day}" for day in DAYS]
ODD_DATES = [
    *([*ISO, odd] for odd in ("1980", "1980-03", "1980-02-30", "1980-00-00", "unknown", "29284")),
    [*ISO, "0001-01-01"],
    [*ISO, "4 Mar 80"],
    [*ISO, "04/03/1980"],
    ["04/03/1980", "13/01/1980"],
    ["13/01/1980", "01/13/1980"],
    ["13/01/1980 10:30"],
    ["19800304", "19800230"],
    ["29284", "29285"],
    ["2024-01-02T10:11:12+01:00"],
    ["2024-01-02 10:11:12.5"],
]
CODES = ["007", "1234567890", "+44", "1E5", "0x1F", "nan", "inf", "1,234", " 1", "250.10", "-0"]


def exported(columns, path):
    table, notes = with_types(pa.table(columns), path.suffix, but=("id",))
    write_table(table, path)
    return notes


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        (".dta", lambda path: pyreadstat.read_dta(path)[0]),
        (".dta", pd.read_stata),
        (".sav", lambda path: pyreadstat.read_sav(path)[0]),
    ],
)
def test_dates_and_numbers_arrive_as_such(tmp_path, suffix, read):
    columns = {name: [None] * (7 - len(given)) + given for name, (given, _) in TYPED.items()}
    path = tmp_path / f"a{suffix}"
    assert not exported(columns | {"town": ["Ely"] * 7}, path)
    frame = read(path)
    for name, (_, meant) in TYPED.items():
        plain = pd.Timestamp if isinstance(meant[0], date) else float
        found = frame[name].dropna().tolist()
        assert not any(isinstance(cell, str) for cell in found), name
        assert list(map(plain, found)) == list(map(plain, meant)), name


@pytest.mark.parametrize("suffix", FIRST_DAYS)
def test_cutline_reads_its_own_dates_and_numbers_back(tmp_path, suffix):
    columns = {"id": ["1", "2"], "born": ["1931-12-20", None], "age": ["40", "0.5"]}
    columns["seen"] = ["2024-01-02 10:11:12", "1950-01-02 23:59:59"]
    exported(columns, path := tmp_path / f"a{suffix}")
    assert read_table(path).table.to_pydict() == columns


@pytest.mark.parametrize("suffix", FIRST_DAYS)
@pytest.mark.parametrize("values", ODD_DATES)
def test_one_odd_date_keeps_its_column_as_text_and_is_reported(suffix, values):
    table, (note,) = with_types(pa.table({"born": values}), suffix, but=())
    assert table["born"].to_pylist() == values
    assert "“born” stay text" in note


@pytest.mark.parametrize("code", CODES)
def test_a_code_that_a_number_would_change_stays_text(code):
    table = pa.table({"code": ["250.1", code]})
    assert with_types(table, ".dta", but=()) == (table, [])


@pytest.mark.parametrize("codes", [["47.10", "47.11"], ["250", "250.0"], ["12", "1.10"]])
def test_a_code_keeps_its_last_zero(codes):
    table = pa.table({"trade": codes})
    assert with_types(table, ".dta", but=()) == (table, [])


def test_a_date_before_the_calendar_of_a_format_is_text_there(tmp_path):
    columns = {"born": ["1550-06-01", "1900-01-01"]}
    assert exported(columns, tmp_path / "a.sav")
    assert list(pyreadstat.read_sav(tmp_path / "a.sav")[0]["born"]) == columns["born"]
    assert not exported(columns, tmp_path / "a.dta")
    assert pyreadstat.read_dta(tmp_path / "a.dta")[0]["born"][0] == date(1550, 6, 1)


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx"])
def test_other_formats_keep_text_as_text(suffix):
    table = pa.table({"born": ISO})
    assert with_types(table, suffix, but=()) == (table, [])
