"""Columns that repeat others, say nothing, or have their values swapped."""

import re

import numpy as np
import pyarrow.compute as pc

from cutline.records.records import Records
from cutline.spec.kinds import ColumnSample

GIVEN = re.compile(r"first|given|fore|christian|vorname|pr[eé]nom|nombre|voornaam")
FAMILY = re.compile(r"last|surn|family|nachname|^nom\b|apellido|cognome|achternaam")


def is_serial(records: Records, name: str) -> bool:
    """Whether a column only numbers the rows of each source, so that agreeing on it is chance."""
    for start, source in zip(records.starts, records.sources, strict=False):
        column = records.table[name].slice(start, source.size)
        serial = r"^\D{0,12}(?P<number>\d{1,15})$"
        for part in (column.slice(0, 1000), column):
            digits = pc.struct_field(pc.extract_regex(part, serial), "number")
            if digits.null_count or len(part) < 10:
                return False
            numbers = np.sort(np.asarray(digits.cast("int64")))
            if not np.diff(numbers).all() or np.ptp(numbers) > 1.5 * source.size:
                return False
    return True


def built_from(whole: ColumnSample, others: list[ColumnSample]) -> list[ColumnSample]:
    """The columns whose words this one contains, row after row."""
    parts = []
    for other in others:
        rows = other.words.keys() & whole.words.keys()
        # Columns that are nearly always the same word coincide without being related.
        varied = other.counts.most_common(1)[0][1] < 0.8 * len(other.values)
        misses, allowed = 0, 0.1 * len(rows)
        for row in rows:
            misses += not other.words[row] <= whole.words[row]
            if misses > allowed:
                break
        else:
            if varied and len(rows) >= max(5, 0.5 * len(whole.words)):
                parts.append(other)
    return parts


def remainder_share(whole: ColumnSample, parts: list[ColumnSample]) -> float:
    """The share of a column's cells that have words beyond those of its parts."""
    rests = (
        words.difference(*(part.words.get(row, ()) for part in parts))
        for row, words in whole.words.items()
    )
    return sum(map(bool, rests)) / len(whole.words)


def swap_score(first: ColumnSample, second: ColumnSample) -> float:
    """Above 0 if two name columns hold each other's values, or are called given and family name."""
    crossed = sum((first.counts & second.counts).values()) / min(
        len(first.values), len(second.values)
    )
    a, b = first.name.lower(), second.name.lower()
    named = any(GIVEN.search(x) and FAMILY.search(y) for x, y in ((a, b), (b, a)))
    return named + (crossed if 0.01 <= crossed <= 0.5 else 0.0)
