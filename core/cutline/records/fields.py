"""Fields: how columns of text become values that can be compared."""

from typing import Annotated, Literal

from pydantic import NonNegativeInt, StringConstraints, model_validator

from cutline.document import Document

Kind = Literal[
    "name", "text", "firm", "address", "prose", "category", "code", "postcode", "email", "date",
    "number", "list", "point",
]  # fmt: skip


Part = Literal["given", "middle", "family", "suffix", "sex", "year", "visible"]
DefaultDay = Annotated[str, StringConstraints(pattern=r"^((0[1-9]|1[0-2])-)?[0-3]\d$")]
Order = Literal["given first", "family first"]


class StandIns(Document):
    """What counts as missing in the records that have a stock name, such as John Doe."""

    names: tuple[tuple[str, ...], ...]
    """Where the name is: a column of whole names, or the columns of given and family names."""
    values: tuple[str, ...] = ()
    """The cleaned values that are stock too. Empty means every value."""


class Field(Document):
    """One thing known about a record, read from one column or several.

    Several columns are joined in order: year, month and day for a date, latitude and longitude
    for a point, and words for any other kind.
    """

    name: str
    kind: Kind = "text"
    columns: tuple[str, ...] = ()
    """Empty means the column called `name`."""
    clean: bool = True
    """False compares the text exactly as typed."""
    keep_blanks: bool = False
    """With `clean` off: empty or blank text is a value like any other, as it is in Splink."""
    missing: tuple[str, ...] = ()
    """Placeholders, such as `unknown`, that count as no value."""
    day_first: bool | None = None
    """How `04/03/1980` is read. None lets the column settle it."""
    date_format: str | None = None
    """A strptime pattern. When given, no other spelling is a date."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. None lets the column settle it."""
    synonyms: tuple[tuple[str, ...], ...] = ()
    """Groups of values, such as nicknames, that the `synonym` step makes equal."""
    without: tuple[str, ...] = ()
    """Columns whose words are taken out, to leave what a full name adds to its parts."""
    part: Part | None = None
    """What is kept of each value: a part of a person's name without titles and stand-ins, `m` or
    `f`, a date's year, or what a mask leaves `visible`."""
    whole: Order | None = None
    """Set when the column holds whole names, to their order where they have no comma."""
    nicknames: str = ""
    """For the `nickname` step, beside the synonyms: `william: bill will; robert: bob`."""
    partial: bool = False
    """A date may lack its day, its month or its year."""
    default_days: tuple[DefaultDay, ...] = ()
    """With `partial`: days that stand for unknown ones, as `01-01` or, in any month, `15`."""
    aged_in: int | str | None = None
    """The column holds ages, in this year or at the dates in this column. They give birth years."""
    visible: tuple[NonNegativeInt, NonNegativeInt] | None = None
    """Some numbers are masked, and show so many characters at their start and at their end."""
    rounded: bool = False
    """Numbers that a spreadsheet rounded, such as `4.1E+16`, are missing."""
    stand_ins: StandIns | None = None
    otherwise: tuple["Field", ...] = ()
    """Read in turn for the records that have no value so far, as from another file's column."""

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that the field reads."""
        return self.columns or (self.name,)

    @property
    def readings(self) -> tuple["Field", ...]:
        """The field itself, then those that it falls back on."""
        return (self, *self.otherwise)

    @property
    def all_inputs(self) -> tuple[str, ...]:
        """With those of its other readings."""
        others = (name for other in self.otherwise for name in other.all_inputs)
        return tuple(dict.fromkeys((*self.inputs, *others)))

    @property
    def needed(self) -> tuple[str, ...]:
        """Every column that cleaning looks at."""
        names = [name for own in (self.stand_ins.names if self.stand_ins else ()) for name in own]
        names += [self.aged_in] if isinstance(self.aged_in, str) else []
        names += [name for other in self.otherwise for name in other.needed]
        return tuple(dict.fromkeys((*self.inputs, *self.without, *names)))


class Key(Document):
    """A field, or something derived from it by steps such as `prefix:3`."""

    field: str
    steps: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: object) -> object:
        return {"field": data} if isinstance(data, str) else data

    def __str__(self) -> str:
        return f"{self.field} ({', '.join(self.steps)})" if self.steps else self.field
