"""What an analyst reads: a line for each field, with the values side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import pyarrow as pa
import pyarrow.compute as pc

from cutline.access.access import RESTRICTED
from cutline.arrays import Ints
from cutline.engine.scoring.explain import Term
from cutline.records.clean import clean
from cutline.records.fields import Field
from cutline.review.differences import Marked, align, one_line
from cutline.review.fingerprints import take
from cutline.review.shown import ADDRESS, RELATION, Shown, header_terms
from cutline.spec.levels import Comparison

Agreement = Literal["same", "similar", "differs", "missing", ""]

_NAMING = ("name", "firm", "text", "prose")
_SLIGHT = 0.5
"""Agreement that weighs fewer bits than this tells a reader nothing."""


@dataclass(frozen=True)
class Line:
    """One field. A value is None when it is missing."""

    name: str
    values: tuple[Marked | None, ...]
    agreement: Agreement = ""
    detail: str = ""
    """The level in words, or why there is none."""
    share: float | None = None
    """The agreed value's share of the records."""
    bits: float | None = None
    importance: int = 2
    """2 for evidence, 1 for what only gives background, and 0 for what says nothing."""


@dataclass(frozen=True)
class Subject:
    """A line's name, the columns that it shows, and the comparison that weighs them."""

    name: str
    columns: tuple[str, ...]
    field: Field
    comparison: Comparison | None = None

    @property
    def is_place(self) -> bool:
        return header_terms(self.name) <= ADDRESS or self.field.kind in ("address", "postcode")

    @property
    def is_trait(self) -> bool:
        """One of a few values, such as a status, that true matches often differ in. Sex is not."""
        is_sex = self.field.part == "sex" or "sex" in header_terms(self.name)
        return self.field.kind == "category" and not is_sex

    def is_value(self, text: str | None) -> bool:
        """Neither blank nor a placeholder."""
        return bool(text) and str(text).casefold() not in map(str.casefold, self.field.missing)


_SUBJECTS: WeakKeyDictionary[Shown, list[Subject]] = WeakKeyDictionary()
"""Kept because review asks several times after every key."""


def subjects(shown: Shown) -> list[Subject]:
    """The model's comparisons, then every other column that is shown."""
    if shown not in _SUBJECTS:
        _SUBJECTS[shown] = _find_subjects(shown)
    return list(_SUBJECTS[shown])


def _find_subjects(shown: Shown) -> list[Subject]:
    spec, columns = shown.run.model.spec, shown.columns
    found = []
    for comparison in spec.comparisons:
        subject = comparison.subject
        if comparison.fields and subject not in comparison.fields:
            subject = comparison.fields[0]
        inputs = tuple(name for name in spec.field(subject).all_inputs if name in columns)
        found.append(Subject(comparison.name, inputs, spec.field(subject), comparison))
    covered = {name for s in found for name in s.columns if not _is_source(s.field, name)}
    return found + [
        Subject(name, (name,), spec.field(name)) for name in columns if name not in covered
    ]


def identifying(shown: Shown) -> list[Subject]:
    """The subjects with values, those that say most of who a record is coming first."""

    def rank(subject: Subject) -> int:
        field, own = subject.field, header_terms(subject.columns[0])
        if subject.is_place:
            return 4
        if field.kind == "name" or (subject.comparison and subject.comparison.personal):
            return 0 if field.kind in _NAMING else 1
        if field.part == "sex" or own & {"sex", *RELATION}:
            return 2
        return 3 if field.kind in _NAMING else 6 if field.kind == "category" else 5

    def is_sparse(subject: Subject) -> bool:
        table = shown.run.records.table
        return sum(len(table) - table[name].null_count for name in subject.columns) < len(table) / 4

    filled = (subject for subject in subjects(shown) if subject.columns)
    return sorted(filled, key=lambda subject: (is_sparse(subject), rank(subject)))


def names(shown: Shown, numbers: Ints) -> pa.Array:
    """What each of any number of records is called, such as `Ann B Lee`.

    Where nothing names a record, as in a survey, it goes by its first few values.
    """
    first = identifying(shown)[:4]
    named = [each for each in first if each.field.kind == "name"]
    named = named or [each for each in first[:1] if each.field.kind in _NAMING]
    gap, named = " " if named else " · ", named or first
    columns = [name for name in shown.columns if any(name in each.columns for each in named)]
    parts = [shown.records.table[name].take(numbers).cast(pa.string()) for name in columns]
    # Skipping nulls, Arrow would drop a row that has nothing else.
    blank = pa.repeat("", len(numbers))
    return pc.utf8_trim(pc.binary_join_element_wise(blank, *parts, gap, null_handling="skip"), gap)


def values(shown: Shown, numbers: Ints, wanted: Sequence[Subject]) -> list[list[str | None]]:
    """For each subject, its value in each of some records, as typed."""
    columns = take(shown.records.table, numbers).to_pydict() if shown.columns else {}
    found = []
    for subject in wanted:
        texts: list[str | None] = [None] * len(numbers)
        readings = subject.field.readings if subject.comparison else (Field(name=subject.name),)
        for reading in readings:
            parts = [_typed(reading, columns[name]) for name in reading.inputs if name in columns]
            for row, own in enumerate(zip(*parts, strict=True)):
                texts[row] = texts[row] or " ".join(filter(None, own)).strip() or None
        found.append(texts)
    return found


def _is_source(field: Field, column: str) -> bool:
    """Whether the field only draws on the column, which then needs a line of its own."""
    return any(
        column in each.inputs
        and (each.whole or each.part == "suffix" or (each.aged_in and each is not field))
        for each in field.readings
    )


def _typed(reading: Field, cells: list[str | None]) -> list[str | None]:
    """The cells, or of whole names the words that make up the reading's part."""
    if reading.aged_in is not None:
        return [cell and f"aged {cell}" for cell in cells]
    if not (reading.whole or reading.part == "suffix") or not any(cells):
        return cells
    parts: list[str | None] = clean(pa.array(cells, pa.string()), reading).text.to_pylist()
    if not any(parts):
        return parts
    words = [(cell or "").replace(",", " ").split() for cell in cells]
    every = pa.array([word for own in words for word in own], pa.string())
    plain = clean(every, Field(name=reading.name, kind="name")).text
    cleaned = dict(zip(every.to_pylist(), plain.to_pylist(), strict=True))
    return [
        part and (" ".join(w for w in own if f" {cleaned[w]} " in f" {part} ") or part)
        for own, part in zip(words, parts, strict=True)
    ]


def pair_lines(shown: Shown, pair: Ints, terms: Sequence[Term]) -> list[Line]:
    """Two records with their differences marked. Without `terms`, nothing of the model shows."""
    wanted = [each for each in subjects(shown) if each.columns or terms or _hidden(shown, each)]
    lines = []
    for subject, (left, right) in zip(wanted, values(shown, pair, wanted), strict=True):
        cells = _cells(subject, left, right) if subject.columns else (Marked(""), Marked(""))
        mine = [term for term in terms if term.comparison == subject.name]
        gamma = next((term.gamma for term in mine if term.gamma is not None), None)
        if _hidden(shown, subject):
            told = _agreement(shown, pair, subject)
            # A blind question has no column for agreement, so the cells say it.
            mask = Marked(f"{RESTRICTED} {'' if terms else told}".strip())
            cells = cells if subject.columns else (mask, mask)
            weight = sum(term.bits for term in mine) if mine else None
            lines.append(Line(subject.name, cells, told, bits=weight))
            continue
        if subject.comparison is None or gamma is None:
            lines.append(Line(subject.name, cells))
            continue
        share = next((term.share for term in mine if term.share), None)
        bits = sum(term.bits for term in mine)
        agreement, detail = _level(subject.comparison, gamma)
        if subject.columns and agreement == "same" and left is None:
            detail = "both blank"
        elif agreement == "missing" and subject.field.without and left and right:
            detail = "one adds no word to the other fields"
        lines.append(Line(subject.name, cells, agreement, detail, share, bits))
    return [
        replace(line, importance=_importance(line, subject, shown))
        for line, subject in zip(lines, wanted, strict=True)
    ]


def _hidden(shown: Shown, subject: Subject) -> bool:
    return any(name in shown.hidden for name in subject.field.all_inputs)


def _agreement(shown: Shown, pair: Ints, subject: Subject) -> Agreement:
    """All that is told of a restricted column. Its level, or its rarity, would say more."""
    if subject.comparison is None or not shown.run.can_score:
        return ""
    terms = shown.run.explain(int(pair[0]), int(pair[1]))
    gammas = (t.gamma for t in terms if t.comparison == subject.name and t.gamma is not None)
    return _level(subject.comparison, next(gammas, -1))[0]


def _importance(line: Line, subject: Subject, shown: Shown) -> int:
    if _hidden(shown, subject):
        return 1 if line.agreement in ("missing", "") else 2
    present = [value for value in line.values if value and subject.is_value(value.text)]
    differs, is_trait = any(value.spans for value in present), subject.is_trait
    if line.bits is not None and abs(line.bits) >= _SLIGHT:
        return 2
    if len(present) < len(line.values):
        return len(present)
    if subject.comparison is None:
        return 2 if differs and subject.name not in shown.compared else 1
    if line.bits is None:
        return 2 if differs or not is_trait else 1
    return 0 if is_trait else 2 if differs else 1


def _cells(subject: Subject, left: str | None, right: str | None) -> tuple[Marked | None, ...]:
    """Nothing differs from a blank or from a placeholder."""
    if left and right and subject.is_value(left) and subject.is_value(right):
        return align(left, right, subject.field.kind)
    return tuple(None if text is None else Marked(one_line(text)) for text in (left, right))


def _level(comparison: Comparison, gamma: int) -> tuple[Agreement, str]:
    if gamma < 0:
        return "missing", ""
    level = comparison.level(gamma)
    if level.always:
        return "differs", ""
    if level.metric == "exact" and not level.steps and not level.other:
        return "same", ""
    return "similar", level.title
