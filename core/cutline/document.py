"""The base of everything that is stored as JSON or TOML."""

from pydantic import BaseModel, ConfigDict


class Document(BaseModel):
    """Immutable and strict: a misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
