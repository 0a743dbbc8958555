"""Records as Splink would take them, for a spec that came from a Splink model.

Of a pair, Cutline takes the earlier record as the left one, and Splink the one with the lower
source name and id. That only matters for a test such as `forename_l = surname_r`, which has no
mirror image. Values on which Splink's SQL would mean something else than the spec are refused.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.errors import InputError
from cutline.records.dates import date_share
from cutline.records.fields import Field
from cutline.records.numbers import number_share, to_numbers
from cutline.records.records import Records
from cutline.records.values import Values
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec

_NO_EQUIVALENT = "Cutline has no exact equivalent. Score in Splink and import its predictions."


def as_splink_takes(records: Records, spec: Spec) -> Records:
    """The records in Splink's order, refused if they do not suit the spec."""
    if not spec.within_sources and len(records.sources) < 2:
        raise InputError(
            "The Splink model links files to each other (link_only), but there is only one. "
            "Give each source as a file of its own, or name it in a column “source_dataset”."
        )
    _check_numbers(spec, records)
    _check_starts(spec, records)
    return _in_splink_order(records) if is_one_sided(spec) else records


def with_dates(spec: Spec, records: Records) -> Spec:
    """DuckDB subtracts dates as it does numbers, so only the records tell which a column holds."""

    def settled(field: Field) -> Field:
        if field.kind == "number" and field.inputs[0] in records.columns:
            values = records.table[field.inputs[0]]
            if number_share(values) < 0.5 < date_share(values):
                return Field(name=field.name, kind="date", columns=field.columns)
        return field

    fields = tuple(map(settled, spec.fields)) if spec.as_splink else spec.fields
    return spec.model_copy(update={"fields": fields})


def is_one_sided(spec: Spec) -> bool:
    """Whether swapping the two records of a pair could change a level or the blocking."""
    rules = {frozenset(zip(r.keys, r.others or r.keys, strict=True)) for r in spec.blocking}
    if rules != {frozenset((other, key) for key, other in rule) for rule in rules}:
        return True
    return not all(comparison.is_symmetric for comparison in spec.comparisons)


def _in_splink_order(records: Records) -> Records:
    """Sorted by source name and id. In one file, ids that are all whole numbers sort as numbers."""
    ids = records.ids
    whole = pc.match_substring_regex(ids, r"^(0|-?[1-9]\d{0,17})$")
    if len(records.sources) == 1 and pc.all(whole).as_py():
        ids = ids.cast(pa.int64())
    keys = pa.table({"source": records.source_names(np.arange(len(records))), "id": ids})
    order = pc.sort_indices(keys, [("source", "ascending"), ("id", "ascending")])
    return records.rearranged(
        np.asarray(order), tuple(sorted(records.sources, key=lambda source: source.name))
    )


def _check_numbers(spec: Spec, records: Records) -> None:
    for field in spec.fields:
        if field.kind != "number" or (column := field.inputs[0]) not in records.columns:
            continue
        values = records.table[column]
        if values.null_count < len(values) and number_share(values) < 0.5:
            raise InputError(
                f"The Splink model uses “{column}” as a number, but its values are not numbers. "
                "Check the column, or the model."
            )
        for comparison in spec.comparisons:
            if (place := _percentage_level(comparison, field)) is None:
                continue
            numbers = to_numbers(values, field)
            equal_go_first = any(v.metric in ("exact", "gap") for v in comparison.levels[:place])
            if (numbers < 0).any() or (np.sum(numbers == 0) > 1 and not equal_go_first):
                raise InputError(
                    f"Splink's percentage difference in “{comparison.name}” holds for any two "
                    f"negative numbers and never for two zeros, and “{column}” has such values. "
                    f"{_NO_EQUIVALENT}"
                )


def _percentage_level(comparison: Comparison, field: Field) -> int | None:
    for place, level in enumerate(comparison.levels):
        for test in level.tests():
            if test.metric == "relative_gap" and (test.field or comparison.subject) == field.name:
                return place
    return None


def _check_starts(spec: Spec, records: Records) -> None:
    values = Values(records, spec.fields)
    for comparison in spec.comparisons:
        tests = (test for level in comparison.levels for test in level.tests())
        for key in (k for t in tests if t.metric == "start" for k in t.keys(comparison.subject)):
            if pc.any(pc.equal(values.column(key).text, "")).as_py():
                raise InputError(
                    f"Splink's starts_with in “{comparison.name}” holds for any empty string, and "
                    f"“{key.field}” has some. {_NO_EQUIVALENT}"
                )
