"""What is wrong with a spec that is well formed but cannot do what its author meant."""

from collections.abc import Collection, Iterator

from cutline.spec.edits import all_fields
from cutline.spec.implication import implies
from cutline.spec.levels import METRICS, Comparison, Condition
from cutline.spec.spec import Spec

SIMILARITIES = ("jaro", "jaro_winkler", "start", "jaccard", "overlap", "words", "grams")
"""The metrics that run from 0 to 1."""

_KINDS = {"number": ("number", "date"), "point": ("point",)}


def metrics_for(kind: str) -> list[str]:
    """The metrics that can measure a field of this kind."""
    return [name for name, metric in METRICS.items() if kind in _KINDS.get(metric.reads, (kind,))]


def problems(spec: Spec, columns: Collection[str]) -> list[str]:
    """A sentence for each fault, with its remedy. `columns` are those of the records."""
    found = [
        f"The field {field.name} reads the column {column}, which the data does not have."
        for field in all_fields(spec)
        for column in field.needed
        if column not in columns
    ]
    found += [
        f"The point {field.name} needs a latitude and a longitude, in one column or two."
        for field in spec.fields
        if field.kind == "point" and len(field.inputs) > 2
    ]
    if not spec.comparisons:
        found.append("Nothing is compared. Add a comparison.")
    for comparison in spec.comparisons:
        found += [f"{comparison.name}: {fault}" for fault in _faults(spec, comparison)]
    return found


def _faults(spec: Spec, comparison: Comparison) -> Iterator[str]:
    levels = comparison.levels
    if len(levels) < 2:
        yield "it has no test. Add a level, or remove the comparison."
    for position, level in enumerate(levels):
        for test in level.tests():
            yield from faults_of_test(spec, test, comparison.subject)
        for earlier in levels[:position]:
            if _shadows(earlier, level, comparison.subject):
                yield (
                    f"no pair can reach “{level.title}”, because “{earlier.title}” takes them "
                    "first. Move it up, change its cut or remove it."
                )
                break
    for letter, values in (("m", [x.m for x in levels]), ("u", [x.u for x in levels])):
        fixed = [value for value in values if value is not None]
        if len(fixed) < len(values) and sum(fixed) >= 1:
            yield f"the fixed values of {letter} leave nothing for the other levels. Lower them."


def _shadows(earlier: Condition, level: Condition, subject: str) -> bool:
    # Equal text that is no date or number fails a gap, so it can still reach a later level.
    return implies(
        level,
        earlier,
        subject,
        lambda source, key, metric: source == key and METRICS[metric].reads == "text",
    )


def faults_of_test(spec: Spec, test: Condition, subject: str) -> Iterator[str]:
    field = spec.field(test.field or subject)
    if not test.steps and test.metric not in metrics_for(field.kind):
        yield f"“{test.describe()}” cannot measure a {field.kind}. Change it or the field's kind."
    if test.cut is not None and test.metric in SIMILARITIES and not 0 <= test.cut <= 1:
        yield f"the cut in “{test.describe()}” must be between 0 and 1."
    elif test.cut is not None and test.cut < 0:
        yield f"the cut in “{test.describe()}” must not be negative."
