"""SAS, Stata and SPSS files, read and written by pyreadstat."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from cutline.errors import InputError, Setting
from cutline.records import text
from cutline.records.cell_types import TIME, holds
from cutline.records.headers import listed
from cutline.records.reading import DEFAULTS, Reading, ReadOptions, check_width
from cutline.records.typed import as_text, finite, is_numeric

_READERS: dict[str, tuple[str, Callable[..., Any]]] = {
    ".sas7bdat": ("SAS", pyreadstat.read_sas7bdat),
    ".xpt": ("SAS transport", pyreadstat.read_xport),
    ".dta": ("Stata", pyreadstat.read_dta),
    ".sav": ("SPSS", pyreadstat.read_sav),
    ".zsav": ("SPSS", pyreadstat.read_sav),
}
_FAILURES = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError)
# pyreadstat knows only the commonest display formats of dates.
_TIMES = re.compile(r"%-?t[cC].*|(DATETIME|DATEAMPM|[EB]8601D[TZ]|NLDATM)\d*\.?\d*")
_DATES = re.compile(
    r"%-?t?d.*|((DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|DATE|[EB]8601DA|(WORD|WEEK)DAT[EX]|NLDATE)\d*\.?"
)
_PADDED = re.compile(r"(?:%0|[NZ])(\d\d?)(?:\.0?f?)?")
_NO_ANSWER = re.compile(
    r"missing|unknown|refus(ed|al)|no answer|n/a|do ?n[o']?t know|not (known|stated|applicable)",
    re.I,
)
_RESERVED = re.compile(
    r"all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with|if|in|byte|int|long|float|double|using|str\w*\d|strl",
    re.I,
)
NAME_BYTES = 32
_CALENDARS = {
    (".dta", pa.date32()): ("1960-01-01", "D", "%tdCCYY-NN-DD"),
    (".dta", TIME): ("1960-01-01", "ms", "%tc"),
    (".sav", pa.date32()): ("1582-10-14", "s", "SDATE10"),
    (".sav", TIME): ("1582-10-14", "s", "DATETIME20"),
}
"""A date is a number: the day that it counts from, its unit, and the format that shows it."""


def read_statistical(path: Path, options: ReadOptions) -> Reading:
    """Codes stay codes. The file's own missing codes are missing, and dates become dates."""
    form, reader = _READERS[path.suffix.lower()]
    stated = {} if options.encoding == DEFAULTS.encoding else {"encoding": options.encoding}
    try:
        _, meta = reader(path, metadataonly=True, output_format="dict", **stated)
        check_width(path.name, len(meta.column_names))
        formats = {name: shown or "" for name, shown in meta.original_variable_types.items()}
        data, meta = reader(
            path,
            output_format="dict",
            extra_date_formats=list(filter(_DATES.fullmatch, formats.values())),
            extra_datetime_formats=list(filter(_TIMES.fullmatch, formats.values())),
            **stated,
        )
    except _FAILURES as error:
        raise InputError(
            f"{path.name} cannot be read as a {form} file ({error}). Check that it is whole, or "
            "choose the encoding in which it was saved.",
            Setting("encoding", "cp1252"),
        ) from error
    columns, notes, labelled = {}, [], {}
    for name in meta.column_names:
        values = pa.array(data.pop(name), from_pandas=True)
        labels = meta.variable_value_labels.get(name, {})
        codes = [code for code, label in labels.items() if _NO_ANSWER.fullmatch(label.strip())]
        unanswered = [code for code in codes if isinstance(code, str) != is_numeric(values.type)]
        if unanswered and not pa.types.is_temporal(values.type) and values.null_count < len(values):
            found = pc.is_in(values, pa.array(unanswered).cast(values.type))
            values = pc.if_else(found, None, values)
            notes.append(f"In “{name}”, read {listed(labels[c] for c in unanswered)} as missing.")
        if is_numeric(values.type):
            width = int(padded[1]) if (padded := _PADDED.fullmatch(formats.get(name, ""))) else 0
            named = {
                c: s.strip() for c, s in labels.items() if s.strip() and not isinstance(c, str)
            }
            if named:
                spelt = as_text(pa.array(list(named), pa.float64())).to_pylist()
                labelled[name] = {
                    c.zfill(width): s for c, s in zip(spelt, named.values(), strict=True)
                }
            values = pc.utf8_lpad(as_text(values), width, "0") if width else values
        # These programs have no missing text but the empty one.
        columns[name] = text.empty_to_missing(values) if values.type == pa.string() else values
    return Reading(path.name, pa.table(columns), tuple(notes), form, labels=labelled)


def write_statistical(table: pa.Table, path: Path, suffix: str) -> None:
    """A column whose name the program would refuse gets a plain one, and its own as a label."""
    names = _variable_names(table.column_names)
    stored = [_storable(column, suffix) for column in table.columns]
    frame = pa.table([values for values, _ in stored], names=names).to_pandas()
    formats = {name: shown for name, (_, shown) in zip(names, stored, strict=True) if shown}
    labels = [name[:80] for name in table.column_names]
    write = pyreadstat.write_dta if suffix == ".dta" else pyreadstat.write_sav
    try:
        write(frame, path, column_labels=labels, variable_format=formats)
    except _FAILURES as error:
        raise InputError(
            f"The table cannot be written as {suffix} ({error}). Write it as .csv or .parquet."
        ) from error


def _storable(column: pa.ChunkedArray, suffix: str) -> tuple[pa.Array, str]:
    """The column as text or doubles, and its display format unless that is the usual one."""
    values = column.combine_chunks()
    if not holds(suffix, column):
        return pc.fill_null(as_text(values), ""), ""
    if calendar := _CALENDARS.get((suffix, column.type)):
        origin, unit, shown = calendar
        since = values.to_numpy(zero_copy_only=False) - np.datetime64(origin)
        return pa.array(since / np.array(1, f"timedelta64[{unit}]")), shown
    numbers = finite(values.cast(pa.float64()))
    # SPSS would show two decimals.
    whole = suffix == ".sav" and numbers.equals(pc.floor(numbers))
    return numbers, "F16.0" if whole else ""


def _variable_names(columns: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for column in columns:
        stem = re.sub(r"[^A-Za-z0-9_]+", "_", column).strip("_")
        if not stem[:1].isalpha() or _RESERVED.fullmatch(stem):
            stem = f"v_{stem}".rstrip("_")
        name, number = stem[:NAME_BYTES].rstrip("_"), 1
        while name.lower() in names:
            number += 1
            name = f"{stem[: NAME_BYTES - 5]}_{number}"
        names[name.lower()] = name
    return list(names.values())
