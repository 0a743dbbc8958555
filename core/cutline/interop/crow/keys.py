"""Record keys that come back from CROW unharmed.

CROW retypes what looks like a number, so a key is `K` and then a source and id in hexadecimal.
"""

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.interop.readers.cells import refuse_rows
from cutline.interop.readers.references import RecordReferences
from cutline.records.reading import Reading
from cutline.records.records import Records

KEY = "cutline_key"
_JOIN, _PADDING = "\x1f", "x"


def encode(records: Records, numbers: Ints) -> pa.Array:
    """Keys of one width."""
    sources, ids = records.source_names(numbers), records.ids.take(numbers)
    names = zip(sources.to_pylist(), ids.to_pylist(), strict=True)
    keys = ["K" + _JOIN.join(name).encode().hex() for name in names]
    width = max(map(len, keys), default=0)
    return pa.array([key.ljust(width, _PADDING) for key in keys], pa.string())


def decode(reading: Reading, column: str) -> RecordReferences:
    names = [_name(key or "") for key in reading.table[column].to_pylist()]
    damaged = np.array([len(name) != 2 for name in names])
    refuse_rows(reading, column, damaged, "Leave that column as Cutline wrote it.")
    sources, ids = (pa.array(part, pa.string()) for part in zip(*names, strict=True))
    return RecordReferences(column, np.arange(len(names)), ids, sources)


def _name(key: str) -> list[str]:
    try:
        return bytes.fromhex(key.removeprefix("K").rstrip(_PADDING)).decode().split(_JOIN, 1)
    except ValueError:
        return []
