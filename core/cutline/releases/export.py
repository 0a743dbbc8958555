"""What an export is, and what its writer is given. `exports.registry` lists them all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
import pyarrow as pa

from cutline.access.access import Access, Scope
from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.governance.audit import AuditLog, EventFilter
from cutline.progress import Progress
from cutline.records.cell_types import FIRST_DAYS, doubtful_dates, with_types
from cutline.records.headers import find_column, listed
from cutline.records.records import Records
from cutline.records.write import write_table
from cutline.register.manifest import Choices
from cutline.releases.joined import id_name, titles_of
from cutline.thresholds import Thresholds

if TYPE_CHECKING:
    from cutline.governance.governance import Governance
    from cutline.quality.quality import Quality
    from cutline.register.numbering import NumberedResult
    from cutline.review.queue import Queue
    from cutline.review.review import Review
    from cutline.review.shown import Shown
    from cutline.runs.run import Run
    from cutline.runs.runs import Runs

Option = Literal["queue", "by", "approval", "columns", "origins", "study"]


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
    columns: Sequence[str] | None = None
    """The input's columns to include, if not the usual ones."""
    origins: bool = False
    """Name the record that each golden value came from."""
    study: str | None = None
    """Give entities the pseudonyms of this study in place of their ids."""
    reviewer: str | None = None
    """Of an assigned queue, only this person's share."""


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
        """The chosen queue, by default the latest sample. If assigned, one person's share."""
        from cutline.queues import Queues

        queues = Queues(self.governance, self.review, self.quality, self.options.thresholds)
        queue = queues.named(self.options.queue or "sample")
        chosen, working = self.options.thresholds, self.governance.working_thresholds()
        if chosen and queue.name in ("borderline", "merges"):
            # Bands of one's own choosing would add up to an export of the records.
            if working:
                is_wide = chosen.reject < working.reject or chosen.accept > working.accept
            else:
                is_wide = 2 * len(np.union1d(queue.left, queue.right)) > self.run.scored.size
            self.governance.access.require("records" if is_wide else "questions")
        if self.options.reviewer is None:
            return queues.supervision.mine(queue, queues.is_senior)
        return queues.supervision.part_for(queue, self.options.reviewer)

    @property
    def questions(self) -> tuple[Ints, Ints]:
        """The records of the queue's open pairs."""
        queue = self.queue
        undecided = queue.open(self.review.state(self.run))
        return queue.left[undecided], queue.right[undecided]

    @property
    def shown(self) -> Shown:
        """A sheet goes to other people, so even an owner's holds no restricted column."""
        shown = self.review.shown(self.run)
        hides = replace(self.governance.access, roles=frozenset({"analyst"})).hides
        return replace(shown, hidden=tuple(filter(hides, self.run.records.columns)))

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
    scope: Scope = "records"
    """What a user must be allowed to see."""


@dataclass(frozen=True, eq=False)
class ReleaseJob:
    """All that a form is derived from. A release stores each part, so it can be derived again."""

    result: NumberedResult
    choices: Choices = field(default_factory=Choices)
    changes: pa.Table | None = None
    """Since the last release of the previous extract. None when every entity is new."""
    key: bytes | None = None
    """The secret of the study's pseudonyms."""


@dataclass(frozen=True)
class ReleaseForm:
    """A form of the linkage's result. It is final only under a valid approval."""

    name: str
    title: str
    description: str
    formats: tuple[str, ...]
    derive: Callable[[ReleaseJob], pa.Table]
    options: tuple[Option, ...] = ()
    offered: Callable[[Run], list[str]] = lambda run: run.records.columns
    """With the option `columns`, those that may be chosen."""
    usual: Callable[[Run], list[str]] = lambda run: run.records.columns
    scope: Scope = "records"

    def write(self, table: pa.Table, records: Records, path: Path, progress: Progress) -> list[str]:
        """Gives its notes. Sources and ids stay text, as in every file that this one may join."""
        notes: list[str] = []
        if self.scope == "records" and (suffix := path.suffix.lower()) in FIRST_DAYS:
            keys = titles_of(records, ["source", "id", id_name(records)])
            doubtful = titles_of(records, doubtful_dates(records))
            table, notes = with_types(table, suffix, keys, doubtful)
        write_table(table, path, progress=progress)
        return notes

    def choices(self, run: Run, options: Options, access: Access) -> Choices:
        """The options that bear on the table, with its columns as the records spell them."""
        given = {"columns": options.columns is not None, "origins": options.origins}
        for option, is_given in (given | {"study": options.study is not None}).items():
            if is_given and option not in self.options:
                raise InputError(f"The {self.name} export takes no choice of {option}.")
        if options.study is not None and not options.study.strip():
            raise InputError("Name the study that the pseudonyms are for.")
        if "columns" not in self.options:
            hidden = filter(access.hides, run.records.columns) if self.scope == "records" else ()
            return Choices(withheld=tuple(hidden))
        wanted, offered = options.columns, self.offered(run)
        wanted = access.columns(self.usual(run)) if wanted is None else wanted
        if unknown := [name for name in wanted if find_column(offered, name) is None]:
            raise InputError(
                f"The records have no column {listed(unknown)}. Choose among {listed(offered, 40)}."
            )
        columns = dict.fromkeys(find_column(offered, name) or name for name in wanted)
        access.require(self.scope, columns)
        study = options.study and options.study.strip()
        return Choices(columns=tuple(columns), origins=options.origins, study=study)
