"""Scoring the records, and what is asked first: a new project's folder, and a reason."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cutline.errors import InputError
from cutline.progress import Progress
from cutline.project import Destination, Project
from cutline.records.database import Query
from cutline.runs.job import LinkJob
from cutline.spec.edits import fixed_values
from cutline_app.session import Session
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.project_folder import ProjectFolder


def start_scoring(
    parent: QWidget,
    session: Session,
    job: LinkJob,
    first: Path | Query | None,
    has_model: bool,
    on_done: Callable[[Project], object],
) -> None:
    """A new project's folder is suggested beside the `first` file."""

    def score(job: LinkJob, folder: Path | None) -> None:
        destination = Destination(folder or session.project)

        def work(progress: Progress) -> Project:
            with destination:
                destination.link(job, progress)
            return destination.project

        session.run_task(work, on_done, "Scoring")

    if first is not None and not session.has_project:
        StartDialog(parent, job, first, score).open()
    elif job.re_estimate or (job.spec and (has_model or fixed_values(job.spec))):
        StartDialog(parent, job, None, score).open()
    else:
        score(job, None)


class StartDialog(FormDialog):
    """Asks for the folder of a new project, when `beside` is given, and for a reason."""

    def __init__(
        self,
        parent: QWidget,
        job: LinkJob,
        beside: Path | Query | None,
        start: Callable[[LinkJob, Path | None], object],
    ) -> None:
        if beside is None:
            title, ok = "Estimate a new model", "Estimate and score"
            intro = "The new model replaces the current one, and any approval becomes stale."
        else:
            title, ok = "Create the project", "Create and score"
            intro = (
                "The project keeps a copy of the records, the model and every decision, in a "
                "folder that only you can read. Your files are not changed."
            )
        super().__init__(parent, title, intro, ok)
        self.setMinimumWidth(600)
        self._job, self._start = job, start
        self._folder = ProjectFolder() if beside else None
        if self._folder is not None:
            self.form.add("Project folder", self._folder)
            self._folder.suggest(beside)
            self._folder.setFocus()
        self._fixes_values = bool(job.spec and fixed_values(job.spec))
        hint = "Why values are fixed by hand" if self._fixes_values else "Optional"
        self._reason = text_box("Reason", placeholder=hint)
        if self._fixes_values or beside is None:
            self.add("Reason", self._reason, "It goes in the audit log.")

    def submit(self) -> None:
        reason, folder = self._reason.text().strip(), None
        if self._fixes_values and not reason:
            raise InputError("The spec fixes m, u or the prior by hand. Say why.")
        if self._folder is not None:
            folder = self._folder.chosen()
        self._start(replace(self._job, reason=reason), folder)
