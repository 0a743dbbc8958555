"""Stata's and SPSS's labelled codes. Each file may number the same labels in its own way."""

from collections.abc import Collection, Mapping, Sequence

import pyarrow as pa

from cutline.records.headers import listed
from cutline.records.reading import Reading
from cutline.records.text import respelt

Labels = Mapping[str, str]
"""The label of each code."""


def by_labels(
    files: Sequence[Reading],
    names: Sequence[Sequence[str]],
    tables: Sequence[pa.Table],
    stored: pa.Table | None,
) -> tuple[list[pa.Table], list[str], set[str]]:
    """The tables, with labels for codes wherever codes would not agree with the other tables.

    `names` are the tables' names for each file's columns. `stored` are the records they will meet.
    With the tables come notes, and the names of the columns that now hold labels.
    """
    labelled = [
        {
            new: file.labels[old]
            for old, new in renamed
            if old in file.labels and new in table.schema.names
        }
        for file, own, table in zip(files, names, tables, strict=True)
        for renamed in [zip(file.table.column_names, own, strict=True)]
    ]
    others = [*zip(tables, labelled, strict=True), *([] if stored is None else [(stored, {})])]
    spelt = {
        name
        for own in labelled
        for name, labels in own.items()
        for table, theirs in others
        if name in table.column_names
        and (_renumbered(labels, theirs[name]) if name in theirs else _spelt(labels, table[name]))
    }
    tables, notes = list(tables), []
    for number, (file, own) in enumerate(zip(files, labelled, strict=True)):
        tables[number] = with_labels(tables[number], own, spelt)
        if coded := [name for name in own if name not in spelt]:
            notes.append(f"{file.name}: Read the codes in {listed(coded)}, not their labels.")
        if worded := [name for name in own if name in spelt]:
            notes.append(
                f"{file.name}: Read the labels in {listed(worded)}, since the other records do "
                "not use its codes."
            )
    return tables, notes, spelt


def with_labels(table: pa.Table, labels: Mapping[str, Labels], names: Collection[str]) -> pa.Table:
    """The table with labels for codes, in those of the named columns that have any."""
    for place, name in enumerate(table.column_names):
        if name in names and name in labels:
            table = table.set_column(place, name, respelt(table[name], labels[name]))
    return table


def _renumbered(ours: Labels, theirs: Labels) -> bool:
    """Whether a label that both files know has two codes."""
    our_codes, their_codes = (_codes(labels) for labels in (ours, theirs))
    return any(our_codes[label] != their_codes[label] for label in our_codes.keys() & their_codes)


def _codes(labels: Labels) -> dict[str, str]:
    return {label.casefold(): code for code, label in labels.items()}


def _spelt(labels: Labels, column: pa.ChunkedArray) -> bool:
    """Whether a column holds more of these labels than of their codes."""
    values = {value.casefold() for value in column[:100_000].drop_null().unique().to_pylist()}
    return len(values & _codes(labels).keys()) > len(values & labels.keys())
