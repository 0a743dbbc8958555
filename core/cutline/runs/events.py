"""The ledger's record of specs, models and runs."""

from typing import ClassVar

from pydantic import Field

from cutline.document import Document
from cutline.store.events import Action, Role

ENGINE = 2
"""Raise it in any release of Cutline that would score a stored run's records differently."""


class SpecDrafted(Action):
    """A spec saved for later. It changes no model."""

    kind: ClassVar[str] = "spec.drafted"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    spec: str
    title: str

    def sentence(self) -> str:
        return f"saved the draft spec “{self.title}”"

    def artifacts(self) -> tuple[str, ...]:
        return (self.spec,)


class Teacher(Document):
    """A reviewer whose verdicts a model learned from: a key, or the name that a file claimed."""

    key: str = ""
    claimed: str = ""
    verdicts: int


class ModelAdopted(Action):
    """A new version of m and u, with the data and method that it came from."""

    kind: ClassVar[str] = "model.adopted"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    model: str
    spec: str
    records: str
    data: str
    """The records in words: each source and its size."""
    method: str
    estimated: bool
    """False when nothing was estimated here: the values were imported, fixed or carried over."""
    carried_over: bool = False
    """True when the values come from the version before, so that they are no younger."""
    reason: str = ""
    doubts: tuple[str, ...] = ()
    decisions_used: int = 0
    """Decisions up to this event fed the estimate, so they are no independent evidence for it."""
    taught_by: tuple[Teacher, ...] = ()
    """Whose verdicts it learned from. None of those is evidence that a run is measured by."""

    def sentence(self) -> str:
        verb = "estimated" if self.estimated else "adjusted" if self.taught_by else "set"
        reason = f": {self.reason}" if self.reason else ""
        return f"{verb} m and u for {self.data} ({self.method}){reason}"

    def artifacts(self) -> tuple[str, ...]:
        return (self.model, self.spec, self.records)


class Updated(Document):
    """How an update made its snapshot."""

    base: str
    """The snapshot that it changed."""
    added: int
    changed: int
    removed: int
    scored: int
    """The candidates that it scored. The run's own number, of all candidates, is an estimate."""

    def text(self) -> str:
        return f"{self.added:,} added, {self.changed:,} changed and {self.removed:,} removed"


class RunScored(Action):
    """One model applied to one snapshot of records."""

    kind: ClassVar[str] = "run.scored"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    records: str
    model: str
    pairs: str
    data: str
    size: int
    candidates: int
    kept: int
    suggested: float
    """The accept threshold to use when nothing better is known."""
    lost: float | None = None
    """The estimated number of matches that blocking or the floor left out."""
    imported: bool = False
    """True when the pairs were scored or compared elsewhere."""
    frequencies: str | None = None
    """The frequency tables that weighed them. Format 1 and imported pairs have none."""
    engine: int = 1
    """The `ENGINE` that scored them. Format 1 did not record it."""
    maps: dict[str, str] = Field(default_factory=dict)
    """For some earlier snapshots, the artifact that says where their records are in this one."""
    sifted: str | None = None
    """With rivals or matchkeys, the pairs that bore on the weights. An update starts from them."""
    update: Updated | None = None

    def sentence(self) -> str:
        if self.update:
            return f"updated the records to {self.data}, with {self.update.text()}"
        if self.imported:
            return f"imported {self.kept:,} pairs for {self.data}"
        return f"scored {self.candidates:,} candidates in {self.data} and kept {self.kept:,}"

    def artifacts(self) -> tuple[str, ...]:
        cited = self.records, self.model, self.pairs, self.frequencies, self.sifted
        return (*filter(None, cited), *self.maps.values())
