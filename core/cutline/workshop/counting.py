"""What the records say of a spec with no model: pairs by level, and rules to start from."""

from cutline.engine.blocking.blocks import all_pairs
from cutline.engine.blocking.choose import RuleChooser
from cutline.engine.compare.comparer import Comparer
from cutline.engine.model.census import Census
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.spec.edits import all_fields, revise, rule_fields
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec


def level_pairs(values: Values, comparison: Comparison, within_sources: bool) -> list[float]:
    """The strongest level first. Pairs across sources are taken to be like pairs at large."""
    if len(comparison.levels) < 2:
        return [0.0]
    pooled = Census(Comparer(values, [revise(comparison, frequency="none")])).of(0).pairs
    share = all_pairs(values.records, within_sources) / max(all_pairs(values.records, True), 1)
    return [float(pairs) * share for pairs in pooled[::-1]]


def starting_rules(
    spec: Spec, values: Values, in_use: tuple[BlockingRule, ...]
) -> tuple[BlockingRule, ...]:
    """The rules in use whose fields the spec still has, or else estimation's first choice."""
    known = {field.name for field in all_fields(spec)}
    if kept := tuple(rule for rule in in_use if rule_fields(rule) <= known):
        return kept
    return RuleChooser(values, spec.compared_fields, spec.within_sources, spec.seed).choose()
