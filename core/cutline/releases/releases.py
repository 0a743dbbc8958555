"""Making a release under an approval, and the two questions that an auditor asks of a past one."""

import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from cutline.errors import Refused
from cutline.governance import flags
from cutline.governance.evidence import Evidence
from cutline.governance.governance import Governance
from cutline.governance.movement import measure
from cutline.governance.state import Approval
from cutline.progress import Progress, silent
from cutline.register.events import Released
from cutline.register.manifest import Choices, Manifest, content_hash
from cutline.register.numbering import Numbering
from cutline.register.register import Register
from cutline.releases.export import Options, ReleaseForm, ReleaseJob, Written
from cutline.releases.files import release_of
from cutline.releases.forms import CHANGES, RELEASE_FORMS
from cutline.releases.pseudonyms import KEY_BYTES
from cutline.releases.rescoring import scores_alike
from cutline.releases.staging import Stage
from cutline.review.queues import borderline
from cutline.review.result import Result
from cutline.review.review import Review
from cutline.runs.events import ENGINE
from cutline.runs.runs import Runs
from cutline.store.artifacts import file_hash
from cutline.store.chain import Head
from cutline.store.verify import verify_store
from cutline.version import __version__


class Releases(Register):
    def __init__(self, governance: Governance, runs: Runs) -> None:
        super().__init__(governance.store, runs)
        self.governance = governance

    def job(self, form: ReleaseForm, numbering: Numbering, options: Options) -> ReleaseJob:
        """A study keeps the pseudonyms of its first release. A draft's are its own."""
        choices, key = form.choices(numbering.result.run, options, self.governance.access), None
        if choices.study:
            known = None if options.draft else self.studies().get(choices.study)
            key = self._store.artifacts.bytes(known) if known else secrets.token_bytes(KEY_BYTES)
        return ReleaseJob(numbering.numbered, choices, self.extract_changes(numbering), key)

    def studies(self) -> dict[str, str]:
        """Each study that has pseudonyms, and the artifact that holds their secret."""
        keyed = (release for release in reversed(self.history()) if release.action.key)
        return {self.manifest(each).choices.study or "": each.action.key for each in keyed}

    def prepare(
        self, form: ReleaseForm, stage: Stage, options: Options, progress: Progress
    ) -> tuple[Released, Written]:
        """Write a final export and its manifest. Recording the action checks the approval again."""
        store, governance = self._store, self.governance
        head = verify_store(store, progress).head
        approval = governance.require_approval()
        progress("Forming entities", 0)
        # Read afresh, so that no decision comes from before the ledger was verified.
        review, quality = governance.watch.fresh_sources()
        run = self._runs.run(governance.state.runs[-1])
        result = Result(run, approval.accept, review.verdicts(run, head.sequence), approval.id)
        governance.watch.record(measure(governance, review, quality, result, head.sequence))
        governance.require_approval()
        numbering = self.number(result)
        job = self.job(form, numbering, options)
        table = form.derive(job)
        untyped = form.write(table, run.records, stage.path, progress)
        stored = {
            "changes": numbering.changes if numbering.earlier else None,
            "extract_changes": job.changes,
        }
        cited = {name: store.artifacts.put_table(t) for name, t in stored.items() if t is not None}
        cited["entities"] = self.store_ids(numbering)
        manifest = Manifest(
            what=form.name,
            file=stage.path.name,
            sha256=file_hash(stage.path),
            head=str(head),
            version=__version__,
            entities=cited["entities"],
            choices=job.choices,
            quality=quality.released(result).to_manifest(),
            **self._derived(approval, result, table),
        )
        digest = store.artifacts.put_document(manifest)
        beside = stage.path.with_name(stage.manifest.name)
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
            issued=numbering.issued,
            key=store.artifacts.put_bytes(job.key) if job.key else "",
            **cited,
        )
        notes = (*self._notes(approval, numbering, form, job.choices), *untyped)
        return released, Written(len(table), notes)

    def record(self, released: Released) -> None:
        """Record a prepared release, unless a colleague has given out other ids meanwhile."""
        head = Head.parse(self._store.artifacts.document(released.manifest, Manifest).head)

        def check() -> None:
            since = self._store.events(Released, head.sequence)
            if any(other.action.entities != released.entities for other in since):
                raise Refused("Another release gave out entity ids meanwhile. Release again.")

        self._store.record(released, check=check)

    def check_file(
        self, file: Path | str, number: int | None = None, progress: Progress = silent
    ) -> str:
        """Is this what was released? Answered from what is stored, with nothing computed again."""
        verify_store(self._store, progress)
        release = release_of(self, Path(file), number)
        by = f"{self._store.name_of(release.actor)} on {release.time:%Y-%m-%d}"
        return (
            f"{Path(file).name} is the released file, byte for byte: release {release.sequence} "
            f"({release.action.file}), made by {by} under approval {release.action.approval}."
        )

    def rederive(
        self, number: int | None = None, file: Path | str | None = None, progress: Progress = silent
    ) -> str:
        """Does a release compute again? With a file and no number, it is the file's release."""
        verify_store(self._store, progress)
        release = self.find(number) if file is None else release_of(self, Path(file), number)
        self.require_whole(release)
        manifest, action = self.manifest(release), release.action
        name, rebuilt = f"Release {release.sequence} ({manifest.file})", self.rebuilt(release)
        made_by = (
            f"It was made by Cutline {manifest.version}; if this is another version, try that one."
        )
        if rebuilt.run.scored.imported:
            scoring = "Its pairs were scored elsewhere, so their weights are taken as imported."
        elif scores_alike(rebuilt.run, progress):
            scoring = "Its records were scored again."
        elif rebuilt.run.scored.engine != ENGINE:
            scoring = (
                "It was rebuilt from its stored pairs. Another version scored them, and this one "
                "weighs the records differently."
            )
        else:
            raise Refused(f"{name} has pairs that its records and model do NOT give. {made_by}")
        progress("Deriving the release again", 0)
        result = self.result(release) if action.entities else Numbering(rebuilt, None).numbered
        key = self._store.artifacts.bytes(action.key) if action.key else None
        job = ReleaseJob(result, manifest.choices, self.stored_changes(action.extract_changes), key)
        approval = next(a for a in self.governance.state.approvals if a.id == action.approval)
        derived = self._derived(approval, rebuilt, RELEASE_FORMS[action.what].derive(job))
        same = manifest == manifest.model_copy(update=derived | {"sha256": action.sha256})
        if not (same and np.array_equal(result.entities.labels, rebuilt.entities.labels)):
            raise Refused(f"{name} is NOT what its run, threshold and decisions give. {made_by}")
        same_file = f" {Path(file).name} is the released file, byte for byte." if file else ""
        return f"{name} derives again identically: {manifest.rows:,} rows. {scoring}{same_file}"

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

    def _notes(
        self, approval: Approval, numbering: Numbering, form: ReleaseForm, choices: Choices
    ) -> Iterator[str]:
        result = numbering.result
        yield f"Approval: {approval.id}."
        if "columns" in form.options and not choices.columns:
            yield "It holds no column of the records. Choose those that you need."
        # A file of changes counts from the previous extract, and would contradict this.
        if numbering.earlier and form is not CHANGES:
            yield numbering.sentence()
        if self.governance.is_demo:
            yield flags.DEMO
        seen = self.governance.state.require_signed().evidence
        signed = self.governance.store.artifacts.document(seen, Evidence).decisions
        if (decided := len(result.verdicts)) != signed:
            yield f"Pairs decided by reviewers: {decided:,}. The approvers saw {signed:,}."
        band = borderline(result.run, approval.thresholds)
        if undecided := band.waiting(Review(self.governance.store, self._runs).state(result.run)):
            yield f"Undecided borderline pairs, so not accepted: {undecided:,} of {len(band):,}."
