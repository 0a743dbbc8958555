"""Fields: how columns of text become values that can be compared."""

from typing import Literal

from pydantic import model_validator

from cutline.document import Document

Kind = Literal[
    "name", "text", "firm", "address", "category", "code", "postcode", "email", "date", "number",
    "list", "point",
]  # fmt: skip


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

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that the field reads."""
        return self.columns or (self.name,)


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
