"""Which record of a pair is the left one.

Cutline takes the earlier record, and Splink the one with the lower source name and id. That only
matters for a test such as `forename_l = surname_r`, which has no mirror image.
"""

from collections.abc import Hashable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.compare.levels import Condition
from cutline.model.spec import Spec
from cutline.records.records import Records


def is_one_sided(spec: Spec) -> bool:
    """Whether swapping the two records of a pair could change a level or the blocking."""
    rules = {frozenset(zip(r.keys, r.others or r.keys, strict=True)) for r in spec.blocking}
    if rules != {frozenset((other, key) for key, other in rule) for rule in rules}:
        return True
    return any(
        _form(level, comparison.subject, 1) != _form(level, comparison.subject, -1)
        for comparison in spec.comparisons
        for level in comparison.levels
    )


def _form(condition: Condition, subject: str, direction: int) -> Hashable:
    if condition.metric in ("rise", "fall"):
        return direction
    if condition.metric:
        return condition.metric, condition.cut, condition.keys(subject)[::direction]
    parts = condition.all or condition.any
    return bool(condition.all), frozenset(_form(part, subject, direction) for part in parts)


def in_splink_order(records: Records) -> Records:
    """Sorted by source name and id. In one file, ids that are all whole numbers sort as numbers."""
    ids = records.ids
    whole = pc.match_substring_regex(ids, r"^(0|-?[1-9]\d{0,17})$")
    if len(records.sources) == 1 and pc.all(whole).as_py():
        ids = ids.cast(pa.int64())
    keys = pa.table({"source": records.source_names(np.arange(len(records))), "id": ids})
    order = pc.sort_indices(keys, [("source", "ascending"), ("id", "ascending")])
    return Records(
        sources=tuple(sorted(records.sources, key=lambda source: source.name)),
        ids=records.ids.take(order),
        table=records.table.take(order),
        id_column=records.id_column,
    )
