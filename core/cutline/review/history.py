"""Verdicts as a table, for screens and exports."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.review.standing import DISPUTED, Standing

STATES = ("undone", "record gone", "record changed", "superseded", "disputed", "stands")

_TEXT = pa.string()
SCHEMA = pa.schema(
    {
        "source_l": _TEXT,
        "id_l": _TEXT,
        "source_r": _TEXT,
        "id_r": _TEXT,
        "decision": _TEXT,
        "reviewer": _TEXT,
        "time": pa.timestamp("us", "UTC"),
        "comment": _TEXT,
        "how": _TEXT,
        "queue": _TEXT,
        "state": _TEXT,
        "sequence": pa.int64(),
        "left": pa.int64(),
        "right": pa.int64(),
    }
)
"""`state` is one of `STATES`. `left` and `right` are record numbers, -1 when a record is gone."""


def history(standing: Standing, rows: Ints, names: Sequence[str]) -> pa.Table:
    """Some rows of the log in `SCHEMA`. `names` go by the log's reviewers."""
    if not len(rows):
        return SCHEMA.empty_table()
    log, left, right = standing.log, standing.left[rows], standing.right[rows]
    state = np.select(
        [
            log.undone[rows],
            left < 0,
            ~standing.intact[rows],
            ~standing.live[rows],
            standing.outcome(left, right) == DISPUTED,
        ],
        range(len(STATES) - 1),
        len(STATES) - 1,
    )
    logged = log.table.take(rows)
    worked_out = {
        "decision": logged["verdict"],
        "reviewer": pa.array(names).take(log.reviewer[rows]),
        "state": pa.array(STATES).take(state),
        "left": left,
        "right": right,
    }
    columns = dict(zip(logged.column_names, logged.columns, strict=True)) | worked_out
    return pa.table({name: columns[name] for name in SCHEMA.names}, schema=SCHEMA)
