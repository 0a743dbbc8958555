"""Fingerprints that show whether a record changed, without showing its values.

A fingerprint is 48 bits of keyed BLAKE2b over the record's id and its values in given columns.
"""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.records.records import Records


def fingerprints(records: Records, numbers: Ints, columns: Sequence[str], salt: bytes) -> Ints:
    """One fingerprint for each record number. A column that is gone counts as empty."""
    distinct, places = np.unique(numbers, return_inverse=True)
    shown = take(records.table, distinct)
    present = set(records.columns)
    parts = [shown[name] if name in present else pa.nulls(len(distinct)) for name in columns]
    texts = [part.cast(pa.large_binary()) for part in (records.ids.take(distinct), *parts)]
    separator = pa.scalar(b"\x1e", pa.large_binary())
    joined = pc.binary_join_element_wise(*texts, separator, null_handling="replace")
    digests = b"".join(
        blake2b(text, digest_size=8, key=salt).digest() for text in joined.to_pylist()
    )
    return np.asarray(np.frombuffer(digests, "<u8")[places] >> 16, np.int64)


def take(table: pa.Table, rows: Ints) -> pa.Table:
    """Some rows of a table. Arrow's own take first joins every chunk, too slow for one key."""
    if not 0 < len(rows) <= 200:
        return table.take(rows)
    return pa.concat_tables([table.slice(row, 1) for row in rows.tolist()])
