"""Verdicts as a table, for screens and exports."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.records.records import Records
from cutline.review.comments import Comments
from cutline.review.folding import fold_text, joined
from cutline.review.sheet import names
from cutline.review.shown import Shown
from cutline.review.state import DISPUTED, ReviewState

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


def history(
    review_state: ReviewState, rows: Ints, reviewers: Sequence[str], comments: Comments
) -> pa.Table:
    """Some rows of the log in `SCHEMA`. `reviewers` names the log's."""
    if not len(rows):
        return SCHEMA.empty_table()
    log, left, right = review_state.log, review_state.left[rows], review_state.right[rows]
    state = np.select(
        [
            log.undone[rows],
            left < 0,
            ~review_state.intact[rows],
            ~review_state.live[rows],
            review_state.outcome(left, right) == DISPUTED,
        ],
        range(len(STATES) - 1),
        len(STATES) - 1,
    )
    logged = log.table.take(rows)
    worked_out = {
        "decision": logged["verdict"],
        "reviewer": pa.array(reviewers).take(log.reviewer[rows]),
        "state": pa.array(STATES).take(state),
        "comment": comments.of(log, rows),
        "left": left,
        "right": right,
    }
    columns = dict(zip(logged.column_names, logged.columns, strict=True)) | worked_out
    return pa.table({name: columns[name] for name in SCHEMA.names}, schema=SCHEMA)


def with_names(shown: Shown, table: pa.Table) -> pa.Table:
    """A history with `name_l` and `name_r`, which are null where a record is gone."""
    for side, column in (("l", "left"), ("r", "right")):
        numbers = np.asarray(table[column])
        called = pc.if_else(numbers < 0, None, names(shown, np.maximum(numbers, 0)))
        table = table.append_column(f"name_{side}", called)
    return table


def holding(table: pa.Table, text: str) -> pa.Table:
    """The rows that hold every word of a text, in any of their columns of text."""
    if not len(table) or not (words := fold_text(text).split()):
        return table
    texts = joined([column.combine_chunks() for column in table.columns if column.type == _TEXT])
    return table.filter(np.all([pc.match_substring(texts, word) for word in words], axis=0))


def named_as_in(records: Records, table: pa.Table) -> pa.Table:
    """A history whose records go by their present source, which may have been renamed."""
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for side, numbers in (("l", np.asarray(table["left"])), ("r", np.asarray(table["right"]))):
        placed = np.maximum(numbers, 0)
        now = {"source": records.source_names(placed), "id": records.ids.take(placed)}
        for name, values in now.items():
            columns[f"{name}_{side}"] = pc.if_else(numbers < 0, table[f"{name}_{side}"], values)
    return pa.table(columns, schema=SCHEMA)
