"""How each column of an entity's best record is chosen."""

from typing import Literal, Self

import pydantic

from cutline.document import Document
from cutline.errors import InputError

Prefer = Literal["commonest", "latest", "longest", "source"]


class GoldenRule(Document):
    """A column with no rule takes its commonest value, which also settles every tie."""

    column: str
    prefer: Prefer = "commonest"
    by: str | None = None
    """The date column for `latest`, or the source for `source`."""

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        needs = {"latest": "a date column", "source": "a source"}.get(self.prefer)
        if bool(needs) != bool(self.by):
            raise ValueError(f"“{self.prefer}” needs {needs or 'nothing more'} to go by")
        return self

    @classmethod
    def parse(cls, text: str) -> "GoldenRule":
        """From `COLUMN=RULE`, as in `address=latest:updated`."""
        column, _, rule = text.partition("=")
        prefer, _, by = rule.partition(":")
        try:
            return cls.model_validate(
                {"column": column, "prefer": prefer.strip(), "by": by or None}
            )
        except pydantic.ValidationError:
            raise InputError(
                f"“{text}” is no rule. After the column and “=”, write commonest, longest, "
                "latest:DATE_COLUMN or source:NAME."
            ) from None

    def __str__(self) -> str:
        words = {"latest": f"latest by {self.by}", "source": f"from {self.by}"}
        return words.get(self.prefer, self.prefer)
