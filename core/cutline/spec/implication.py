"""Whether one condition implies another: every pair that passes the first passes the second.

The answer errs on the side of no. It decides which levels may merge, and which are unreachable.
"""

from collections.abc import Callable

from cutline.records.fields import Key
from cutline.spec.levels import METRICS, Condition

Readable = Callable[[Key, Key, str], bool]
"""Whether the metric can measure the second key in every record that has the first."""

# A pair that passes the first metric at a cut passes the second at that cut times the factor.
_BOUNDS = {
    ("jaro", "jaro_winkler"): 1,
    ("levenshtein", "damerau"): 1,
    ("damerau", "levenshtein"): 2,
    ("jaccard", "overlap"): 1,
    ("rise", "gap"): 1,
    ("fall", "gap"): 1,
}


def _always_readable(source: Key, key: Key, metric: str) -> bool:
    return True


def implies(
    strong: Condition, weak: Condition, subject: str, readable: Readable = _always_readable
) -> bool:
    """`subject` is the field that a test reads unless it names another."""

    def holds(a: Condition, b: Condition) -> bool:
        if b.always or a.always:
            return b.always
        if a.any:
            return all(holds(part, b) for part in a.any)
        if b.all:
            return all(holds(a, part) for part in b.all)
        if a.all or b.any:
            return any(holds(part, b) for part in a.all) or any(holds(a, part) for part in b.any)
        return _test_implies(a, b, subject, readable)

    return holds(strong, weak)


def _test_implies(strong: Condition, weak: Condition, subject: str, readable: Readable) -> bool:
    assert strong.metric is not None and weak.metric is not None
    sides = list(zip(strong.keys(subject), weak.keys(subject), strict=True))
    if any(ours.field != theirs.field for ours, theirs in sides):
        return False
    if strong.metric == "exact":
        # Equal values stay equal under further steps, unless a step or a parse leaves nothing.
        derived = weak.steps[: len(strong.steps)] == strong.steps
        own_synonyms = "synonym" in weak.steps[len(strong.steps) :] and weak.other is not None
        return (
            derived
            and not own_synonyms
            and _equal_values_pass(weak)
            and all(readable(ours, theirs, weak.metric) for ours, theirs in sides)
        )
    factor = 1 if strong.metric == weak.metric else _BOUNDS.get((strong.metric, weak.metric))
    if strong.steps != weak.steps or factor is None or strong.cut is None or weak.cut is None:
        return False
    if METRICS[weak.metric].relation == "≥":
        return strong.cut >= weak.cut
    return strong.cut * factor <= weak.cut


def _equal_values_pass(test: Condition) -> bool:
    if test.metric is None or test.cut is None:
        return True
    relation = METRICS[test.metric].relation
    return test.cut <= 1 if relation == "≥" else test.cut > 0 if relation == "<" else test.cut >= 0
