"""The first rows of a file, to show how it will be read."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from cutline.errors import InputError
from cutline.interop.crow.results import is_bare_parquet
from cutline.records.read import Input, place_of, read_table
from cutline.records.reading import Reading, ReadOptions, format_of

ROWS = 50


def preview(source: Input, options: ReadOptions) -> Reading:
    """Parquet, in which predictions run to gigabytes, is not read past its first rows."""
    path = place_of(source)
    if not isinstance(path, Path) or (format_of(path) != "parquet" and not is_bare_parquet(path)):
        reading = read_table(source, options)
        return replace(reading, table=reading.table.slice(0, ROWS))
    from pyarrow.dataset import dataset

    try:
        parts = dataset(path, format="parquet", partitioning="hive", exclude_invalid_files=True)
        return replace(read_table(parts.head(ROWS), options), name=path.name, form="Parquet")
    except (OSError, pa.ArrowException, InputError) as error:
        raise InputError(f"{path.name} holds no Parquet table. Choose another.") from error
