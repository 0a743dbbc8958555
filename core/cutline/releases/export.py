"""What an export is, and what its writer is given. `registry` lists them all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pyarrow as pa

from cutline.governance.audit import AuditLog, EventFilter
from cutline.progress import Progress
from cutline.records.write import write_table
from cutline.thresholds import Thresholds

if TYPE_CHECKING:
    from cutline.governance.governance import Governance
    from cutline.quality.quality import Quality
    from cutline.review.queue import Queue
    from cutline.review.result import Result
    from cutline.review.review import Review
    from cutline.runs.run import Run
    from cutline.runs.runs import Runs

Option = Literal["queue", "by", "approval"]


@dataclass(frozen=True)
class Options:
    """The choices that some exports take."""

    draft: bool = False
    thresholds: Thresholds | None = None
    """For a draft or the borderline queue. A final export takes the approved threshold."""
    queue: str | None = None
    by: str | None = None
    """The column by which the report breaks its figures down."""
    approval: str | None = None
    """The approval to certify, if not the latest."""
    events: EventFilter = EventFilter()  # noqa: RUF009 (it is frozen)
    overwrite: bool = False


@dataclass(frozen=True)
class Written:
    """What a writer has to tell."""

    rows: int | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ExportJob:
    """One export under way."""

    path: Path
    """Where to write. Every file in its folder moves to `destination`'s once it is logged."""
    destination: Path
    options: Options
    governance: Governance
    runs: Runs
    review: Review
    quality: Quality
    log: AuditLog
    progress: Progress

    @property
    def run(self) -> Run:
        return self.quality.run

    @property
    def queue(self) -> Queue:
        """The chosen queue: by default, the latest sample."""
        from cutline.queues import Queues

        queues = Queues(self.governance, self.review, self.quality, self.options.thresholds)
        return queues.named(self.options.queue or "sample")

    def write(self, table: pa.Table, *notes: str) -> Written:
        write_table(table, self.path, progress=self.progress)
        return Written(len(table), notes)


@dataclass(frozen=True)
class Export:
    """Something that can be written at any time. It is logged, and needs no approval."""

    name: str
    title: str
    description: str
    formats: tuple[str, ...]
    write: Callable[[ExportJob], Written]
    options: tuple[Option, ...] = ()
    audit: bool = False
    """True when it is drawn from the ledger's own account, and holds no record's values. It needs
    no run, and can be written from a read-only project."""


@dataclass(frozen=True)
class ReleaseForm:
    """A form of the linkage's result. It is final only under a valid approval."""

    name: str
    title: str
    description: str
    formats: tuple[str, ...]
    derive: Callable[[Result], pa.Table]
    """It must depend on the result alone, so that a past release can be derived again."""
    options: tuple[Option, ...] = ()
