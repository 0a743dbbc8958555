"""Everything that leaves a project, and the questions that an auditor asks of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from cutline.errors import InputError
from cutline.exports import registry
from cutline.exports.reports import explanation_of
from cutline.governance.audit import AuditLog
from cutline.governance.events import Exported
from cutline.progress import Progress, silent
from cutline.records.headers import counted
from cutline.register.events import Released
from cutline.register.numbering import NumberedResult
from cutline.releases.export import Export, ExportJob, Options, ReleaseForm, Written
from cutline.releases.releases import Releases
from cutline.releases.staging import Stage, staged
from cutline.review.result import Result
from cutline.store.artifacts import file_hash
from cutline.store.atomic import scratch_folder
from cutline.thresholds import Thresholds

if TYPE_CHECKING:
    import pandas as pd

    from cutline.governance.governance import Governance
    from cutline.quality.quality import Quality
    from cutline.register.lookup import Found
    from cutline.releases.why import Answer
    from cutline.review.review import Review
    from cutline.runs.runs import Runs

DEFAULTS = Options()
_UNSEALED = (
    "A release shows your colleagues’ verdicts, so you will not be asked for a second opinion on "
    "those given so far."
)


@dataclass(frozen=True)
class Receipt:
    """A finished export."""

    files: tuple[Path, ...]
    rows: int | None
    notes: tuple[str, ...]

    def sentence(self) -> str:
        rows = "" if self.rows is None else f"{counted(self.rows, 'row')} to "
        beside = "".join(f", and {file.name} beside it" for file in self.files[1:])
        return f"Wrote {rows}{self.files[0]}{beside}."


class Exports:
    def __init__(
        self, governance: Governance, runs: Runs, review: Review, quality: Quality
    ) -> None:
        self._governance, self._runs, self._review = governance, runs, review
        self._quality = quality
        self.log = AuditLog(governance.store, review.sealed_events, review.comments.text)
        self.releases = Releases(governance, runs)

    def write(
        self, what: str, path: Path | str, options: Options = DEFAULTS, progress: Progress = silent
    ) -> Receipt:
        """Write one export in the format of `path`'s extension, and log it."""
        return self._write(registry.find(what), Path(path), options, progress)

    def _write(
        self, export: ReleaseForm | Export, path: Path, options: Options, progress: Progress
    ) -> Receipt:
        store, what = self._governance.store, export.name
        if path.suffix.lower() not in export.formats:
            formats = ", ".join(export.formats)
            raise InputError(f"The {what} export cannot be {path.name}. End its name in {formats}.")
        store.require_outside(path)
        store.refresh()
        self._governance.access.require(export.scope)
        if isinstance(export, ReleaseForm) and not options.draft:
            if options.thresholds is not None:
                raise InputError("A final export takes the approved threshold. Export a draft.")
            self._governance.require_approval()
        # An auditor must be able to take the log from a project that they cannot write to.
        unlogged = store.read_only if isinstance(export, Export) and export.audit else None

        with staged(path, options.overwrite) as stage:
            action, written = self._prepare(export, stage, options, progress)
            files = stage.ready()
            if isinstance(action, Released):
                self.releases.record(action)
            elif not unlogged:
                store.record(action)
        notes = ("The project is read-only here, so this was not logged.",) if unlogged else ()
        return Receipt(files, written.rows, written.notes + notes)

    def frame(
        self, what: str, *, draft: bool = False, accept: float | None = None, **choices: Any
    ) -> pd.DataFrame:
        """A table as a pandas frame, allowed and logged as its Parquet file would be.

        The choices are those of `Options`. `accept`, with or without `reject`, gives thresholds.
        """
        import pandas as pd

        if ".parquet" not in registry.find(what).formats:
            raise InputError(f"The {what} export is not a table. Write it to a file.")
        if accept is not None:
            choices["thresholds"] = Thresholds.of(accept, choices.pop("reject", None))
        options = Options(draft=draft, **choices)
        with scratch_folder(self._governance.store.folder / what) as folder:
            return pd.read_parquet(self.write(what, folder / f"{what}.parquet", options).files[0])

    def draft(self, thresholds: Thresholds | float | None = None) -> Result:
        """The result at any threshold; by default, the suggested one."""
        run = self._quality.run
        accept = Thresholds.of(run.suggested if thresholds is None else thresholds).accept
        return self._quality.result(accept)

    def asked_of(self, release: int | None = None) -> NumberedResult:
        """What `why` explains: a past release, or the result under the approval, or a draft."""
        if release is not None:
            return self.releases.result(self.releases.find(release))
        status = self._governance.status()
        approval = status.approval if status.state == "approved" else None
        if approval is None:
            return self.releases.number(self.draft()).numbered
        run = self._quality.run
        result = Result(run, approval.accept, self._review.verdicts(run), approval.id)
        return self.releases.number(result).numbered

    def why(self, first: str, second: str, release: int | None = None) -> Answer:
        """Why two records are linked, or why they are not."""
        from cutline.releases.why import why

        result, state = self.asked_of(release), self._governance.state
        until = None if release is None else self.releases.made_at(self.releases.find(release))
        return why(result, first, second, state, self._review, until)

    def save_why(
        self,
        first: str,
        second: str,
        path: Path | str,
        release: int | None = None,
        *,
        overwrite: bool = False,
    ) -> Receipt:
        """Write the answer of `why` as a PDF or a web page, and log that."""
        export = explanation_of(lambda: self.why(first, second, release))
        return self._write(export, Path(path), Options(overwrite=overwrite), silent)

    def save_lookup(self, found: Found, path: Path | str, *, overwrite: bool = False) -> Receipt:
        """Write the table of a look-up, and log that."""
        from cutline.exports.lookup import answer_of

        return self._write(answer_of(found), Path(path), Options(overwrite=overwrite), silent)

    def _prepare(
        self, export: ReleaseForm | Export, stage: Stage, options: Options, progress: Progress
    ) -> tuple[Released | Exported, Written]:
        job = ExportJob(
            stage.path,
            stage.destination,
            options,
            self._governance,
            self._runs,
            self._review,
            self._quality,
            self.log,
            progress,
        )
        accept = None
        if isinstance(export, Export):
            written = export.write(job)
        elif options.draft:
            progress("Forming entities", 0)
            result = self.draft(options.thresholds)
            numbering, accept = self.releases.number(result), result.accept
            table = export.derive(self.releases.job(export, numbering, options))
            table = table.append_column("draft", pa.repeat(True, len(table)))
            notes = (
                f"This is a draft at {accept:g} bits. Nobody has approved it.",
                *self._review.sealed(result.run).notes,
                *export.write(table, result.run.records, stage.path, progress),
            )
            written = Written(len(table), notes)
        else:
            released, written = self.releases.prepare(export, stage, options, progress)
            if self._review.sealed(job.run):
                written = replace(written, notes=(*written.notes, _UNSEALED))
            return released, written
        action = Exported(
            what=export.name,
            file=stage.path.name,
            rows=written.rows,
            draft=accept is not None,
            accept=accept,
            sha256=file_hash(stage.path),
        )
        return action, written
