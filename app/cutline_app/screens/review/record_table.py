"""Some records, or some pairs of them, as a table with a column to a field."""

from collections.abc import Mapping

import pyarrow as pa

from cutline.arrays import Ints
from cutline.review.differences import one_line
from cutline.review.sheet import Subject, identifying, values
from cutline.review.shown import Shown
from cutline_app.screens.review.preferences import Place
from cutline_app.widgets.record_text import field_title, record_name

Texts = list[str | None]
Front = Mapping[str, object]
"""The columns that come first."""


def record_table(shown: Shown, numbers: Ints, place: Place, front: Front) -> pa.Table:
    """A negative number stands for no record."""
    wanted, known = place.arranged(identifying(shown)), (numbers >= 0).tolist()
    names: Texts = [record_name(shown.run, number) for number in numbers.clip(0).tolist()]
    own, *columns = (
        [one_line(text) if text and has else None for text, has in zip(each, known, strict=True)]
        for each in (names, *values(shown, numbers.clip(0), wanted))
    )
    return _table({**front, "Record": own}, wanted, columns)


def pair_table(shown: Shown, left: Ints, right: Ints, place: Place, front: Front) -> pa.Table:
    """A field has one value where the two records have the same, and otherwise both."""
    wanted = place.arranged(identifying(shown))
    sides = [shown.records.ids.take(side).to_pylist() for side in (left, right)]
    ids = [f"{first} | {second}" for first, second in zip(*sides, strict=True)]
    both = zip(values(shown, left, wanted), values(shown, right, wanted), strict=True)
    return _table({**front, "Ids": ids}, wanted, [list(map(_both, *each)) for each in both])


def kept_pair_table(shown: Shown, rows: Ints) -> pa.Table:
    """Rows of the run's pairs, with their weights."""
    pairs = shown.run.pairs.take(rows)
    return pair_table(shown, pairs.left, pairs.right, Place(), {"Weight": pairs.weight})


def _both(left: str | None, right: str | None) -> str | None:
    if (left or "").casefold() == (right or "").casefold():
        return left and one_line(left)
    return f"{one_line(left or '–')} {'≠' if left and right else '|'} {one_line(right or '–')}"


def _table(front: Front, wanted: list[Subject], columns: list[Texts]) -> pa.Table:
    """A field in which no record has a value takes no room."""
    table = pa.table(dict(front))
    for subject, texts in zip(wanted, columns, strict=True):
        # A table formats a column by its title, and the records may have a field called Weight.
        title = field_title(subject.name)
        title += " (field)" * (title in {"Weight", *front})
        if any(texts):
            table = table.append_column(title, pa.array(texts, pa.string()))
    return table
