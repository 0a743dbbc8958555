"""What a linkage does to published figures, and whom it serves worse.

The tables hold exact counts and the values of the grouping column. Whatever leaves the project
must suppress small cells first.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints
from cutline.errors import InputError
from cutline.governance.preview import ProposalPreview
from cutline.quality.assessment import Assessment
from cutline.records.fields import Field
from cutline.records.groups import BANDS, group_by, split_grouping, suits_bands
from cutline.records.numbers import number_share, to_numbers
from cutline.records.records import Records

MISSING, OTHERS, EVERYONE = "(missing)", "(all others)", "(all)"
MOST_SUBGROUPS = 20
_MOSTLY = 0.5
Combine = Literal["sum", "first"]


@dataclass(frozen=True)
class Subgroup:
    """A source's records that share a value. Its errors are over the pairs that touch one."""

    name: str
    records: int
    linked: int
    quality: Assessment
    source: str
    entities: int


@dataclass(frozen=True)
class Missingness:
    """How often a column is empty among a source's linked and among its unlinked records."""

    column: str
    linked: int
    unlinked: int
    missing_linked: int
    missing_unlinked: int
    source: str = ""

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
    combine: Combine = "sum",
) -> pa.Table:
    """Entities, or the sum of the column `total` over them, for each value of the column `by`.

    The columns are `group`, `proposed`, and `in_force` when thresholds are in force. The first
    row is the grand total. An entity is in the first group that its records give. Its amount is
    the sum of its records' amounts, or with `combine` the first of them.
    """

    _require_visible(preview, by, total)

    def figures(records: Records, labels: Ints, name: str) -> pa.Table:
        counted = np.bincount(labels) > int(linked_only)
        codes, names = _groups(records, by)
        group = _first(labels, codes, codes < len(names) - 1, len(names) - 1)[counted]
        amounts: Floats | Ints | None = None
        if total is not None:
            numbers = _numbers(records, total)
            if combine == "first":
                amounts = _first(labels, numbers, ~np.isnan(numbers), 0.0)[counted]
            else:
                amounts = np.bincount(labels, np.nan_to_num(numbers))[counted]
        sums = np.bincount(group.astype(np.int64), amounts, len(names)).astype(float)
        return pa.table({"group": names, name: sums})

    table = figures(preview.run.records, preview.new_entities, "proposed")
    old, labels = preview.old, preview.old_entities
    needed = {by and split_grouping(preview.run.records, by)[0], total}
    if old and labels is not None and needed <= {None, *old.run.records.columns}:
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
    if (bands := group_by(preview.run.records, by)).banded:
        ordered = ordered.take(pc.sort_indices(pc.index_in(ordered["group"], bands.names)))
    return pa.concat_tables([totals, ordered])


def subgroups(preview: ProposalPreview, by: str) -> list[Subgroup]:
    """Link rates and errors in each source that has the column: by band, or commonest value."""
    _require_visible(preview, by)
    records, pairs, labels = preview.run.records, preview.run.pairs, preview.new_entities
    groups, linked, found = group_by(records, by), _linked(labels), []
    for source, rows in _sources(records):
        codes = groups.codes[rows]
        if (codes < 0).all():
            continue
        named = np.arange(len(groups.names))
        if not groups.banded:
            sizes = np.bincount(codes + 1, minlength=len(named) + 1)[1:]
            named = np.argsort(-sizes, kind="stable")[:MOST_SUBGROUPS]
        places = np.full(len(groups.names) + 1, len(named), np.int16)
        places[named], places[-1] = np.arange(len(named)), len(named) + 1
        group = np.full(len(records), -1, np.int16)
        group[rows] = places[codes]
        left, right = group[pairs.left], group[pairs.right]
        for place, name in enumerate([*groups.names.take(named).to_pylist(), OTHERS, MISSING]):
            if len(members := np.flatnonzero(group == place)):
                touched = (left == place) | (right == place)
                quality = preview.figures.assess_rows(touched, preview.new.accept)
                counts = len(members), int(linked[members].sum())
                entities = len(np.unique(labels[members]))
                found.append(Subgroup(name, *counts, quality, source, entities))
    return found


def linked_against_unlinked(preview: ProposalPreview) -> list[Missingness]:
    """For each source, the columns that it has."""
    records, everyone, found = preview.run.records, _linked(preview.new_entities), []
    for source, rows in _sources(records):
        linked = everyone[rows]
        for name in records.columns:
            if not (missing := np.asarray(records.table[name][rows].is_null())).all():
                parts = linked, ~linked, missing & linked, missing & ~linked
                counts = [int(part.sum()) for part in parts]
                found.append(Missingness(name, counts[0], counts[1], counts[2], counts[3], source))
    return found


def groupings(records: Records) -> dict[str, str]:
    """Every grouping by its title. Those with few groups come first, being the useful ones."""
    head = records.table.take(np.arange(0, len(records), len(records) // 5000 + 1))
    sizes = {name: pc.count_distinct(head[name]).as_py() for name in records.columns}
    banded = {f"{n}, in bands": f"{n}:{BANDS}" for n in records.columns if suits_bands(records, n)}
    sizes |= dict.fromkeys(banded, MOST_SUBGROUPS)
    titles = sorted(sizes, key=lambda title: (sizes[title] < 2, sizes[title]))
    return {title: banded.get(title, title) for title in titles}


def summable(records: Records) -> list[str]:
    """The columns that mostly hold numbers."""
    return [name for name in records.columns if number_share(records.table[name]) > _MOSTLY]


def _require_visible(preview: ProposalPreview, *groupings: str | None) -> None:
    columns = [split_grouping(preview.run.records, each)[0] for each in groupings if each]
    preview.governance.access.require("results", columns)


def _linked(labels: Ints) -> Bools:
    return np.asarray(np.bincount(labels)[labels] > 1)


def _sources(records: Records) -> Iterator[tuple[str, slice]]:
    for source, start in zip(records.sources, records.starts.tolist(), strict=False):
        yield source.name, slice(start, start + source.size)


def _groups(records: Records, by: str | None) -> tuple[Ints, pa.Array]:
    """The last name is for records with no value."""
    if by is None:
        return np.zeros(len(records), np.int32), pa.array([EVERYONE, MISSING])
    groups = group_by(records, by)
    codes = np.where(groups.codes < 0, len(groups.names), groups.codes)
    return codes, pa.concat_arrays([groups.names, pa.array([MISSING])])


def _numbers(records: Records, column: str) -> Floats:
    values = group_by(records, column)
    name = split_grouping(records, column)[0]
    if values.banded or number_share(records.table[name]) <= _MOSTLY:
        raise InputError(f"The column {column!r} holds no numbers to add up. Choose another.")
    numbers = to_numbers(values.names, Field(name=column, kind="number"))
    return np.append(numbers, np.nan)[values.codes]


def _first(labels: Ints, values: Ints | Floats, known: Bools, default: float) -> Floats:
    """For each entity, the value of its first record that has one."""
    entities, first = np.unique(labels[known], return_index=True)
    chosen = np.full(labels.max() + 1, default, float)
    chosen[entities] = values[known][first]
    return chosen
