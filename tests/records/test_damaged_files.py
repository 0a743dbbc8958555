"""A damaged file is read or is refused in words. It never ends in a traceback or a crash."""

import io
import random
import zipfile
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from cutline.errors import InputError
from cutline.records.fields import Field
from cutline.records.placeholders import find_placeholders
from cutline.records.read import ReadOptions, read_table
from cutline.records.steps import derive

TABLE = pa.table({"id": ["a1", "a2", "a3"], "name": ["Annabel", "Roberto", "Cordelia"]})


def damaged(data, seed):
    chance = random.Random(seed)
    at = chance.randrange(len(data))
    return data[:at] + bytes([chance.choice(b'\0\xff\x7f"<')]) + data[at + 1 :]


def workbook():
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "zip"])
        sheet.write(1, 0, "Ann")
        sheet.write(1, 1, 2134, book.add_format({"num_format": "00000"}))
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("part", sorted(workbook()))
def test_a_workbook_with_a_damaged_part_is_refused_or_keeps_its_zeros(tmp_path, part):
    parts = workbook()
    for data in (b"", parts[part][:-40], parts[part].replace(b"<sheet ", b"<other ")):
        with zipfile.ZipFile(path := tmp_path / "people.xlsx", "w") as archive:
            for name, content in (parts | {part: data}).items():
                archive.writestr(name, content)
        with suppress(InputError):
            table = read_table(path).table
            assert table.columns[-1].to_pylist() == ["02134"] or "styles" in part


@pytest.mark.parametrize("suffix", [".arrow", ".parquet"])
def test_what_is_read_from_a_damaged_typed_file_is_valid_text(tmp_path, suffix):
    path = tmp_path / f"people{suffix}"
    if suffix == ".arrow":
        with pa.ipc.new_file(path, TABLE.schema) as writer:
            writer.write(TABLE)
    else:
        pq.write_table(TABLE, path, compression="none", store_schema=False, write_statistics=False)
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"Roberto", b"Rob\xe9rto"))
    with pytest.raises(InputError, match="UTF8"):
        read_table(path)
    for seed in range(150):
        path.write_bytes(damaged(whole, seed))
        with suppress(InputError):
            read_table(path).table.validate(full=True)


@pytest.mark.parametrize(
    "filler",
    [
        *("1900-01-01", "1900/01/01", "01JAN1900", "01-Jan-1900", "Jan 1, 1900", "01011900"),
        *("1/1/1753", "12/30/1899", "31.12.9999", "9999/12/31", "1970-01-01T00:00:00", "19000101"),
    ],
)
def test_a_placeholder_date_is_found_however_it_is_spelt(filler):
    values = pa.array([filler, *(f"1980-03-{day:02}" for day in range(1, 29))])
    assert find_placeholders(values, pa.array([20] + [1] * 28)) == (filler,)
    assert find_placeholders(values, pa.array([1] * 29)) == ()


def test_a_layout_may_have_been_through_a_spreadsheet(tmp_path):
    (layout := tmp_path / "layout.csv").write_text("name,start,width\nid,1.0,2.0\nname,3.0,3.0\n")
    (path := tmp_path / "people.txt").write_text("a1Ann\n")
    table = read_table(path, ReadOptions(layout=layout)).table
    assert table.to_pylist() == [{"id": "a1", "name": "Ann"}]


def test_a_step_with_an_absurd_number_is_refused():
    with pytest.raises(InputError, match="prefix:3"):
        derive(pa.array(["Ann"]), f"prefix:{10**20}", Field(name="name"))
