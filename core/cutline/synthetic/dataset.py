"""Invented records together with the truth about them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.random import Generator

from cutline.arrays import Ints
from cutline.records.records import Records, Source
from cutline.synthetic.draws import digits, join

Columns = dict[str, pa.Array]


@dataclass(frozen=True, eq=False)
class Dataset:
    """One table to deduplicate, or two to link. All columns are text; the first is the id."""

    tables: dict[str, pa.Table]
    """By source name."""
    entities: Ints
    """The true entity of each record, one source after another."""

    @property
    def table(self) -> pa.Table:
        """Every record."""
        return pa.concat_tables(self.tables.values())

    @property
    def id_column(self) -> str:
        return str(self.table.column_names[0])

    def records(self) -> Records:
        sources = tuple(Source(name, table.num_rows) for name, table in self.tables.items())
        table = self.table.combine_chunks()
        return Records(sources, table.column(0).chunk(0), table.remove_column(0), self.id_column)

    def truth(self) -> pa.Table:
        """`source, id, entity`, as `cutline import truth` reads it."""
        records = self.records()
        sources = records.source_names(np.arange(len(records)))
        return pa.table({"source": sources, "id": records.ids, "entity": digits(self.entities)})

    def write(self, folder: Path, suffix: str = ".csv") -> list[Path]:
        """Write each source, and `truth.csv` beside them. Returns the sources' paths."""
        from cutline.records.write import write_table

        folder.mkdir(parents=True, exist_ok=True)
        for name, table in self.tables.items():
            write_table(table, folder / f"{name}{suffix}", overwrite=True)
        write_table(self.truth(), folder / "truth.csv", overwrite=True)
        return [folder / f"{name}{suffix}" for name in self.tables]

    def reshaped(self, change: Callable[[pa.Table], pa.Table]) -> "Dataset":
        """The same records, with other columns."""
        return replace(self, tables={name: change(table) for name, table in self.tables.items()})


def columns_of(table: pa.Table) -> Columns:
    return {name: table[name].combine_chunks() for name in table.column_names}


def take(columns: Columns, rows: Ints) -> Columns:
    return {name: values.take(rows) for name, values in columns.items()}


def shuffled(rng: Generator, name: str, columns: pa.Table, entities: Ints) -> Dataset:
    """One source, whose order and ids say nothing about its entities."""
    order = rng.permutation(len(entities))
    ids = join(name[0].upper(), digits(np.arange(1, len(order) + 1), 7))
    return Dataset({name: columns.take(order).add_column(0, "id", ids)}, entities[order])


def with_copies(
    rng: Generator,
    name: str,
    originals: Columns,
    copies: int,
    corrupt: Callable[[Columns], Columns],
) -> Dataset:
    """The originals, and corrupted copies of some of them; a few are copied more than once."""
    count = len(next(iter(originals.values())))
    copied = rng.integers(count, size=copies)
    table = pa.concat_tables([pa.table(originals), pa.table(corrupt(take(originals, copied)))])
    return shuffled(rng, name, table, np.concatenate([np.arange(count), copied]))
