"""Drafting for dates of birth: partial and default dates, years of birth, and ages."""

from collections import Counter

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints
from cutline.errors import InputError
from cutline.records.clean import clean
from cutline.records.codes import combine
from cutline.records.dates import date_order
from cutline.records.fields import Field, Key
from cutline.records.partial import AGE
from cutline.records.text import JOIN
from cutline.records.values import Values
from cutline.spec.defaults import draft_comparison, kind_levels
from cutline.spec.drafting import Drafting
from cutline.spec.kinds import MOST, find_split_dates, is_event_date
from cutline.spec.levels import Level

DEFAULT_DAYS = {
    **dict.fromkeys(("01-01", "07-01", "06-30", "06-15", "12-31"), 5 / 365),
    **dict.fromkeys(("01", "15"), 4 / 30),
}
"""The days that clerks enter for unknown ones, each with the share of dates that gives it away."""
LEAST_HEAP = 6
_YEAR = r"(1\d{3}|20\d\d)"


def draft_births(draft: Drafting) -> None:
    """Compare whatever the sources know of a birth, as finely as both know it."""
    for field in list(draft.fields.values()):
        if field.kind == "date" and not is_event_date(field, draft.samples[field.inputs[0]]):
            _put(draft, [field])
    readings = _birth_readings(draft)
    ages = [n for n in draft.columns("age") if draft.samples[n].share(AGE) >= MOST]
    if ages and (aged := _aged(draft, ages[0], readings)):
        readings.append(aged)
    elif ages and not readings and ages[0] in draft.fields:
        _put_ages(draft, draft.fields[ages[0]])
    if readings and draft.is_shared(name for field in readings for name in field.inputs):
        for field in readings[1:]:
            draft.drop(field.name)
        _put(draft, readings, personal=True)


def _birth_readings(draft: Drafting) -> list[Field]:
    """The ways in which the sources give a birth, finest first."""
    split = find_split_dates(list(draft.samples.values()), draft.records.columns)
    found = [draft.field_of(name) for name in draft.columns("birth")]
    split = [field for field in split if field.inputs[0] in draft.columns("birthyear")]
    found += [draft.field_of(*field.inputs, name=field.name) for field in split]
    used = {name for field in found for name in field.inputs}
    found += [draft.field_of(name) for name in draft.columns("birthyear") if name not in used]
    found = [field for field in found if draft.samples[field.inputs[0]].share(r".*\d\d.*") >= MOST]
    dates = [f.model_copy(update={"kind": "date", "day_first": draft.day_first}) for f in found]
    return [f for f in dates if len(_cleaned(draft, f, readable=True)) >= 0.5 * _size(draft, f)]


def _size(draft: Drafting, field: Field) -> int:
    return len(draft.samples[field.inputs[0]].values)


def _cleaned(draft: Drafting, field: Field, readable: bool = False) -> list[str]:
    """The sampled dates, with the partial ones read."""
    first, *others = (draft.samples[name].cells for name in field.inputs)
    cells = (JOIN.join(part.get(row) or "" for part in (first, *others)) for row in first)
    values = pa.array(cells if others else filter(None, first.values()), pa.string())
    options = {"partial": True, "day_first": date_order(values) is not False}
    cleaned = clean(values, field.model_copy(update=options))
    assert cleaned.numbers is not None
    dates = cleaned.text.filter(pa.array(np.isfinite(cleaned.numbers) | (not readable)))
    return list(dates.drop_null().to_pylist())


def _put(draft: Drafting, readings: list[Field], personal: bool = False) -> None:
    dates = [_cleaned(draft, field) for field in readings]
    readings = [
        field.model_copy(update={"default_days": _default_days(own)})
        for field, own in zip(readings, dates, strict=True)
    ]
    lengths = Counter(len(date) for own in dates for date in own)
    if len(readings) == 1 and not (readings[0].default_days or lengths[4] or lengths[7]):
        draft.put(readings[0], draft_comparison(readings[0]), personal)
        return
    fine = [
        name
        for field in readings
        if field.aged_in is None
        for name in field.inputs[:1]
        for part in draft.by_source(draft.samples[name])
        if len(field.inputs) > 1 or part.share(rf"{_YEAR}(\.0)?") < 0.95
    ]
    coarse = len(fine) < min(len(draft.records.sources), 2)
    options = {"partial": True, "part": "year" if coarse else None}
    # Where dates are often unknown, 1 January is doubtful even if it makes no heap.
    days = [{"default_days": each.default_days or ("01-01",) * (not coarse)} for each in readings]
    field = draft.first_of(
        [each.model_copy(update=options | own) for each, own in zip(readings, days, strict=True)]
    )
    levels = _YEAR_LEVELS if coarse else _partial_levels(yearless=bool(lengths[6]))
    draft.put(field, draft_comparison(field, levels), personal)


_YEAR_LEVELS = (
    Level(metric="gap", cut=410, label="a year apart"),
    Level(metric="gap", cut=1140, label="within 3 years"),
)


def _partial_levels(yearless: bool) -> tuple[Level, ...]:
    """Only whole dates can show a typing error: two years are often one edit apart."""
    one, swapped, near, two, year = (
        level
        if level.metric == "gap"
        else level.model_copy(update={"steps": ("complete", *level.steps)})
        for level in kind_levels("date")
    )
    known = Level(metric="start", cut=1, label="same as far as known")
    birthday = Level(metric="exact", steps=("month_day",), label="same day and month")
    return (one, swapped, known, *[birthday] * yearless, near, two, year)


def _default_days(dates: list[str]) -> tuple[str, ...]:
    dates, found = [date for date in dates if len(date) == 10], []
    for day, share in DEFAULT_DAYS.items():
        ending = f"-{day}"
        heap = [date for date in dates if date.endswith(ending)]
        # Many records of a few people make a heap too, but of a few dates.
        if len(heap) >= max(LEAST_HEAP, share * len(dates)) and len(set(heap)) >= 3:
            found.append(day)
            dates = [date for date in dates if not date.endswith(ending)]
    return tuple(found)


def _aged(draft: Drafting, column: str, births: list[Field]) -> Field | None:
    """The ages as years of birth, if some column or the births themselves show when they held."""
    ages = _ages(draft, column)
    filled = np.isfinite(ages)
    dated = [
        sample.name
        for sample in draft.samples.values()
        if sample.name not in {name for field in births for name in field.inputs}
        and sample.share(rf"{_YEAR}|(.*\D)?{_YEAR}[-/. ].*|.*[-/. ]{_YEAR}( .*)?") >= MOST
        and draft.records.filled([sample.name])[filled].mean() >= MOST
    ]
    options = [draft.field_of(column, kind="date", aged_in=name) for name in dated[:4]]
    people = _people(draft, column)
    if births:
        born = _years(draft, draft.first_of(births))
    else:
        return next(iter(_steadier(draft, options, ages, people)), None)
    born = np.where(np.isfinite(born), born, _of_namesake(born, people))
    if (year := _commonest(born + ages)) is not None:
        options.insert(0, draft.field_of(column, kind="date", aged_in=year))
    fits = [int((np.abs(_years(draft, field) - born) <= 1).sum()) for field in options]
    if not fits or max(fits) < 0.3 * np.isfinite(born + ages).sum():
        return None
    # A column still holds for the next extract, so it is preferred to a year that fits as well.
    return [field for field, fit in zip(options, fits, strict=True) if fit >= 0.98 * max(fits)][-1]


def _steadier(draft: Drafting, options: list[Field], ages: Floats, people: Ints) -> list[Field]:
    """The readings under which namesakes agree more often than their ages do."""

    def agreeing(values: Floats) -> int:
        return int((np.abs(values - _of_namesake(values, people)) <= 1).sum())

    return [field for field in options if agreeing(_years(draft, field)) > agreeing(ages)]


def _put_ages(draft: Drafting, field: Field) -> None:
    """Ages alone, which have all moved alike if one file was taken years after the other."""
    ages = _ages(draft, field.name)
    first = np.arange(len(ages)) < draft.records.starts[1]
    earlier = _of_namesake(np.where(first, ages, np.nan), _people(draft, field.name))
    shift = _commonest((ages - earlier)[~first]) or 0
    metric, word = ("rise", "older") if shift > 0 else ("fall", "younger")
    steps = {1: "within a year", 3: "within 3 years"}
    levels = [Level(metric="gap", cut=cut, label=label) for cut, label in steps.items()]
    if (years := abs(shift)) > 1:
        steps = {years - 2: f"{word} by less", years + 1: f"{word} by about {years} years"}
        levels = [Level(metric=metric, cut=cut, label=label) for cut, label in steps.items() if cut]
    field = field.model_copy(update={"kind": "number"})
    draft.put(field, draft_comparison(field, tuple(levels)), personal=True)


def _years(draft: Drafting, field: Field) -> Floats:
    """Each record's year of birth, or NaN."""
    options = {"partial": True, "part": "year", "otherwise": ()}
    readings = [each.model_copy(update=options) for each in field.readings]
    try:
        column = Values(draft.records, [draft.first_of(readings)]).column(Key(field=field.name))
    except InputError:
        return np.full(len(draft.records), np.nan)
    return np.asarray(np.append(np.asarray(column.text.cast(pa.float64())), np.nan)[column.codes])


def _ages(draft: Drafting, column: str) -> Floats:
    return 2000 - _years(draft, draft.field_of(column, kind="date", aged_in=2000))


def _people(draft: Drafting, age: str) -> Ints:
    """One code for the records that are probably one person's, by their names or another field."""
    fields = [field for field in draft.fields.values() if field.part in ("given", "family")]
    others = [
        f for f in draft.fields.values() if f.name != age and f.kind not in ("date", "number")
    ]
    others.sort(key=lambda field: len(draft.samples[field.inputs[0]].counts))
    fields = fields[:2] or others[-2:]
    values = Values(draft.records, fields)
    codes = [values.column(Key(field=field.name)).codes for field in fields]
    return combine(codes, len(draft.records))


def _of_namesake(values: Floats, people: Ints) -> Floats:
    """For each record, the value of the one other record with its code that has a value."""
    known = np.isfinite(values) & (people >= 0)
    size = len(people) + 1
    counts = np.bincount(people[known], minlength=size)[people] - known
    sums = np.bincount(people[known], values[known], size)[people] - np.where(known, values, 0)
    return np.where((counts == 1) & (people >= 0), sums, np.nan)


def _commonest(values: Floats) -> int | None:
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    return int(distinct[counts.argmax()]) if len(distinct) else None
