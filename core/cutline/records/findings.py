"""What cleaning did that a person should hear about, for a run with no profile on show."""

from collections.abc import Iterable

import numpy as np

from cutline.records import text
from cutline.records.dates import MONTHS
from cutline.records.fields import Field, Key
from cutline.records.headers import counted, listed
from cutline.records.partial import INCOMPLETE
from cutline.records.values import Values

UNREADABLE = {"date": "impossible date", "number": "non-number", "point": "unreadable point"}


def findings(values: Values, fields: Iterable[Field]) -> list[str]:
    """Sentences on placeholders and unreadable values. Raises if a column is still ambiguous."""
    sentences, fields = [], list(fields)
    if stock := [field.name for field in fields if field.stand_ins]:
        sentences.append(
            "Some records have a stock name such as John Doe. There, the stock values in "
            f"{listed(stock)} count as missing."
        )
    for field in fields:
        if special := preparation(field.model_copy(update={"stand_ins": None})):
            sentences.append(f"“{field.name}”: {'; '.join(special)}.")
        if field.missing:
            sentences.append(f"In “{field.name}”, these count as missing: {listed(field.missing)}.")
        if field.keep_blanks and not field.clean and field.inputs[0] in values.records.with_blanks:
            sentences.append(
                f"“{field.name}” has blank text, which counts as a value, as in Splink."
            )
        if field.kind not in ("date", "number"):
            continue
        column = values.column(Key(field=field.name))
        assert column.numbers is not None
        unread = np.flatnonzero(np.isnan(column.numbers))
        if field.kind == "date":
            unread = unread[~text.matches(column.text.take(unread), INCOMPLETE)]
        if len(unread):
            amount = counted(int(column.counts[unread].sum()), UNREADABLE[field.kind])
            example = column.text[int(unread[0])].as_py()
            sentences.append(f"“{field.name}” has {amount}, such as “{example}”, compared as text.")
    return sentences


def preparation(field: Field) -> list[str]:
    """Phrases for what cleaning does to this field beyond the usual for its kind."""
    phrases = [
        f"{'where that is empty, ' * (reading is not field)}{source}"
        for reading in field.readings
        if (source := _source(reading, named=reading is not field))
    ]
    if field.part == "year":
        phrases.append("only the year is compared")
    elif field.default_days:
        days = (f"day {day}" if len(day) == 2 else _day(day) for day in field.default_days)
        phrases.append(f"{' or '.join(days)} stands for an unknown day")
    if field.visible:
        which = "all numbers" if field.part == "visible" else "masked numbers"
        ends = zip(("first", "last"), field.visible, strict=True)
        shown = " and ".join(f"{end} {count}" for end, count in ends if count)
        phrases.append(f"{which} are compared by their {shown} characters")
    if field.rounded:
        phrases.append("numbers that a spreadsheet rounded count as missing")
    if field.stand_ins:
        what = "stock values count" if field.stand_ins.values else "it counts"
        phrases.append(f"under a stock name such as John Doe, {what} as missing")
    return phrases


def _source(field: Field, named: bool) -> str:
    columns = listed(field.inputs)
    if field.aged_in is not None:
        when = f"at “{field.aged_in}”" if isinstance(field.aged_in, str) else f"in {field.aged_in}"
        return f"the year of birth from the ages in {columns} {when}"
    if field.whole:
        part = "Jr, Sr or a twin’s letter" if field.part == "suffix" else f"the {field.part} name"
        return f"{part} from {columns}"
    return f"the value in {columns}" * named


def _day(month_day: str) -> str:
    month, day = map(int, month_day.split("-"))
    return f"{day} {MONTHS[month - 1].title()}"
