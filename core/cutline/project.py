"""The entry point to a project. Each part is imported when it is first used."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from cutline.governance.governance import Governance
from cutline.governance.identity import Identity
from cutline.progress import Progress
from cutline.runs.runs import Runs

if TYPE_CHECKING:
    from cutline.exports.exports import Exports
    from cutline.governance.drift import Drift
    from cutline.governance.signoff import SignOff
    from cutline.interop.imports import Imports
    from cutline.quality.quality import Quality
    from cutline.review.review import Review
    from cutline.workshop.workshop import Workshop


class Project:
    """A project folder, opened by one person."""

    def __init__(self, governance: Governance) -> None:
        self.governance = governance
        self.store = governance.store
        self.runs = Runs(self.store, landed=self._check_drift)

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

    @cached_property
    def review(self) -> Review:
        from cutline.review.review import Review

        return Review(self.store, self.runs)

    @cached_property
    def quality(self) -> Quality:
        from cutline.quality.quality import Quality

        return Quality(self.store, self.runs, self.review)

    @cached_property
    def workshop(self) -> Workshop:
        from cutline.workshop.workshop import Workshop

        return Workshop(self.runs, self.review, self.quality)

    @cached_property
    def drift(self) -> Drift:
        from cutline.governance.drift import Drift

        return Drift(self.governance, self.runs)

    @cached_property
    def signoff(self) -> SignOff:
        from cutline.governance.signoff import SignOff

        return SignOff(self.governance, self.runs, self.review, self.quality, self.drift)

    @cached_property
    def imports(self) -> Imports:
        from cutline.interop.imports import Imports

        return Imports(self.runs, self.review, self.quality)

    @cached_property
    def exports(self) -> Exports:
        from cutline.exports.exports import Exports

        return Exports(self.governance, self.runs, self.review, self.quality)

    def _check_drift(self, progress: Progress) -> None:
        if self.governance.state.baseline:
            self.drift.check(progress)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Project:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()
