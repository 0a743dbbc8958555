"""A spec drafted from the names and contents of the columns."""

from collections.abc import Iterable
from itertools import combinations
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.errors import InputError
from cutline.records.fields import Field, Kind
from cutline.records.headers import require_column
from cutline.records.placeholders import drop_placeholders, find_placeholders
from cutline.records.records import Records
from cutline.spec.defaults import (
    close_levels,
    draft_comparison,
    phone_levels,
    whole_name_levels,
    with_swap,
)
from cutline.spec.kinds import (
    ColumnSample,
    find_points,
    find_split_dates,
    infer_kind,
    is_event_date,
)
from cutline.spec.levels import Comparison
from cutline.spec.personal import personal_fields
from cutline.spec.redundancy import built_from, is_serial, remainder_share, swap_score
from cutline.spec.spec import Spec
from cutline.spec.texts import text_kind, text_levels

SAMPLE = 2_000
COUNTED = 100_000
"""Placeholders are looked for in this many rows."""
LONGEST = 200
"""Only so many characters of a cell are looked at."""
MAX_COMPARISONS = 40


def draft_spec(
    records: Records,
    ignore: Iterable[str] = (),
    one_to_one: bool = False,
    *,
    day_first: bool | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Spec:
    """Compare every column that can tell records apart, and leave blocking to estimation."""
    ignored = {require_column(records.columns, name, "the records") for name in ignore}
    placeholders, samples = {}, []
    for name in records.columns:
        if name not in ignored and _is_shared(records, name) and not is_serial(records, name):
            placeholders[name] = _placeholders(records.table[name])
            samples.append(_sample(records, name, placeholders[name]))
    samples = [sample for sample in samples if sample.values]

    fields = []
    for field in _fields(samples)[:MAX_COMPARISONS]:
        options = {
            "missing": tuple(dict.fromkeys(p for name in field.inputs for p in placeholders[name])),
            "day_first": day_first if field.kind == "date" else None,
            "decimal": decimal if field.kind == "number" else None,
        }
        fields.append(field.model_copy(update=options))
    if not fields:
        raise InputError(
            f"No column of {records.describe()} can tell records apart. Each is ignored, empty, "
            "a serial number or absent from a file; map the columns if their names differ."
        )
    by_name = {sample.name: sample for sample in samples}
    comparisons = {f.name: _comparison(f, by_name[f.inputs[0]], records) for f in fields}
    names = [by_name[f.name] for f in fields if f.kind == "name" and not f.without]
    scored = [(swap_score(a, b), a.name, b.name) for a, b in combinations(names, 2)]
    score, first, second = max(scored, default=(0.0, "", ""))
    if score > 0:
        comparisons[first] = with_swap(comparisons[first], second, both=False)
        comparisons[second] = with_swap(comparisons[second], first, both=True)
    for name in personal_fields(records, fields, by_name):
        if (field := next(f for f in fields if f.name == name)).kind == "text":
            comparisons[name] = draft_comparison(field, whole_name_levels())
        comparisons[name] = comparisons[name].model_copy(update={"personal": True})
    return Spec(
        fields=tuple(fields),
        comparisons=tuple(comparisons.values()),
        refine=True,
        one_to_one=one_to_one,
    )


def _spread(size: int, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(size, min(size, most), replace=False))


def _is_shared(records: Records, name: str) -> bool:
    """Whether the column has values in two sources, or in the only one."""
    parts = (
        records.table[name].slice(a, s.size)
        for a, s in zip(records.starts, records.sources, strict=False)
    )
    return sum(part.null_count < len(part) for part in parts) >= min(len(records.sources), 2)


def _placeholders(column: pa.ChunkedArray) -> tuple[str, ...]:
    found = pc.value_counts(column.take(_spread(len(column), COUNTED)))
    return find_placeholders(found.field("values"), found.field("counts"))


def _sample(records: Records, name: str, placeholders: tuple[str, ...]) -> ColumnSample:
    column = records.table[name]
    rows = _spread(len(column), SAMPLE)
    if column.take(rows).null_count > len(rows) - 20:
        filled = np.flatnonzero(column.is_valid())
        rows = filled[_spread(len(filled), SAMPLE)]
    cells = drop_placeholders(column.take(rows).combine_chunks(), placeholders)
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(cells, 0, LONGEST)))
    return ColumnSample(name, dict(zip(rows.tolist(), cells.to_pylist(), strict=True)))


def _fields(samples: list[ColumnSample]) -> list[Field]:
    """A field for each column or group of columns, less what only repeats other columns."""
    joined = find_split_dates(samples) + find_points(samples)
    fields = {field.inputs[0]: field for field in joined}
    single = [s for s in samples if not any(s.name in field.inputs for field in joined)]
    wholes: list[ColumnSample] = []
    # Longest first, so that a full name is made of its parts and not of a shorter full name.
    for sample in sorted(single, key=lambda s: -sum(map(len, s.values)) / len(s.values)):
        parts = built_from(sample, [s for s in single if s is not sample and s not in wholes])
        if not parts:
            fields[sample.name] = Field(name=sample.name, kind=_kind(sample))
            continue
        wholes.append(sample)
        if remainder_share(sample, parts) >= 0.1:
            name, without = f"{sample.name}_rest", tuple(part.name for part in parts)
            fields[sample.name] = Field(name=name, columns=(sample.name,), without=without)
    return [fields[sample.name] for sample in samples if sample.name in fields]


def _kind(sample: ColumnSample) -> Kind:
    return text_kind(sample, infer_kind(sample))


def _comparison(field: Field, sample: ColumnSample, records: Records) -> Comparison:
    directed = len(records.sources) > 1
    if field.kind == "number" and sample.whole_numbers(1600, 2100):
        return draft_comparison(field, close_levels("year", directed=False)[:3])
    if is_event_date(field, sample):
        return draft_comparison(field, close_levels("day", directed))
    if field.kind == "code" and sample.share(r"\+\d.*"):
        return draft_comparison(field, phone_levels())
    if field.kind in ("text", "firm", "address"):
        return draft_comparison(field, text_levels(field.kind, sample))
    return draft_comparison(field)
