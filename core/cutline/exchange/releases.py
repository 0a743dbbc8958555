"""Making a release under an approval, and deriving a past one again."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cutline import __version__
from cutline.errors import InputError, Refused
from cutline.exchange import registry
from cutline.exchange.export import Release
from cutline.exchange.manifest import Manifest, content_hash
from cutline.exchange.result import Result
from cutline.exchange.staging import Stage
from cutline.governance.events import Released
from cutline.progress import Progress, silent
from cutline.records.write import write_table
from cutline.store.artifacts import file_hash
from cutline.store.chain import Head
from cutline.store.events import Event
from cutline.store.verify import verify_store

if TYPE_CHECKING:
    from cutline.governance.governance import Governance
    from cutline.review.review import Review
    from cutline.runs.runs import Runs


@dataclass(frozen=True)
class Releases:
    governance: Governance
    runs: Runs
    review: Review

    def history(self) -> list[Event[Released]]:
        return self.governance.store.events(Released)

    def find(self, number: int | None = None) -> Event[Released]:
        """The release with this event number, or the latest."""
        history = self.history()
        found = [event for event in history if number in (None, event.sequence)]
        if found:
            return found[-1]
        if not history:
            raise InputError("Nothing has been released yet. Export final links or entities first.")
        numbers = ", ".join(str(event.sequence) for event in history)
        raise InputError(f"Event {number} is not a release. The releases are events {numbers}.")

    def manifest(self, release: Event[Released]) -> Manifest:
        return self.governance.store.artifacts.document(release.action.manifest, Manifest)

    def made_at(self, release: Event[Released]) -> int:
        """The last event whose decisions a release honours."""
        return Head.parse(self.manifest(release).head).sequence

    def result(self, release: Event[Released]) -> Result:
        """What a release was made from, with the decisions that stood at the time."""
        action, until = release.action, self.made_at(release)
        approval = next(a for a in self.governance.state.approvals if a.id == action.approval)
        run = self.runs.run(next(e for e in self.runs.history() if e.sequence == action.run))
        return Result(run, approval.accept, self.review.verdicts(run, until), approval.id)

    def prepare(self, form: Release, stage: Stage, progress: Progress) -> Released:
        """Write a final export and its manifest. Recording the action checks the approval again."""
        store = self.governance.store
        self.governance.require_approval()
        head = verify_store(store, progress).head
        approval = self.governance.require_approval()
        run = self.runs.run(self.governance.state.runs[-1])
        progress("Forming entities", 0)
        verdicts = self.review.verdicts(run, head.sequence)
        table = form.derive(Result(run, approval.accept, verdicts, approval.id))
        write_table(table, stage.path, progress=progress)
        manifest = Manifest(
            what=form.name,
            file=stage.path.name,
            sha256=file_hash(stage.path),
            content=content_hash(table),
            rows=len(table),
            project=self.governance.state.project,
            head=str(head),
            approval=approval.id,
            accept=approval.accept,
            reject=approval.reject,
            run=run.event.sequence,
            records=run.scored.records,
            model=run.scored.model,
            pairs=run.scored.pairs,
            decisions=len(verdicts),
            version=__version__,
        )
        digest = store.artifacts.put_document(manifest)
        beside = stage.path.with_name(f"{stage.path.name}.manifest.json")
        beside.write_bytes(store.artifacts.bytes(digest))
        return Released(
            what=form.name,
            file=manifest.file,
            rows=manifest.rows,
            approval=approval.id,
            run=manifest.run,
            manifest=digest,
            sha256=manifest.sha256,
        )

    def rederive(
        self, number: int | None = None, file: Path | None = None, progress: Progress = silent
    ) -> str:
        """Confirm that a release follows from the ledger, and that `file` is what was released.

        With a file and no number, the release is the one that has the file's hash.
        """
        verify_store(self.governance.store, progress)
        release = self.find(number) if file is None else self._of_file(file, number)
        manifest, form = self.manifest(release), registry.find(release.action.what)
        progress("Deriving the release again", 0)
        name = f"Release {release.sequence} ({manifest.file})"
        if not isinstance(form, Release) or (
            content_hash(form.derive(self.result(release))) != manifest.content
        ):
            raise Refused(
                f"{name} is NOT what its run, threshold and decisions give. It was made by "
                f"Cutline {manifest.version}; if this is another version, try that one."
            )
        same_file = f" {file.name} is the released file, byte for byte." if file else ""
        return f"{name} derives again identically: {manifest.rows:,} rows.{same_file}"

    def _of_file(self, file: Path, number: int | None) -> Event[Released]:
        if not file.is_file():
            raise InputError(f"{file} is not a file. Check its name.")
        digest = file_hash(file)
        for release in reversed(self.history() if number is None else [self.find(number)]):
            if release.action.sha256 == digest:
                return release
        which = "any release of this project" if number is None else f"release {number}"
        raise Refused(f"{file.name} is not the file of {which}. It was changed, or is a draft.")
