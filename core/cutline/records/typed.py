"""Formats whose values have types (Parquet, Arrow, JSON Lines), and those values as text."""

import json
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.errors import InputError
from cutline.records import text
from cutline.records.delimited import read_lines
from cutline.records.reading import Reading, ReadOptions, check_width

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(path: Path) -> Reading:
    """One file, or the parts in a folder in the order of their names."""
    import pyarrow.parquet as pq

    parts = _parts(path) if path.is_dir() else [path]
    tables = []
    for part in parts:
        # Spark's timestamps would overflow as nanoseconds past the year 2262.
        with pq.ParquetFile(part, coerce_int96_timestamp_unit="us") as file:
            check_width(path.name, len(file.schema_arrow))
            table = _checked(file.read())
        # A partitioned folder keeps a column's value in a name such as `year=2024`.
        for folder in part.relative_to(path).parts[:-1]:
            column, named, value = folder.partition("=")
            column = unquote(column)
            if named and column not in table.column_names:
                cell = pa.scalar(None if value == _NO_PARTITION else unquote(value), pa.string())
                table = table.append_column(column, pa.repeat(cell, len(table)))
        tables.append(table)
    if len({frozenset(table.column_names) for table in tables}) > 1:
        raise InputError(f"The parts in {path.name} have different columns. Keep one table there.")
    form = f"Parquet in {len(parts):,} parts" if len(parts) > 1 else "Parquet"
    whole = pa.concat_tables(tables, promote_options="permissive") if tables[1:] else tables[0]
    return Reading(path.name, whole, form=form)


def _parts(folder: Path) -> list[Path]:
    """Sorted as text, since Windows sorts paths without regard to letter case."""
    parts = [
        part
        for part in sorted(folder.rglob("*.parquet"), key=lambda part: part.parts)
        if part.is_file() and not any(n[0] in "._" for n in part.relative_to(folder).parts)
    ]
    if not parts:
        raise InputError(f"The folder {folder} holds no .parquet files. Choose a file instead.")
    return parts


def read_arrow(path: Path) -> Reading:
    data = path.read_bytes()
    reader = pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream
    return Reading(path.name, _checked(reader(data).read_all()), form="Arrow")


def _checked(table: pa.Table) -> pa.Table:
    """Arrow trusts a file's offsets and its UTF-8, and a damaged one would end the process."""
    table.validate(full=True)
    return table


def read_json_lines(path: Path, options: ReadOptions) -> Reading:
    """One object a line. Numbers keep the digits that they were written with."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    rows = []
    for number, line in enumerate(read_lines(path, options.encoding), 1):
        try:
            row = decoder.decode(line.decode()) if line.strip() else {}
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(
                f"Line {number} of {path.name} is not a JSON object. Put one whole record, "
                "in braces, on each line."
            )
        rows.append(row)
    names = list(dict.fromkeys(name for row in rows for name in row))
    check_width(path.name, len(names))
    columns = [pa.array([_json_text(row.get(n)) for row in rows], pa.string()) for n in names]
    return Reading(path.name, pa.Table.from_arrays(columns, names=names), form="JSON Lines")


def _json_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def is_numeric(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    )


def finite(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """With infinities and NaN missing, for the formats that have neither."""
    is_float = pa.types.is_floating(column.type)
    return pc.if_else(pc.is_finite(column), column, None) if is_float else column


def as_text(values: pa.Array) -> pa.Array:
    """Text that loses nothing: whole numbers exact, dates as YYYY-MM-DD, lists as JSON."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return as_text(values.dictionary).take(values.indices)
    if pa.types.is_floating(kind):
        return text.number_text(values.to_numpy(zero_copy_only=False).astype(_wide_enough(kind)))
    if pa.types.is_timestamp(kind) and kind.tz == "UTC":
        # Arrow would look the zone up, and on Windows that needs a library that may be absent.
        stamps = values.cast(pa.timestamp(kind.unit)).cast(pa.string())
        return pc.binary_join_element_wise(stamps, "Z", "")
    if pa.types.is_timestamp(kind):
        stamps = values.cast(pa.string())
        return pc.replace_substring_regex(stamps, r"( 00:00:00(\.0+)?|\.0+)$", "")
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return _list_text(values)
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        coarser = _in_microseconds(kind)
        plain = (values if coarser == kind else values.cast(coarser, safe=False)).to_pylist()
        spell = _json_text if pa.types.is_nested(kind) else str
        return pa.array([None if value is None else spell(value) for value in plain], pa.string())
    return values.cast(pa.string())


def _in_microseconds(kind: pa.DataType) -> pa.DataType:
    """With no finer time inside it than Python's own types can hold."""
    if pa.types.is_struct(kind):
        return pa.struct([each.with_type(_in_microseconds(each.type)) for each in kind])
    if pa.types.is_map(kind):
        return pa.map_(_in_microseconds(kind.key_type), _in_microseconds(kind.item_type))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_in_microseconds(kind.value_type))
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")


def _wide_enough(kind: pa.DataType) -> type[np.float32 | np.float64]:
    # Widening 0.1 from single precision would spell it 0.10000000149011612.
    return np.float64 if kind == pa.float64() else np.float32


def _list_text(lists: pa.Array) -> pa.Array:
    items = as_text(lists.flatten())
    sizes = np.asarray(pc.fill_null(pc.list_value_length(lists), 0))
    owners = np.repeat(np.arange(len(lists)), sizes)[text.flags(items.is_valid())]
    quoted = text.regroup(text.json_quoted(items.drop_null()), owners, len(lists))
    spelled = pc.binary_join_element_wise("[", pc.binary_join(quoted, ", "), "]", "")
    return text.without(spelled, text.flags(lists.is_null()))
