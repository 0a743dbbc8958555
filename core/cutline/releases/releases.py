"""Making a release under an approval, and deriving a past one again."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from cutline.errors import InputError, Refused
from cutline.governance import flags
from cutline.governance.events import Released
from cutline.governance.evidence import Evidence
from cutline.governance.governance import Governance
from cutline.governance.movement import measure
from cutline.governance.state import Approval
from cutline.progress import Progress, silent
from cutline.records.write import write_table
from cutline.releases.export import ReleaseForm, Written
from cutline.releases.forms import RELEASE_FORMS
from cutline.releases.manifest import Manifest, content_hash
from cutline.releases.rescoring import scores_alike
from cutline.releases.staging import Stage
from cutline.review.queues import borderline
from cutline.review.result import Result
from cutline.review.review import Review
from cutline.runs.events import ENGINE
from cutline.runs.runs import Runs
from cutline.store.artifacts import file_hash
from cutline.store.chain import Head
from cutline.store.events import Event
from cutline.store.verify import verify_store
from cutline.version import __version__


@dataclass(frozen=True)
class Releases:
    governance: Governance
    runs: Runs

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
        return self._result(self._approval(release), release.action.run, self.made_at(release))

    def prepare(
        self, form: ReleaseForm, stage: Stage, progress: Progress
    ) -> tuple[Released, Written]:
        """Write a final export and its manifest. Recording the action checks the approval again."""
        store = self.governance.store
        head = verify_store(store, progress).head
        approval = self.governance.require_approval()
        progress("Forming entities", 0)
        result = self._result(approval, self.governance.state.runs[-1].sequence, head.sequence)
        review, quality = self.governance.watch.fresh_sources()
        self.governance.watch.record(
            measure(self.governance, review, quality, result, head.sequence)
        )
        self.governance.require_approval()
        table = form.derive(result)
        write_table(table, stage.path, progress=progress)
        manifest = Manifest(
            what=form.name,
            file=stage.path.name,
            sha256=file_hash(stage.path),
            head=str(head),
            version=__version__,
            **self._derived(approval, result, table),
        )
        digest = store.artifacts.put_document(manifest)
        beside = stage.path.with_name(f"{stage.path.name}.manifest.json")
        beside.write_bytes(store.artifacts.bytes(digest))
        released = Released(
            what=form.name,
            file=manifest.file,
            rows=manifest.rows,
            approval=approval.id,
            run=manifest.run,
            manifest=digest,
            sha256=manifest.sha256,
            result=result.digest,
        )
        return released, Written(len(table), tuple(self._notes(approval, result)))

    def rederive(
        self, number: int | None = None, file: Path | None = None, progress: Progress = silent
    ) -> str:
        """Confirm that a release follows from its records, and that `file` is what was released.

        With a file and no number, the release is the one that has the file's hash.
        """
        verify_store(self.governance.store, progress)
        release = self.find(number) if file is None else self._of_file(file, number)
        manifest, form = self.manifest(release), RELEASE_FORMS[release.action.what]
        name, result = f"Release {release.sequence} ({manifest.file})", self.result(release)
        made_by = (
            f"It was made by Cutline {manifest.version}; if this is another version, try that one."
        )
        imported = result.run.scored.imported
        alike = imported or scores_alike(result.run, progress)
        if not alike and result.run.scored.engine == ENGINE:
            raise Refused(f"{name} has pairs that its records and model do NOT give. {made_by}")
        progress("Deriving the release again", 0)
        if not isinstance(form, ReleaseForm) or manifest != manifest.model_copy(
            update=self._derived(self._approval(release), result, form.derive(result))
            | {"sha256": release.action.sha256}
        ):
            raise Refused(f"{name} is NOT what its run, threshold and decisions give. {made_by}")
        start = (
            "Its pairs were scored elsewhere, so their weights are taken as imported."
            if imported
            else "Its records were scored again."
            if alike
            else "Another version scored its pairs, and this one weighs them differently."
        )
        same_file = f" {file.name} is the released file, byte for byte." if file else ""
        return f"{name} derives again identically: {manifest.rows:,} rows. {start}{same_file}"

    def _approval(self, release: Event[Released]) -> Approval:
        return next(a for a in self.governance.state.approvals if a.id == release.action.approval)

    def _result(self, approval: Approval, scored: int, until: int) -> Result:
        run = self.runs.run(next(e for e in self.runs.history() if e.sequence == scored))
        # Read afresh, so that no decision comes from before the ledger was verified.
        verdicts = Review(self.governance.store, self.runs).verdicts(run, until)
        return Result(run, approval.accept, verdicts, approval.id)

    def _derived(self, approval: Approval, result: Result, table: pa.Table) -> dict[str, Any]:
        """The part of a manifest that follows from the project."""
        scored = result.run.scored
        return {
            "content": content_hash(table),
            "rows": len(table),
            "project": self.governance.state.project,
            "approval": approval.id,
            "accept": approval.accept,
            "reject": approval.thresholds.reject,
            "run": result.run.event.sequence,
            "records": scored.records,
            "model": scored.model,
            "pairs": scored.pairs,
            "decisions": len(result.verdicts),
        }

    def _notes(self, approval: Approval, result: Result) -> Iterator[str]:
        yield f"Approval: {approval.id}."
        if self.governance.is_demo:
            yield flags.DEMO
        signed = self.governance.store.artifacts.document(approval.evidence, Evidence).decisions
        if (decided := len(result.verdicts)) != signed:
            yield f"Pairs decided by reviewers: {decided:,}. The approvers saw {signed:,}."
        band = borderline(result.run, approval.thresholds)
        if undecided := band.waiting(Review(self.governance.store, self.runs).state(result.run)):
            yield f"Undecided borderline pairs, so not accepted: {undecided:,} of {len(band):,}."

    def _of_file(self, file: Path, number: int | None) -> Event[Released]:
        if not file.is_file():
            raise InputError(f"{file} is not a file. Check its name.")
        digest = file_hash(file)
        for release in reversed(self.history() if number is None else [self.find(number)]):
            if release.action.sha256 == digest:
                return release
        which = "any release of this project" if number is None else f"release {number}"
        raise Refused(f"{file.name} is not the file of {which}. It was changed, or is a draft.")
