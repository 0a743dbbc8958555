"""Which column of one file looks like which of another, judged by their values alone.

A column is the counts of the three-character pieces of some of its values, and two columns are as
alike as the cosine of those counts.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import islice, product
from math import hypot

import pyarrow as pa

from cutline.records import text
from cutline.records.dates import date_share
from cutline.records.numbers import MAJORITY

Columns = Mapping[str, pa.ChunkedArray]

_ALIKE = 0.3
_VALUES, _CHARACTERS, _COLUMNS = 300, 20, 30


def suggest_counterparts(own: Columns, others: Columns) -> dict[str, str]:
    """For some of `own`, the most alike of `others`. Neither is used twice."""
    mine, theirs = (
        {name: _pieces(values) for name, values in islice(columns.items(), _COLUMNS)}
        for columns in (own, others)
    )
    alike = {(a, b): _cosine(mine[a], theirs[b]) for a, b in product(mine, theirs)}
    chosen: dict[str, str] = {}
    for a, b in sorted(alike, key=alike.__getitem__, reverse=True):
        if alike[a, b] >= _ALIKE and a not in chosen and b not in chosen.values():
            chosen[a] = b
    return chosen


def _pieces(values: pa.ChunkedArray) -> Counter[str]:
    sample = text.spread(values[:100_000], _VALUES)
    framed = [f" {value[:_CHARACTERS]} " for value in text.fold(sample).to_pylist()]
    if date_share(sample) >= MAJORITY:
        # Dates are spelt in many ways, but their years are always the longest number.
        digits = ("".join(c if c.isdigit() else " " for c in value).split() for value in framed)
        return Counter(f"year {max(numbers, key=len)[:3]}" for numbers in digits if numbers)
    return Counter(value[at : at + 3] for value in framed for at in range(len(value) - 2))


def _cosine(a: Counter[str], b: Counter[str]) -> float:
    shared = sum(a[piece] * b[piece] for piece in a.keys() & b.keys())
    return shared / (hypot(*a.values()) * hypot(*b.values())) if shared else 0.0
