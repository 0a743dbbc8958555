"""Text files: delimited, or of fixed width by a layout.

Arrow reads a regular file on all cores. What it cannot read exactly, or cannot name a row for, goes
through the `csv` module.
"""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cutline.errors import InputError, Setting
from cutline.records import text
from cutline.records.grid import HEAD_ROWS, Row, filled, find_header, from_rows, title_notes
from cutline.records.headers import counted, find_column, require_column
from cutline.records.reading import (
    DEFAULTS,
    Reading,
    ReadOptions,
    check_width,
    stem_of,
    too_long,
)

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}

_HEAD_BYTES = 1 << 18
_POSITION = re.compile(r"\s*(\d{1,9})(?:[.,]0+)?\s*")


def read_delimited(path: Path, options: ReadOptions) -> Reading:
    data = _utf8(path, options.encoding)
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    delimiter = options.delimiter or max(DELIMITERS, key=lambda mark: _regularity(head, mark))
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise InputError(f"“{delimiter}” cannot be the delimiter. Give one character, such as ;.")
    form = f"Text separated by {DELIMITERS.get(delimiter, f'“{delimiter}”')}"
    quoted = b'"' in data
    if not (quoted and _has_awkward_quotes(data, delimiter)):
        with suppress(pa.ArrowInvalid, csv.Error):
            reading = _read_regular(path.name, data, head, delimiter, options, form)
            if not (quoted and _has_swallowed_rows(reading.table, delimiter)):
                return _trim_padding(reading, quoted)
    rows = _all_rows(path.name, data, delimiter)
    return _trim_padding(from_rows(path.name, rows, options, form), quoted)


def read_fixed_width(path: Path, layout: Path, options: ReadOptions) -> Reading:
    """Cut each line at the character positions that the layout gives."""
    whole = pa.array([_utf8(path, options.encoding)], pa.large_binary()).cast(pa.large_string())
    above = options.header_row or 0
    lines = pc.split_pattern(pc.ascii_rtrim(whole, "\r\n"), "\n").flatten()[above:]
    spans = _read_layout(layout)
    columns = [
        text.flat(pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(lines, start, end)))
        for _, start, end in spans
    ]
    columns = list(map(text.empty_to_missing, columns))
    table = pa.Table.from_arrays(columns, names=[name for name, _, _ in spans])
    last = max(end for _, _, end in spans)
    longer = pc.any(pc.greater(pc.utf8_length(pc.utf8_rtrim_whitespace(lines)), last)).as_py()
    notes = (f"Left out the text after position {last}, where the layout ends.",) if longer else ()
    return Reading(path.name, table, notes, f"Fixed-width text by {layout.name}", above + 1)


def _read_layout(layout: Path) -> list[tuple[str, int, int]]:
    table = read_delimited(layout, DEFAULTS).table
    names, where = table.column_names, f"the layout {layout.name}"
    end = find_column(names, "end")
    wanted = [require_column(names, column, where) for column in ("name", "start", end or "width")]
    spans = []
    for name, start, size in zip(*table.select(wanted).to_pydict().values(), strict=True):
        if not (name or start or size):
            continue
        numbers = [int(n[1]) if (n := _POSITION.fullmatch(c or "")) else 0 for c in (start, size)]
        first, stop = numbers[0] - 1, numbers[1] + (0 if end else numbers[0] - 1)
        if not name or not 0 <= first < stop:
            raise InputError(
                f"The row for “{name or ''}” in {where} is not a name with a start and a width. "
                "Give whole numbers, counting the first character as 1."
            )
        spans.append((name, first, stop))
    if not spans:
        raise InputError(f"There are no rows in {where}. List each name, start and width.")
    return spans


def _utf8(path: Path, encoding: str) -> bytes:
    """The file's text as UTF-8, without a byte-order mark."""
    with pa.input_stream(path) as stream:
        data: bytes = stream.read()
    try:
        if codecs.lookup(encoding).name != "utf-8" or not data.isascii():
            data = data.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(
            f"“{encoding}” is not an encoding. Give one such as utf-8, cp1252 or utf-16."
        ) from None
    except UnicodeError as error:
        at = error.start if isinstance(error, UnicodeDecodeError) else 0
        line = data.count(b"\n", 0, at) + 1
        raise InputError(
            f"Line {line} of {path.name} is not {encoding} text. Name the file's encoding, "
            "which is often Windows-1252 or UTF-16.",
            _encoding(path, "cp1252"),
        ) from None
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(0)) + 1
        raise InputError(
            f"Line {line} of {path.name} is not {encoding} text: it holds zero bytes. Check the "
            "file's format, or name its encoding, which may be UTF-16.",
            _encoding(path, "utf-16"),
        )
    return data


def _encoding(path: Path, name: str) -> Setting:
    """For this file alone, so that it cannot garble another."""
    return Setting("encoding", f"{stem_of(path)}:{name}")


def read_lines(path: Path, encoding: str) -> list[bytes]:
    return _utf8(path, encoding).splitlines()


def _head_rows(head: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        lines = io.StringIO(head, newline="")
        rows.extend(
            islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), HEAD_ROWS)
        )
    return rows


def _regularity(head: str, delimiter: str) -> tuple[int, int]:
    """How many rows the delimiter cuts into the same number of cells, and that number."""
    lengths = Counter(len(row) for row in _head_rows(head, delimiter) if len(row) > 1)
    return max(((rows, length) for length, rows in lengths.items()), default=(0, 0))


def _read_regular(
    name: str, data: bytes, head: str, delimiter: str, options: ReadOptions, form: str
) -> Reading:
    lines = io.StringIO(head, newline="")
    rows: list[Row] = []
    ends = [0]
    for row in islice(
        csv.reader(lines, delimiter=delimiter), HEAD_ROWS + (options.header_row or 0)
    ):
        rows.append(row)
        ends.append(lines.tell())
    above = find_header(name, rows, options)
    header = rows[above - 1] if above else [""] * len(next(filter(filled, rows)))
    check_width(name, len(header))
    keys = [str(number) for number in range(len(header))]
    table = pyarrow.csv.read_csv(
        pa.py_buffer(data)[len(head[: ends[above]].encode()) :],
        pyarrow.csv.ReadOptions(column_names=keys, block_size=1 << 22),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=b'"' in data, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(keys, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return Reading(name, table.rename_columns(header), title_notes(rows, above), form, above + 1)


def _has_awkward_quotes(data: bytes, delimiter: str) -> bool:
    """Arrow misses a quotation mark that follows a space, and one left open on the last line."""
    last_line = data[-_HEAD_BYTES:].rstrip().rpartition(b"\n")[2]
    spaced = re.escape(delimiter).encode() + rb' +"[^"]'
    return last_line.count(b'"') % 2 == 1 or re.search(spaced, data) is not None


def _has_swallowed_rows(table: pa.Table, delimiter: str) -> bool:
    """Whether a cell looks like rows run together, which a stray quotation mark causes."""
    rows = rf"[\r\n](?:[^\n]*\x{ord(delimiter):02x}){{{min(table.num_columns - 1, 3)}}}"
    return any(
        text.matches(chunk, rows).any()
        for column in table.columns
        for chunk in column.chunks
        if b"\n" in text.raw_bytes(chunk)
    )


def _all_rows(name: str, data: bytes, delimiter: str) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    number = 1
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            yield row
            number += 1
    except csv.Error as error:
        if "limit" in str(error):
            raise too_long(name, f"row {number}") from None
        raise InputError(
            f"Row {number} of {name} opens a quotation mark that does not close at the end "
            "of a cell. Close it, and double any quotation mark inside a value."
        ) from None


def _trim_padding(reading: Reading, quoted: bool) -> Reading:
    """Remove spaces that belong to the file's layout and not to its values.

    They do when the header has them too, or when most of a column has them and nothing is quoted.
    """
    table, trimmed = reading.table, []
    header_padded = any(name != name.strip() for name in table.column_names)
    for number, name in enumerate(table.column_names):
        padded = text.matches(text.flat(table[number][:HEAD_ROWS].drop_null()), r"^\s+\S|\S\s+$")
        if padded.any() and (header_padded or (padded.mean() > 0.5 and not quoted)):
            table = table.set_column(number, name, pc.utf8_trim_whitespace(table[number]))
            trimmed.append(name)
    if not trimmed:
        return reading
    note = f"Removed the spaces around the values in {counted(len(trimmed), 'column')}."
    return replace(reading, table=table, notes=(*reading.notes, note))
