"""A month's new, changed and removed rows: what they would do is shown before they are stored."""

from PySide6.QtWidgets import QCheckBox, QWidget

from cutline.errors import CutlineError, Setting
from cutline.records.reading import Reading
from cutline.records.records import Records
from cutline.runs.runs import Linked
from cutline.runs.update import PlannedUpdate, UpdateJob
from cutline_app.screens.data.rows_dialog import RowsDialog
from cutline_app.screens.imports.file_box import TableBox
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner
from cutline_app.widgets.controls import Choice

_INTRO = (
    "Rows with new ids are added, and the others replace the records of their ids. They are "
    "scored with the current model, so the approval stands unless the data has drifted."
)
_MOST_NOTES = 5


class UpdateDialog(RowsDialog):
    def __init__(self, session: Session, parent: QWidget, records: Records) -> None:
        super().__init__(session, parent, "Update the records", _INTRO, "updates", records)
        self._planned: PlannedUpdate | None = None
        self.add_file("New and changed rows")
        self.remove = TableBox("the ids to remove", "No file chosen")
        self.add("Ids to remove", self.remove)
        names = {source.name: source.name for source in records.sources}
        self.source: Choice[str | None] = Choice("Source", {"As the file says": None, **names})
        if len(names) > 1:
            self.add("Source", self.source)
        self.add_preview()
        self.effect = Banner()
        self.reused = QCheckBox("These ids now stand for other people")
        for widget in (self.effect, self.reused):
            self.body.addWidget(widget)
        self.reused.hide()
        self.ok.setText("Update")
        self.file.changed.connect(self._start_again)
        choices = (self.id.currentIndexChanged, self.source.currentIndexChanged)
        for signal in (self.remove.changed, *choices, self.reused.clicked):
            signal.connect(self._try_out)
        self.show_reading(None)

    def show_reading(self, reading: Reading | None) -> None:
        super().show_reading(reading)
        self._try_out()

    def submit(self) -> None:
        planned, runs = self._planned, self.session.project.runs
        assert planned is not None
        self.run_task(self.session, lambda step: runs.apply(planned, step), self._done, "Updating")

    def _start_again(self) -> None:
        self.reused.setChecked(False)
        self.reused.hide()

    def _try_out(self) -> None:
        self._planned = None
        self.ok.setEnabled(False)
        self.error.clear()
        path, run = self.file.path, self.session.run
        job = UpdateJob(
            path,
            self.source.value,
            self.remove.path,
            self.id.value,
            options=self.options,
            ids_reused=self.reused.isChecked(),
        )
        ready = self.shown is not None if path else self.remove.path is not None
        self.effect.set("Comparing with the records…" if ready else "", "info")
        self.session.load(
            self, lambda _: job.plan(run) if ready else None, self._show, "effect", self._failed
        )

    def _show(self, planned: PlannedUpdate | None) -> None:
        if planned is None:
            return
        self._planned, empty = planned, planned.revision.is_empty
        lead = "The project already has these rows." if empty else f"{planned.summary().text()}."
        # The last notes are about what was replaced, and the first only about reading.
        self.effect.set("\n".join(["", *planned.notes[-_MOST_NOTES:]]), "info", lead=lead)
        self.ok.setEnabled(not empty)

    def _failed(self, error: BaseException) -> None:
        self.effect.clear()
        if isinstance(error, CutlineError) and Setting("ids_reused") in error.settings:
            self.reused.show()
        self.show_failure(error)

    def _done(self, linked: Linked) -> None:
        assert linked.update is not None
        self.session.set_project(self.session.project)
        self.session.notify(f"Updated the records: {linked.update.text()}.")
