"""The base of everything that is stored as JSON or TOML."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationInfo, model_validator

STORED = "stored"
"""The validation context of a document that is read back from a project."""


class Document(BaseModel):
    """Immutable and strict: a misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class RevisedDocument(Document):
    """A document that has gained fields since an earlier format stored it.

    Every field is written, so a stored document lacks only those that came later. It takes them
    from `earlier`, never from today's defaults, which are thus free to change.
    """

    earlier: ClassVar[dict[str, Any]]
    """For each later field, what the versions without it did. Literals only."""

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any, info: ValidationInfo) -> Any:
        stored = info.context == STORED and isinstance(given, dict)
        return cls.earlier | given if stored else given
