"""How many pairs of records fall in each level of a comparison, before any model exists."""

from cutline.blocking.blocks import all_pairs
from cutline.compare.comparer import Comparer
from cutline.compare.levels import Comparison
from cutline.model.census import Census
from cutline.records.values import Values
from cutline.workshop.edits import revise


def level_pairs(values: Values, comparison: Comparison, within_sources: bool) -> list[float]:
    """The strongest level first. Pairs across sources are taken to be like pairs at large."""
    if len(comparison.levels) < 2:
        return [0.0]
    pooled = Census(Comparer(values, [revise(comparison, frequency="none")])).of(0).pairs
    share = all_pairs(values.records, within_sources) / max(all_pairs(values.records, True), 1)
    return [float(pairs) * share for pairs in pooled[::-1]]
