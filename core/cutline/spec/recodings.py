"""Codes that changed between two files, as when a survey renumbers its answers.

Records that agree on every other column, and with nobody else, are mostly matches. If many of them
go from one code to the same other code, the two get a level of their own.
"""

import numpy as np

from cutline.arrays import Ints
from cutline.records.codes import combine
from cutline.records.columns import Column
from cutline.spec.defaults import draft_comparison
from cutline.spec.drafting import Drafting

LEAST_PAIRS = 20
LEAST_SHARE = 0.2
"""Of the pairs with the first code."""
LEAST_LIFT = 3.0
"""How much commoner the second code must be among those pairs than among all."""


def draft_recodings(draft: Drafting) -> None:
    """Only where categories are most of the evidence, since elsewhere one matters little."""
    records = draft.records
    fields = [draft.fields[name] for name in draft.comparisons]
    categories = [f for f in fields if f.kind == "category" and not (f.columns or f.part)]
    if len(records.sources) != 2 or 2 * len(categories) < len(fields):
        return
    names = {name for field in fields for name in field.inputs if draft.is_shared([name])}
    columns = {name: Column(*records.interned(name)) for name in names}
    for field in (each for each in categories if each.name in columns):
        rest = [column.codes + 1 for name, column in columns.items() if name != field.name]
        left, right = _lone_pairs(combine(rest, len(records)), records.sources[0].size)
        if groups := _recoded(columns[field.name], left, right):
            field = field.model_copy(update={"synonyms": groups})
            draft.put(field, draft_comparison(field))


def _lone_pairs(codes: Ints, split: int) -> tuple[Ints, Ints]:
    """The pairs whose code one record of each file has."""
    ours, theirs = (np.bincount(part, minlength=len(codes)) for part in np.split(codes, [split]))
    lone = np.flatnonzero(((ours == 1) & (theirs == 1))[codes])
    lone = lone[np.argsort(codes[lone], kind="stable")]
    return lone[::2], lone[1::2]


def _recoded(column: Column, left: Ints, right: Ints) -> tuple[tuple[str, ...], ...]:
    sides = column.codes[np.array([left, right])]
    sides = sides[:, (sides >= 0).all(axis=0)]
    (was, now), pairs = np.unique(sides, axis=1, return_counts=True)
    before, after = (np.bincount(side, minlength=1) for side in sides)
    share = pairs / before[was]
    moved = (was != now) & (pairs >= LEAST_PAIRS) & (share >= LEAST_SHARE)
    moved &= share * sides.shape[1] >= LEAST_LIFT * after[now]
    groups: dict[str, set[str]] = {}
    for codes in zip(was[moved], now[moved], strict=True):
        values = column.text.take(list(codes)).to_pylist()
        joined = set(values).union(*(groups.get(value, ()) for value in values))
        groups.update(dict.fromkeys(joined, joined))
    return tuple(sorted({tuple(sorted(group)) for group in groups.values()}))
