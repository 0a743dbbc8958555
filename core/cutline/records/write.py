"""The one writer of tables. Text stays text, and a file appears whole or not at all."""

import csv
import io
import json
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.records import formulas, text
from cutline.records.typed import as_text, finite, is_numeric
from cutline.store.atomic import atomic, refuse_existing, scratch_folder
from cutline.threads import cores, in_order

FORMATS = (".csv", ".parquet", ".xlsx", ".jsonl", ".dta", ".sav")
XLSX_ROWS = 1_048_575
"""A sheet's rows, less the header."""
XLSX_CELL = 32_767

_BATCH = 1 << 16


def write_table(
    table: pa.Table, path: Path, overwrite: bool = False, progress: Progress = silent
) -> None:
    """Write in the format that the extension names, readable by the owner alone."""
    check_destination(path, overwrite, len(table))
    with atomic(path, mode=0o600) as scratch:
        _WRITERS[path.suffix.lower()](table, scratch, partial(progress, f"Writing {path.name}"))


def check_destination(path: Path, overwrite: bool = False, rows: int = 0) -> None:
    """Raise what `write_table` would about the path, before any work goes into the table."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"A table cannot be written as {path.name}. Use {', '.join(FORMATS)}.")
    if path.suffix.lower() == ".xlsx" and rows > XLSX_ROWS:
        raise InputError(
            f"The table has {rows:,} rows and a sheet holds {XLSX_ROWS:,}. "
            "Write it as .csv or .parquet."
        )
    refuse_existing(path, overwrite)


def _write_parquet(table: pa.Table, path: Path, report: Callable[[float], None]) -> None:
    import pyarrow.parquet as pq

    step = 16 * _BATCH
    with pq.ParquetWriter(path, table.schema) as writer:
        for start in range(0, len(table), step):
            report(start / len(table))
            writer.write_table(table.slice(start, step))


def _write_csv(table: pa.Table, path: Path, report: Callable[[float], None]) -> None:
    header = io.StringIO()
    names = formulas.escape(pa.array(table.column_names, pa.string())).to_pylist()
    csv.writer(header, lineterminator="\n").writerow(names)
    with path.open("wb") as file:
        file.write(header.getvalue().encode())
        file.writelines(_in_parallel(table, _csv_lines, report))


def _csv_lines(batch: pa.RecordBatch) -> bytes:
    columns = [c if is_numeric(c.type) else formulas.escape(as_text(c)) for c in batch.columns]
    quoted = any(_needs_quotes(column) for column in columns if column.type == pa.string())
    style = pyarrow.csv.WriteOptions(
        include_header=False, quoting_style="needed" if quoted else "none"
    )
    lines = io.BytesIO()
    pyarrow.csv.write_csv(pa.record_batch(columns, batch.schema.names), lines, style)
    return lines.getvalue()


def _needs_quotes(values: pa.Array) -> bool:
    data = text.raw_bytes(values)
    # A spreadsheet in another locale would split an unquoted cell at a semicolon or a tab.
    if any(mark in data for mark in b'",;|\t\r\n'):
        return True
    return b" " in data and not pc.ascii_trim(values, " ").equals(values)


def _write_json_lines(table: pa.Table, path: Path, report: Callable[[float], None]) -> None:
    with path.open("wb") as file:
        file.writelines(_in_parallel(table, _json_lines, report))


def _json_lines(batch: pa.RecordBatch) -> bytes:
    pieces: list[str | pa.Array] = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        value = as_text(finite(column))
        value = value if is_numeric(column.type) else text.json_quoted(value)
        key = json.dumps(name, ensure_ascii=False)
        pieces += [f"{', ' if pieces else '{'}{key}: ", pc.fill_null(value, "null")]
    return text.raw_bytes(pc.binary_join_element_wise(*pieces, "}\n", ""))


def _in_parallel(
    table: pa.Table, lines: Callable[[pa.RecordBatch], bytes], report: Callable[[float], None]
) -> Iterator[bytes]:
    """Each batch's lines in order, with only a few batches in memory at a time."""
    batches = table.to_batches(_BATCH)
    for done, part in enumerate(in_order(lines, batches, ahead=2 * cores(None))):
        report(done / len(batches))
        yield part


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    """Its working files hold the values, so they lie beside it and not in the system's folder."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with scratch_folder(path) as working:
        try:
            with Workbook(path, {"constant_memory": True, "tmpdir": working}) as book:
                yield book
        except FileCreateError as error:
            # Its frames hold the file open, and Windows would not let the remains be removed.
            traceback.clear_frames(error.args[0].__traceback__)
            raise error.args[0] from None


def _write_xlsx(table: pa.Table, path: Path, report: Callable[[float], None]) -> None:
    with _workbook(path) as book:
        book.use_zip64()
        sheet = book.add_worksheet()
        # The text format keeps an id's zeros even after somebody edits the cell.
        plain, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for number, name in enumerate(table.column_names):
            style = None if is_numeric(table.schema.field(number).type) else plain
            sheet.set_column(number, number, max(14, len(name) + 2), style)
            sheet.write_string(0, number, name, bold)
        row = 0
        for batch in table.to_batches(4096):
            report(row / max(len(table), 1))
            for cells in zip(*map(_xlsx_cells, batch.schema.names, batch.columns), strict=True):
                row += 1
                for number, cell in enumerate(cells):
                    if isinstance(cell, str) and cell.startswith("<r>") and cell.endswith("</r>"):
                        # XlsxWriter would copy such text into the sheet as markup.
                        sheet.write_rich_string(row, number, cell[:1], cell[1:2], cell[2:], plain)
                    elif isinstance(cell, str):
                        sheet.write_string(row, number, cell, plain)
                    elif cell is not None:
                        sheet.write(row, number, cell)


def _xlsx_cells(name: str, column: pa.Array) -> list[str | float | None]:
    if pa.types.is_floating(column.type):
        column = finite(column)
    elif not is_numeric(column.type) or _would_round(column):
        column = as_text(column)
        if (pc.max(pc.utf8_length(column)).as_py() or 0) > XLSX_CELL:
            raise InputError(
                f"The column “{name}” has text longer than the {XLSX_CELL:,} characters that a "
                "cell holds. Write the table as .csv or .parquet."
            )
    return list(column.to_pylist())


def _would_round(column: pa.Array) -> bool:
    return any(abs(end or 0) >= 10**15 for end in pc.min_max(column).as_py().values())


def _write_statistical(
    suffix: str, table: pa.Table, path: Path, report: Callable[[float], None]
) -> None:
    from cutline.records.statistical import write_statistical

    report(0.0)
    write_statistical(table, path, suffix)


_WRITERS: dict[str, Callable[[pa.Table, Path, Callable[[float], None]], None]] = {
    **{suffix: partial(_write_statistical, suffix) for suffix in (".dta", ".sav")},
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
}
