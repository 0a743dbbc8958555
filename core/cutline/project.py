"""The entry point to a project. Each part is imported when it is first used."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cutline.access.access import Access, restrict
from cutline.governance.governance import Governance
from cutline.governance.identity import Identity
from cutline.progress import Progress, silent
from cutline.review.events import ReviewOpened
from cutline.runs.runs import Linked, Runs
from cutline.store.settings import is_project
from cutline.thresholds import Thresholds

if TYPE_CHECKING:
    from cutline.erasure.erasure import Erasure
    from cutline.exports.exports import Exports
    from cutline.governance.drift import Drift
    from cutline.governance.signoff import SignOff
    from cutline.interop.imports import Imported, Imports
    from cutline.interop.readers.pairs import PairFiles
    from cutline.quality.quality import Quality
    from cutline.queues import Queues
    from cutline.register.catalogue import Catalogue
    from cutline.register.lookup import Lookup
    from cutline.register.numbering import Numbering
    from cutline.register.register import Register
    from cutline.releases.golden_rules import GoldenRules
    from cutline.review.review import Review
    from cutline.runs.job import LinkJob
    from cutline.runs.run import Run
    from cutline.supervision.supervision import Supervision
    from cutline.teaching.teaching import Teaching
    from cutline.workshop.workshop import Workshop


class Project:
    """A project folder, opened by one person."""

    def __init__(self, governance: Governance) -> None:
        self.governance = governance
        self.store = governance.store
        self.runs = Runs(self.store, landed=self._check_drift, reviewed=self._reviewed)
        governance.watch.sources = lambda: (self.review, self.quality)

    @classmethod
    def open(cls, folder: Path | str, identity: Identity | None = None) -> Project:
        """Open an existing project, as the current user unless `identity` is given."""
        return cls(Governance.open(Path(folder), identity or Identity.load()))

    @classmethod
    def create(
        cls, folder: Path | str, identity: Identity | None = None, *, demo: bool = False
    ) -> Project:
        """Start a project in which its creator holds every role."""
        return cls(Governance.create(Path(folder), identity or Identity.load(), demo=demo))

    @property
    def folder(self) -> Path:
        return self.store.folder

    @property
    def access(self) -> Access:
        """What this user may see and export."""
        return self.governance.access

    def restrict(self, *columns: str, reason: str, lift: Sequence[str] = ()) -> tuple[str, ...]:
        """Keep these columns' values from all but owners. Gives all that are restricted."""
        return restrict(self.store, self.quality.run.records, columns, reason, lift)

    @cached_property
    def review(self) -> Review:
        from cutline.review.review import Review

        return Review(self.store, self.runs, blind=lambda: self.queues.sealed())

    @cached_property
    def quality(self) -> Quality:
        from cutline.quality.quality import Quality

        return Quality(self.store, self.runs, self.review)

    @cached_property
    def register(self) -> Register:
        from cutline.register.register import Register

        return Register(self.store, self.runs)

    @cached_property
    def golden(self) -> GoldenRules:
        from cutline.releases.golden_rules import GoldenRules

        return GoldenRules(self.runs, self.quality, lambda: self.access)

    @cached_property
    def workshop(self) -> Workshop:
        from cutline.workshop.workshop import Workshop

        return Workshop(self.runs, self.quality)

    @cached_property
    def teaching(self) -> Teaching:
        from cutline.teaching.teaching import Teaching

        return Teaching(self.review, self.quality)

    @cached_property
    def queues(self) -> Queues:
        from cutline.queues import Queues

        return Queues(self.governance, self.review, self.quality)

    @cached_property
    def supervision(self) -> Supervision:
        return self.queues.supervision

    @cached_property
    def drift(self) -> Drift:
        from cutline.governance.drift import Drift

        return Drift(self.governance, self.runs)

    @cached_property
    def erasure(self) -> Erasure:
        from cutline.erasure.erasure import Erasure

        return Erasure(self.governance, self.runs, self.review, self.drift)

    @cached_property
    def signoff(self) -> SignOff:
        from cutline.governance.signoff import SignOff

        return SignOff(self.governance, self.runs, self.review, self.quality, self.drift)

    @cached_property
    def imports(self) -> Imports:
        from cutline.interop.imports import Imports

        return Imports(self.governance, self.runs, self.review, self.quality)

    @cached_property
    def exports(self) -> Exports:
        from cutline.exports.exports import Exports

        return Exports(self.governance, self.runs, self.review, self.quality)

    def next_release(self, accept: float | None = None) -> Numbering:
        """The entities at `accept`, or as is proposed or in force, or else suggested."""
        accept = self.governance.working_accept() if accept is None else accept
        return self.register.number(self.quality.result(accept))

    def catalogue(self, accept: float | None = None, earlier: Catalogue | None = None) -> Catalogue:
        """The entities at a threshold, or those of the next release, to browse and to correct."""
        from cutline.register.catalogue import Catalogue

        self.access.require("results")
        return Catalogue(self.next_release(accept), self.review, self.register, earlier)

    def lookup(self) -> Lookup:
        """The current run, open for look-up under the thresholds in force, or else suggested."""
        from cutline.register.lookup import Lookup

        self.access.require("results")
        run, status = self.quality.run, self.governance.status()
        thresholds = self.governance.thresholds_on_scale() or Thresholds.of(run.suggested)
        caveat = f"No valid approval stands behind these outcomes, {thresholds.text()}."
        caveats = [caveat] * (status.state != "approved") + self.review.sealed(run).notes
        return Lookup(
            self.register.matcher(run),
            self.review.shown(run),
            self.register.number(self.quality.result(thresholds.accept)).ids,
            thresholds,
            " ".join(caveats),
        )

    def _reviewed(self) -> list[str]:
        return [event.action.records for event in self.store.events(ReviewOpened)]

    def _check_drift(self, progress: Progress) -> None:
        if self.governance.state.baseline and self.drift.can_measure:
            self.drift.check(progress)
        self.governance.watch.catch_up()

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Project:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Destination:
    """Where new work is kept: an open project, or a folder.

    A missing project is made only once there is something to keep, so bad input leaves none behind.
    """

    def __init__(self, place: Project | Path) -> None:
        self._project = place if isinstance(place, Project) else None
        self._folder = None if isinstance(place, Project) else place

    @property
    def current(self) -> Run | None:
        exists = self._folder is None or is_project(self._folder)
        return self.project.runs.current if exists else None

    @property
    def project(self) -> Project:
        if self._project is None:
            assert self._folder is not None
            start = Project.open if is_project(self._folder) else Project.create
            self._project = start(self._folder)
        return self._project

    def link(self, job: LinkJob, progress: Progress = silent) -> Linked:
        outcome = job.score(self.current, progress)
        progress("Storing", 0.0)  # A cancellation comes before the project is made.
        return self.project.runs.keep_job(job, outcome, progress)

    def import_pairs(self, files: PairFiles, progress: Progress = silent) -> Imported:
        from cutline.interop.readers.pairs import read_pairs

        read = read_pairs(files, self.current, progress)
        return self.project.imports.pairs(read, progress)

    def __enter__(self) -> Destination:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        """After a failure, close a project that was opened here. Otherwise it is the caller's."""
        if error is not None and self._folder is not None and self._project is not None:
            self._project.close()
