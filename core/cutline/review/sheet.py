"""What an analyst reads: a line for each field, with the values side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from cutline.arrays import Ints
from cutline.engine.scoring.explain import Term
from cutline.records.clean import clean
from cutline.records.fields import Field
from cutline.review.differences import Marked, align, align_dates, one_line
from cutline.review.fingerprints import take
from cutline.review.shown import Shown
from cutline.spec.levels import Comparison

Agreement = Literal["same", "similar", "differs", "missing", ""]

_MOST_VALUES = 6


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


@dataclass(frozen=True)
class Subject:
    """A line's name, the columns that it shows, and the comparison that weighs them."""

    name: str
    columns: tuple[str, ...]
    field: Field
    comparison: Comparison | None = None


def subjects(shown: Shown) -> list[Subject]:
    """The model's comparisons, then every other column that is shown."""
    spec, columns = shown.run.model.spec, shown.columns
    found = []
    for comparison in spec.comparisons:
        subject = comparison.subject
        if comparison.fields and subject not in comparison.fields:
            subject = comparison.fields[0]
        inputs = tuple(name for name in spec.field(subject).all_inputs if name in columns)
        found.append(Subject(comparison.name, inputs, spec.field(subject), comparison))
    covered = {name for s in found for name in s.columns if not _whole_reading(s.field, name)}
    return found + [
        Subject(name, (name,), spec.field(name)) for name in columns if name not in covered
    ]


def values(shown: Shown, numbers: Ints, wanted: Sequence[Subject]) -> list[list[str | None]]:
    """For each subject, its value in each of some records, as typed."""
    columns = take(shown.records.table, numbers).to_pydict() if shown.columns else {}
    found = []
    for subject in wanted:
        parts = [_typed(subject, name, columns[name]) for name in subject.columns]
        cells = ((part[row] for part in parts) for row in range(len(numbers)))
        found.append([" ".join(filter(None, own)).strip() or None for own in cells])
    return found


def _whole_reading(field: Field, column: str) -> Field | None:
    """How the field takes its part of a name from this column, if it does."""
    return next((each for each in field.readings if each.whole and each.inputs == (column,)), None)


def _typed(subject: Subject, column: str, cells: list[str | None]) -> list[str | None]:
    """The cells, or of whole names the words that make up the subject's part."""
    reading = _whole_reading(subject.field, column) if subject.comparison else None
    if reading is None:
        return cells
    parts = clean(pa.array(cells, pa.string()), reading).text.to_pylist()
    words = [(cell or "").replace(",", " ").split() for cell in cells]
    every = pa.array([word for own in words for word in own], pa.string())
    plain = clean(every, Field(name=column, kind="name")).text
    cleaned = dict(zip(every.to_pylist(), plain.to_pylist(), strict=True))
    return [
        part and (" ".join(w for w in own if f" {cleaned[w]} " in f" {part} ") or part)
        for own, part in zip(words, parts, strict=True)
    ]


def pair_lines(shown: Shown, pair: Ints, terms: Sequence[Term]) -> list[Line]:
    """Two records with their differences marked. Without `terms`, nothing of the model shows."""
    wanted = [subject for subject in subjects(shown) if subject.columns or terms]
    lines = []
    for subject, (left, right) in zip(wanted, values(shown, pair, wanted), strict=True):
        cells = _cells(subject.field, left, right) if subject.columns else (Marked(""), Marked(""))
        mine = [term for term in terms if term.comparison == subject.name]
        gamma = next((term.gamma for term in mine if term.gamma is not None), None)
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
    return lines


def group_lines(shown: Shown, groups: Sequence[Ints]) -> list[Line]:
    """Each group's values, commonest first. A value that no other group has is marked."""
    wanted = [subject for subject in subjects(shown) if subject.columns]
    by_group = [values(shown, group, wanted) for group in groups]
    lines = []
    for place, subject in enumerate(wanted):
        counts = [Counter(filter(None, group[place])) for group in by_group]
        folded = [{text.casefold() for text in count} for count in counts]
        cells = tuple(
            _tally(count, set().union(*folded[:own], *folded[own + 1 :]))
            for own, count in enumerate(counts)
        )
        lines.append(Line(subject.name, cells))
    return lines


def _cells(field: Field, left: str | None, right: str | None) -> tuple[Marked | None, ...]:
    """Nothing differs from a blank or from a placeholder."""
    placeholders = {word.casefold() for word in field.missing}
    if left is None or right is None or placeholders & {left.casefold(), right.casefold()}:
        return tuple(None if text is None else Marked(one_line(text)) for text in (left, right))
    return align_dates(left, right) if field.kind == "date" else align(left, right)


def _tally(counts: Counter[str], elsewhere: set[str]) -> Marked | None:
    text, spans = "", []
    for value, count in counts.most_common(_MOST_VALUES):
        text += ",  " if text else ""
        start, text = len(text), text + one_line(value)
        if elsewhere and value.casefold() not in elsewhere:
            spans.append((start, len(text)))
        text += f" ×{count}" if count > 1 else ""
    if len(counts) > _MOST_VALUES:
        text += f",  +{len(counts) - _MOST_VALUES} more"
    return Marked(text, tuple(spans), anchored=True) if text else None


def _level(comparison: Comparison, gamma: int) -> tuple[Agreement, str]:
    if gamma < 0:
        return "missing", ""
    level = comparison.level(gamma)
    if level.always:
        return "differs", ""
    if level.metric == "exact" and not level.steps and not level.other:
        return "same", ""
    return "similar", level.title
