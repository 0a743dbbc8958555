"""Values on which a gap in Splink's SQL would mean something else than it does in Cutline."""

import numpy as np

from cutline.compare.levels import Comparison
from cutline.errors import InputError
from cutline.model.spec import Spec
from cutline.records.fields import Field
from cutline.records.numbers import number_share, to_numbers
from cutline.records.records import Records


def check_numbers(spec: Spec, records: Records) -> None:
    for field in spec.fields:
        if field.kind != "number" or (column := field.inputs[0]) not in records.columns:
            continue
        values = records.table[column]
        # DuckDB subtracts dates as it does numbers, so the SQL alone does not tell them apart.
        if values.null_count < len(values) and number_share(values) < 0.5:
            raise InputError(
                f"The Splink model uses “{column}” as a number, but its values are not numbers. "
                "For dates, use Splink's AbsoluteDateDifferenceLevel."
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
                    "Cutline has no exact equivalent. Score in Splink and import its predictions."
                )


def _percentage_level(comparison: Comparison, field: Field) -> int | None:
    for place, level in enumerate(comparison.levels):
        for test in level.tests():
            if test.metric == "relative_gap" and (test.field or comparison.subject) == field.name:
                return place
    return None
