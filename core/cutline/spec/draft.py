"""A spec drafted from the names and contents of the columns."""

import re
from collections.abc import Iterable
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.records.fields import Field
from cutline.records.headers import require_column
from cutline.records.lots import draw_lots
from cutline.records.meanings import meaning, role
from cutline.records.placeholders import drop_placeholders, placeholders_in
from cutline.records.records import Records
from cutline.spec.births import draft_births
from cutline.spec.defaults import close_levels, draft_comparison, phone_levels
from cutline.spec.drafting import Drafting
from cutline.spec.identifiers import draft_masks, why_useless
from cutline.spec.kinds import (
    ZEROS,
    ColumnSample,
    find_points,
    find_split_dates,
    infer_kind,
    is_event_date,
)
from cutline.spec.leads import with_leads_by_square_root
from cutline.spec.levels import Comparison
from cutline.spec.names import draft_names
from cutline.spec.personal import personal_fields
from cutline.spec.recodings import draft_recodings
from cutline.spec.redundancy import built_from, is_serial, remainder_share
from cutline.spec.spec import Spec
from cutline.spec.stand_ins import draft_stand_ins
from cutline.spec.text_drafting import draft_texts
from cutline.spec.texts import is_prose, text_kind, text_levels

SAMPLE = 2_000
COUNTED = 100_000
"""Placeholders are looked for in this many rows."""
LONGEST = 200
"""Only so many characters of a cell are looked at."""
MAX_COMPARISONS = 40
_RULES = (draft_names, draft_births, draft_masks, draft_stand_ins, draft_texts, draft_recodings)
_PRICE = {"price", "prix", "preis", "precio", "prezzo", "prijs"}
"""A price of 0 is one that the catalogue does not know."""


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
    draft = Drafting(records, {}, {}, day_first)
    lots = draw_lots(records)
    counted, sampled = lots.sample(COUNTED), lots.sample(SAMPLE)
    for name in records.columns:
        wanted = role(name) or draft.is_shared([name])
        if wanted and name not in ignored and not is_serial(records, name):
            draft.placeholders[name] = placeholders_in(records.table[name].take(counted))
            if (sample := _sample(records, name, sampled, draft.placeholders[name])).values:
                draft.samples[name] = sample
    shared = [sample for name, sample in draft.samples.items() if draft.is_shared([name])]
    telling = [sample for sample in shared if not why_useless(records, sample.name)]
    # Rows that are all the same are one entity, which only their constant columns can show.
    telling = telling or [sample for sample in shared if len(sample.counts) == 1]

    for field in _fields(telling, records)[:MAX_COMPARISONS]:
        spelt = {value for name in field.inputs for value in draft.samples[name].counts}
        unknown = field.kind == "point" or (field.kind == "number" and _PRICE & meaning(field.name))
        zeros = sorted(filter(re.compile(ZEROS).fullmatch, spelt)) if unknown else ()
        options = {
            "missing": (*draft.field_of(*field.inputs).missing, *zeros),
            "day_first": day_first if field.kind == "date" else None,
            "decimal": decimal if field.kind == "number" else None,
        }
        field = field.model_copy(update=options)
        draft.put(field, _comparison(field, draft.samples[field.inputs[0]], records))
    _join_addresses(draft)
    for name in personal_fields(records, list(draft.fields.values()), draft.samples):
        draft.put(draft.fields[name], draft.comparisons[name], personal=True)
    for rule in _RULES:
        rule(draft)
    if not draft.comparisons:
        raise InputError(
            f"No column of {records.describe()} can tell records apart. Each is ignored, empty, "
            "constant, a serial number or absent from a file. Map the columns if their names "
            "differ."
        )
    fields = sorted(draft.fields.values(), key=lambda f: records.columns.index(f.inputs[0]))
    spec = Spec(
        fields=tuple(fields),
        comparisons=tuple(draft.comparisons[f.name] for f in fields if f.name in draft.comparisons),
        refine=True,
        one_to_one=one_to_one,
        choose_partners=len(records.sources) == 2 and not one_to_one,
    )
    return with_leads_by_square_root(spec, records)


def _join_addresses(draft: Drafting) -> None:
    """Compare one file's address with another's house number and street."""
    whole, number, street = (
        [name for name in draft.columns(role) if not draft.is_shared([name])][:1]
        for role in ("address", "housenumber", "street")
    )
    if whole and street and draft.is_shared(whole + street):
        readings = [draft.field_of(*names, kind="address") for names in (whole, number + street)]
        field = draft.first_of(readings)
        draft.put(field, _comparison(field, draft.samples[field.name], draft.records))


def _sample(records: Records, name: str, rows: Ints, placeholders: tuple[str, ...]) -> ColumnSample:
    column = records.table[name]
    if column.take(rows).null_count > len(rows) - 20:
        rows = draw_lots(records).sample(SAMPLE, np.asarray(column.is_valid()))
    cells = drop_placeholders(column.take(rows).combine_chunks(), placeholders)
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(cells, 0, LONGEST)))
    return ColumnSample(name, dict(zip(rows.tolist(), cells.to_pylist(), strict=True)))


def _fields(samples: list[ColumnSample], records: Records) -> list[Field]:
    """A field for each column or group of columns, less what only repeats other columns."""
    joined = find_split_dates(samples, records.columns) + find_points(samples)
    fields = {field.inputs[0]: field for field in joined}
    single = [s for s in samples if not any(s.name in field.inputs for field in joined)]
    wholes: list[ColumnSample] = []
    # Longest first, so that a full name is made of its parts and not of a shorter full name.
    for sample in sorted(single, key=lambda s: -sum(map(len, s.values)) / len(s.values)):
        parts = built_from(sample, [s for s in single if s is not sample and s not in wholes])
        if not parts:
            kind = text_kind(sample, infer_kind(sample))
            fields[sample.name] = Field(name=sample.name, kind=kind)
            continue
        wholes.append(sample)
        if remainder_share(sample, parts) >= 0.1:
            name, without = f"{sample.name}_rest", tuple(part.name for part in parts)
            kind = "prose" if is_prose(sample) else "text"
            fields[sample.name] = Field(
                name=name, kind=kind, columns=(sample.name,), without=without
            )
    return [fields[sample.name] for sample in samples if sample.name in fields]


def _comparison(field: Field, sample: ColumnSample, records: Records) -> Comparison:
    directed = len(records.sources) > 1
    if field.kind == "number" and sample.whole_numbers(1600, 2100):
        return draft_comparison(field, close_levels("year", directed=False)[:3])
    if is_event_date(field, sample):
        return draft_comparison(field, close_levels("day", directed))
    if field.kind == "code" and sample.share(r"\+\d.*"):
        return draft_comparison(field, phone_levels())
    if field.kind in ("text", "firm", "address", "prose"):
        return draft_comparison(field, text_levels(field.kind, sample))
    return draft_comparison(field)
