"""The records behind a change, for a person to judge it."""

import numpy as np
import pyarrow as pa

from cutline.access.access import Access
from cutline.arrays import Ints
from cutline.records.records import Records
from cutline.register.numbering import Numbering
from cutline.review.result import input_names

MOST = 500


def members(
    numbering: Numbering, entity: int | None, previous: int | None, access: Access
) -> pa.Table:
    """The records that are in `entity` or were in `previous`, with the entity then and now."""
    records, ids, earlier = numbering.result.run.records, numbering.ids, numbering.earlier
    was = earlier.previous if earlier else np.zeros_like(ids)
    rows = np.flatnonzero((ids == entity) | (was == previous))[:MOST]
    rows = rows[np.lexsort((was[rows], ids[rows]))]
    parts = [_table(access.records(records), rows, was[rows], ids[rows])]
    if earlier:
        gone = np.flatnonzero((earlier.ids == previous) & (earlier.records.forward < 0))[:MOST]
        then = access.records(earlier.records.old)
        parts.append(_table(then, gone, earlier.ids[gone], np.zeros_like(gone)))
    return pa.concat_tables(
        [part for part in parts if len(part)] or parts[:1], promote_options="permissive"
    )


def _table(records: Records, rows: Ints, was: Ints, now: Ints) -> pa.Table:
    own = {
        "Was": pa.array(was, pa.int64(), mask=was == 0),
        "Now": pa.array(now, pa.int64(), mask=now == 0),
        "Record": pa.array(map(records.label, rows.tolist()), pa.string()),
    }
    names = input_names(records.columns, {name.casefold() for name in own})
    return pa.table(
        own | {name: records.table[column].take(rows) for column, name in names.items()}
    )
