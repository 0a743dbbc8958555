"""Drafting for numbers that identify: masked ones, rounded ones, and those that cannot agree."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from cutline.records import text
from cutline.records.clean import clean
from cutline.records.fields import Field
from cutline.records.meanings import hints_at, meaning
from cutline.records.partial import MASK
from cutline.records.records import Records
from cutline.records.rounding import SCIENTIFIC, rounded_share
from cutline.spec.defaults import draft_comparison, kind_levels
from cutline.spec.drafting import Drafting
from cutline.spec.kinds import ColumnSample
from cutline.spec.levels import Level
from cutline.spec.spec import Spec

FEW = 10
"""So few records may all be one entity's, and agree on everything."""
_ID = frozenset({"id", "key", "ref", "uuid", "guid", "uid"})
_MASKED = re.compile(rf"(\d*){MASK}(\d*)")


def draft_masks(draft: Drafting) -> None:
    """Compare masked numbers by what shows of them, and rounded ones not at all."""
    for field in list(draft.fields.values()):
        sample = draft.samples[field.inputs[0]]
        if field.kind != "number" and sample.share(SCIENTIFIC):
            field = field.model_copy(update={"rounded": True})
            draft.put(field, None)
        if (
            field.inputs[1:]
            or field.without
            or sample.share(r"[-+\d\s()./x*#•?]+") < 0.9
            or field.kind == "date"
            or sample.share(r".{0,3}") == 1
        ):
            continue
        code = field.model_copy(update={"kind": "code"})
        parts = [_codes(part, code) for part in draft.by_source(sample)]
        if not (visible := _visible(parts, field)):
            continue
        whole = [sum(len(v) > sum(visible) and v.isdigit() for v in part) for part in parts]
        coarse = sum(map(bool, whole)) < min(len(parts), 2)
        code = code.model_copy(update={"visible": visible, "part": "visible" if coarse else None})
        slips = [lv.model_copy(update={"steps": ("complete",)}) for lv in kind_levels("code")]
        shown = Level(metric="exact", steps=("visible",), label="same as far as shown")
        levels = kind_levels("code")[:1] if coarse else (slips[0], shown, slips[1])
        personal = hints_at(field.name, "official number")
        draft.put(code, draft_comparison(code, levels), personal)


def _codes(sample: ColumnSample, field: Field) -> list[str]:
    return list(clean(pa.array(sample.values), field).text.drop_null().to_pylist())


def _visible(parts: list[list[str]], field: Field) -> tuple[int, int] | None:
    """How many characters the masks leave at each end. A source may give the last four alone."""
    found = (_MASKED.fullmatch(value) for part in parts for value in part)
    masks = Counter((len(m[1]), len(m[2])) for m in found if m and len(m[1] + m[2]) >= 3)
    if masks and masks.most_common(1)[0][1] >= 2:
        return masks.most_common(1)[0][0]
    lengths = Counter(len(value) for part in parts for value in part)
    is_number = field.kind == "code" or hints_at(field.name, "official number")
    short, long = lengths[4], sum(count for size, count in lengths.items() if size >= 8)
    both = min(short, long) >= 0.05 * lengths.total() and short + long >= 0.9 * lengths.total()
    return (0, 4) if is_number and both else None


def left_out(records: Records, spec: Spec) -> list[str]:
    """A sentence for each column that a draft does not compare because it says nothing."""
    reasons = {
        name: why_useless(records, name) for name in records.columns if name not in spec.columns
    }
    return [f"“{name}” is not compared: {reason}." for name, reason in reasons.items() if reason]


def why_useless(records: Records, name: str) -> str | None:
    """Why a column can say nothing of any pair, if it cannot."""
    column = records.table[name]
    parts = [column[span] for span in records.spans.values()]
    parts = [part for part in parts if part.null_count < len(part)]
    if len(parts) < min(len(records.sources), 2):
        return None
    if rounded_share(column) >= 0.5:
        return "a spreadsheet has rounded its numbers"
    # A rare value in a column that is mostly empty is still a mark in common.
    full = len(records) >= FEW and column.null_count < 0.5 * len(column)
    heads = [part[:100] for part in parts]
    if full and all(pc.count_distinct(part).as_py() <= 1 for part in (*heads, *parts)):
        return f"it has one value{' in each file' * (len(parts) > 1)}"
    if _is_id(name) and _never_agrees([part.drop_null() for part in parts]):
        return "no id in it is shared" + " between files" * (len(parts) > 1)
    return None


def _is_id(name: str) -> bool:
    named = meaning(name) & _ID or re.search(
        r"(account|customer|client|record|row)id$", name.lower()
    )
    return bool(named) and not hints_at(name, "official number")


def _never_agrees(parts: list[pa.ChunkedArray]) -> bool:
    code = Field(name="id", kind="code")
    codes = [text.flat(part) for part in parts]
    if any(text.matches(text.spread(part), rf"(?i){MASK}").any() for part in codes):
        return False
    codes = [clean(part if len(parts) == 1 else part.unique(), code).text for part in codes]
    if len(parts) > 1:
        codes = [part.drop_null().unique() for part in codes]
    every = pa.concat_arrays(codes).drop_null()
    return len(every.unique()) == len(every)
