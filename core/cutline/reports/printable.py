"""Which groups a report may name, judged first by the values that it would print.

Dates and numbers go in bands. Other values must be shared by many records, and look like no
person's name, address, postcode, email or number.
"""

import re

import numpy as np
import pyarrow.compute as pc

from cutline.errors import InputError, Setting
from cutline.records import text
from cutline.records.groups import BANDS, FEW_VALUES, split_grouping, suits_bands
from cutline.records.meanings import known_terms, role
from cutline.records.nicknames import given_names
from cutline.reports.disclosure import SMALLEST
from cutline.runs.run import Run
from cutline.spec.kinds import ColumnSample, infer_kind

_PRIVATE_TERMS = frozenset(
    {"given", "middle", "family", "maiden", "email", "phone", "ssn"}
    | {"address", "street", "housenumber", "postcode"}
)
_PRIVATE_KINDS = ("name", "firm", "address", "code", "postcode", "email", "point")
_PRIVATE_VALUE = re.compile(
    r".+@.+|\+?\d[\d ()./-]{3,}\d|[a-z]{1,3}\d[a-z\d]? ?\d[a-z]{2}"
    r"|\d+[a-z]?,? (?!to |or |and )\D+ \D+"
    r"|.+ (road|rd|street|st|lane|avenue|ave|drive|close|way)\.?|.*(stra(ss|ß)e|straat|weg) ?\d*"
)
_PLACE = re.compile(
    r"region|county|district|municip|provinc|state|area|authority|country|city|town|borough|ward"
    r"|neighbo|suburb|place|gemeinde|commune"
)


def printable_grouping(run: Run, by: str) -> str:
    """The grouping, in bands if its values need them. One that would identify people is refused."""
    if safe := _safe(run, by):
        return safe
    raise InputError(
        f"A report cannot be broken down by {by!r}: it identifies people, or few records share "
        f"each value. Use one of: {', '.join(printable_groupings(run)) or 'none'}.",
        Setting("by", "COLUMN"),
    )


def printable_groupings(run: Run) -> dict[str, str]:
    """The grouping of each column that has one."""
    return {column: safe for column in run.records.columns if (safe := _safe(run, column))}


def _safe(run: Run, by: str) -> str | None:
    column, width = split_grouping(run.records, by)
    values = run.records.table[column]
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(text.spread(values))).to_pylist()
    if not any(cells) or known_terms(column) & _PRIVATE_TERMS or role(column) == "name":
        return None
    sample = ColumnSample(column, {row: cell[:200] for row, cell in enumerate(cells)})
    kind = infer_kind(sample)
    if width or suits_bands(run.records, column):
        # Assigned numbers have one length, and amounts have many.
        lengths = np.bincount([len(cell) for cell in cells])
        measured = lengths.max() < 0.9 * len(cells) or sample.whole_numbers(0, 2100)
        if measured or kind in ("date", "number", "category"):
            return f"{column}:{width or BANDS}"
        return None
    counts = np.sort(np.asarray(values.drop_null().value_counts().field("counts")))[::-1]
    if sample.share(_PRIVATE_VALUE) >= 0.3 or counts[counts >= SMALLEST].sum() < counts.sum() / 2:
        return None
    if sum(cell.partition(" ")[0] in given_names() for cell in cells) > len(cells) / 2:
        return None
    spec = run.model.spec
    personal = {name for c in spec.comparisons if c.personal for name in c.fields}
    fields = [field for field in spec.fields if column in field.all_inputs + field.without]
    if any(field.name in personal and field.kind in _PRIVATE_KINDS for field in fields):
        return None
    if counts[:FEW_VALUES].sum() >= 0.9 * counts.sum() or _PLACE.search(column.lower()):
        return column
    # Many values, each shared by many records, may be occupations or may be surnames.
    kinds = {kind, *(field.kind for field in fields)}
    return column if kinds.isdisjoint(_PRIVATE_KINDS) and "name" not in column.lower() else None
