"""What a linkage does to published figures, and whom it serves worse.

The tables hold exact counts and the values of the grouping column. Whatever leaves the project
must suppress small cells first.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints
from cutline.errors import InputError
from cutline.governance.preview import ProposalPreview
from cutline.quality.assessment import Assessment
from cutline.records.fields import Field
from cutline.records.numbers import number_share, to_numbers
from cutline.records.records import Records
from cutline.records.text import flat

MISSING, OTHERS, EVERYONE = "(missing)", "(all others)", "(all)"
MOST_SUBGROUPS = 20


@dataclass(frozen=True)
class Subgroup:
    """The records that share a value. Its errors are over the pairs that touch one of them."""

    name: str
    records: int
    linked: int
    quality: Assessment


@dataclass(frozen=True)
class Missingness:
    """How often a column is empty among linked and among unlinked records."""

    column: str
    linked: int
    unlinked: int
    missing_linked: int
    missing_unlinked: int

    @property
    def shares(self) -> tuple[float, float]:
        return (
            self.missing_linked / self.linked if self.linked else np.nan,
            self.missing_unlinked / self.unlinked if self.unlinked else np.nan,
        )

    @property
    def difference(self) -> float:
        """The standardised difference, (p − q) / sqrt((p(1 − p) + q(1 − q)) / 2)."""
        p, q = self.shares
        spread = np.sqrt((p * (1 - p) + q * (1 - q)) / 2)
        return 0.0 if p == q else float((p - q) / spread) if spread else np.nan


def published(
    preview: ProposalPreview,
    by: str | None = None,
    total: str | None = None,
    *,
    linked_only: bool = False,
) -> pa.Table:
    """Entities, or the sum of the column `total` over them, for each value of the column `by`.

    The columns are `group`, `proposed`, and `in_force` when thresholds are in force. The first
    row is the grand total. An entity counts once, with the first value that its records give.
    """

    def figures(records: Records, labels: Ints, name: str) -> pa.Table:
        counted = np.bincount(labels) > int(linked_only)
        codes, names = _groups(records, by)
        group = _first(labels, codes, codes < len(names) - 1, len(names) - 1)[counted]
        amounts = None
        if total is not None:
            numbers = _numbers(records, total)
            amounts = _first(labels, numbers, ~np.isnan(numbers), 0.0)[counted]
        sums = np.bincount(group.astype(np.int64), amounts, len(names)).astype(float)
        return pa.table({"group": names, name: sums})

    table = figures(preview.run.records, preview.new_entities, "proposed")
    old, labels = preview.old, preview.old_entities
    if old and labels is not None and {by, total} <= {None, *old.run.records.columns}:
        table = table.join(
            figures(old.run.records, labels, "in_force"), "group", None, "full outer"
        )
    sides = {name: pc.fill_null(table[name], 0.0) for name in table.column_names[1:]}
    totals = pa.table({"group": [EVERYONE]} | {n: [pc.sum(c).as_py()] for n, c in sides.items()})
    if by is None:
        return totals
    used = np.any([np.asarray(side) != 0 for side in sides.values()], axis=0)
    groups = pa.table({"group": table["group"]} | sides).filter(used)
    ordered = groups.sort_by([("proposed", "descending"), ("group", "ascending")])
    return pa.concat_tables([totals, ordered])


def subgroups(preview: ProposalPreview, by: str) -> list[Subgroup]:
    """Link rates and errors for the commonest values of a column, the others, and the missing."""
    codes, values = _groups(preview.run.records, by)
    commonest = np.argsort(-np.bincount(codes, minlength=len(values))[:-1], kind="stable")
    commonest = commonest[:MOST_SUBGROUPS]
    names = [*values.take(commonest).to_pylist(), OTHERS, MISSING]
    places = np.full(len(values), len(commonest), np.int8)
    places[commonest], places[-1] = np.arange(len(commonest)), len(commonest) + 1
    group, linked = places[codes], _linked(preview.new_entities)
    left, right = group[preview.run.pairs.left], group[preview.run.pairs.right]
    return [
        Subgroup(
            name,
            records=int(members.sum()),
            linked=int(linked[members].sum()),
            quality=preview.figures.assess_rows(
                (left == place) | (right == place), preview.new.accept
            ),
        )
        for place, name in enumerate(names)
        if (members := group == place).any()
    ]


def linked_against_unlinked(preview: ProposalPreview) -> list[Missingness]:
    records, linked = preview.run.records, _linked(preview.new_entities)
    empty = {name: np.asarray(pc.is_null(records.table[name])) for name in records.columns}
    return [
        Missingness(
            name,
            linked=int(linked.sum()),
            unlinked=int((~linked).sum()),
            missing_linked=int((missing & linked).sum()),
            missing_unlinked=int((missing & ~linked).sum()),
        )
        for name, missing in empty.items()
    ]


def groupings(records: Records) -> list[str]:
    """Every column, those with few distinct values first, since they make the useful groups."""
    head = records.table.slice(0, 5000)
    distinct = {name: pc.count_distinct(head[name]).as_py() for name in records.columns}
    return sorted(distinct, key=lambda name: (distinct[name] < 2, distinct[name]))


def summable(records: Records) -> list[str]:
    """The columns that mostly hold numbers."""
    return [name for name in records.columns if number_share(records.table[name]) > 0.5]


def _linked(labels: Ints) -> Bools:
    return np.asarray(np.bincount(labels)[labels] > 1)


def _encoded(records: Records, column: str) -> tuple[Ints, pa.Array]:
    """A code for each record, and the distinct values. An empty cell has the code after theirs."""
    if column not in records.columns:
        raise InputError(f"There is no column {column!r}. Use one of {', '.join(records.columns)}.")
    encoded = pc.dictionary_encode(flat(records.table[column]))
    values = encoded.dictionary.cast(pa.string())
    return np.asarray(pc.fill_null(encoded.indices, len(values))), values


def _groups(records: Records, column: str | None) -> tuple[Ints, pa.Array]:
    """The last name is for records with no value."""
    if column is None:
        return np.zeros(len(records), np.int32), pa.array([EVERYONE, MISSING])
    codes, values = _encoded(records, column)
    return codes, pa.concat_arrays([values, pa.array([MISSING])])


def _numbers(records: Records, column: str) -> Floats:
    codes, values = _encoded(records, column)
    numbers = to_numbers(values, Field(name=column, kind="number"))
    if np.isnan(numbers).all():
        raise InputError(f"The column {column!r} holds no numbers to add up. Choose another.")
    return np.append(numbers, np.nan)[codes]


def _first(labels: Ints, values: Ints | Floats, known: Bools, default: float) -> Floats:
    """For each entity, the value of its first record that has one."""
    entities, first = np.unique(labels[known], return_index=True)
    chosen = np.full(labels.max() + 1, default, float)
    chosen[entities] = values[known][first]
    return chosen
