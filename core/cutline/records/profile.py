"""What a column holds, and what cleaning makes of it.

Entropy is H = −Σ p·log2(p) over the cleaned values that are present: about the evidence, in bits,
that agreeing on the column gives.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.errors import InputError
from cutline.records import text
from cutline.records.clean import Cleaned, clean
from cutline.records.dates import has_short_years
from cutline.records.fields import Field
from cutline.records.partial import INCOMPLETE
from cutline.records.placeholders import find_placeholders

SHOWN = 8


@dataclass(frozen=True)
class Count:
    value: str
    rows: int
    cleaned: str | None = None


@dataclass(frozen=True)
class RowCount:
    """How many rows are of some sort, and the commonest of their values."""

    rows: int
    top: tuple[Count, ...]


@dataclass(frozen=True)
class ColumnProfile:
    field: Field
    rows: int
    missing: int
    """Blanks, placeholders, and values of which cleaning leaves nothing."""
    distinct: int
    entropy: float
    commonest: tuple[Count, ...]
    placeholders: tuple[Count, ...]
    """Those that the field lists, and those that look like one whether it lists them or not."""
    changed: RowCount
    unreadable: RowCount
    """Impossible dates, and other text where a date, number or point should be."""
    short_years: bool
    question: str
    """What must be settled before the column can be cleaned. Until then it is shown as typed."""


def profile(column: pa.Array | pa.ChunkedArray, field: Field) -> ColumnProfile:
    """Profile one column as `field` would read it."""
    tally = pc.value_counts(column.drop_null())
    typed, counts = text.flat(tally.field("values")), np.asarray(tally.field("counts"))
    try:
        cleaned, question = clean(typed, field), ""
    except InputError as error:
        cleaned, question = Cleaned(typed), str(error)
    spelled = text.replace_each(cleaned.text, text.JOIN, "; ")
    present = text.flags(spelled.is_valid())
    merged = spelled.drop_null().dictionary_encode()
    totals = np.bincount(np.asarray(merged.indices), counts[present]).astype(np.int64)
    shares = totals / max(totals.sum(), 1)
    unread = np.zeros(len(typed), np.bool_)
    if cleaned.numbers is not None:
        unread = np.isnan(cleaned.numbers if cleaned.numbers.ndim == 1 else cleaned.numbers[:, 0])
        if field.kind == "date":
            unread &= ~text.matches(spelled, INCOMPLETE)
        # A point has no text to fall back on, so one that cannot be read is also missing.
        unread &= present | (field.kind == "point")
    return ColumnProfile(
        field=field,
        rows=len(column),
        missing=len(column) - int(totals.sum()),
        distinct=len(totals),
        entropy=abs(float(shares @ np.log2(shares))),
        commonest=_tally(merged.dictionary, merged.dictionary, totals, totals > 0).top,
        placeholders=_placeholders(typed, counts, field),
        changed=_tally(typed, spelled, counts, text.flags(pc.not_equal(typed, spelled))),
        unreadable=_tally(typed, spelled, counts, unread),
        short_years=field.kind == "date" and has_short_years(typed),
        question=question,
    )


def _tally(typed: pa.Array, cleaned: pa.Array, counts: Ints, among: Bools) -> RowCount:
    rows = np.flatnonzero(among)
    top = rows[np.argsort(-counts[rows], kind="stable")[:SHOWN]].tolist()
    values = (Count(typed[row].as_py(), int(counts[row]), cleaned[row].as_py()) for row in top)
    return RowCount(int(counts[rows].sum()), tuple(values))


def _placeholders(typed: pa.Array, counts: Ints, field: Field) -> tuple[Count, ...]:
    words = dict.fromkeys((*find_placeholders(typed, counts), *field.missing))
    trimmed = pc.utf8_trim_whitespace(typed) if words else typed
    return tuple(Count(w, int(counts[text.flags(pc.equal(trimmed, w))].sum())) for w in words)
