"""Where verdicts fall in a run that was stored in format 1.

Its approvals and releases rest on this rule, so it must never change: a record is found by source
and id, and is as the reviewer saw it if it has the same fingerprint.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.records.records import Records
from cutline.review.events import ReviewOpened
from cutline.review.fingerprints import fingerprints
from cutline.runs.run import Run


def applies(run: Run) -> bool:
    return run.scored.engine == 1


def follow(
    records: Records, opened: ReviewOpened, salt: bytes, rows: pa.Table
) -> tuple[Ints, Bools]:
    """The number of each left record and then each right, or -1, and whether it is unchanged."""
    sources, ids, prints = (
        pa.concat_arrays([rows[f"{name}_{side}"].combine_chunks() for side in "lr"])
        for name in ("source", "id", "print")
    )

    def as_seen(numbers: Ints) -> Bools:
        now = fingerprints(records, np.maximum(numbers, 0), opened.columns, salt)
        return np.asarray((numbers >= 0) & (now == np.asarray(prints)))

    names = [source.name for source in records.sources]
    found, renamed = records.find(sources, ids), np.full(len(ids), -1)
    gone, hits = ~np.asarray(pc.is_in(sources, pa.array(names))), np.zeros(len(ids), np.int64)
    # For a source that is gone, the one record of a new source with the same id and values.
    if opened.columns and gone.any():
        for name in set(names) - set(pc.unique(sources).to_pylist()):
            numbers = records.find(pa.repeat(name, len(ids)), ids)
            same = gone & as_seen(numbers)
            renamed[same], hits = numbers[same], hits + same
    found = np.where(hits == 1, renamed, found)
    return found, as_seen(found)
