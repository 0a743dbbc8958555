"""Scoring records with a Splink model, as it is."""

from PySide6.QtWidgets import QWidget

from cutline.errors import InputError
from cutline.interop.imports import Imported
from cutline.interop.splink.model import SplinkModel
from cutline.progress import Progress
from cutline.project import Destination
from cutline.records.headers import counted
from cutline.records.reading import ReadOptions
from cutline.runs.job import LinkJob
from cutline_app import formatting
from cutline_app.screens.imports.dialog import ImportDialog
from cutline_app.screens.imports.file_box import FileBox
from cutline_app.screens.imports.records_box import RecordsBox
from cutline_app.session import Session
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel

_INTRO = (
    "Cutline scores the records with the model's own levels, blocking rules, m, u and prior, and "
    "gives the pairs the weights that Splink would."
)
_JOBS = {
    "dedupe_only": "Deduplicates",
    "link_only": "Links",
    "link_and_dedupe": "Links and deduplicates",
}


class SplinkModelDialog(ImportDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Import a Splink model", _INTRO, "splink")
        self.ok.setText("Import and score")
        self.model = self.add(
            "Model", FileBox("the model", "Splink models (*.json)", "No file chosen")
        )
        empty = "The project's records" if session.run else "One file for each source"
        self.records = self.add("Records", RecordsBox(session, empty))
        self.add_folder()
        self.levels = ArrowTable(
            "Levels",
            formats={"m": "{:.3g}".format, "u": "{:.3g}".format, "Weight": formatting.bits},
            stretch="Level",
            empty="Choose the file that save_model_to_json wrote to see its levels.",
            sortable=False,
        )
        self.levels.setMinimumHeight(180)
        self.summary = ElidedLabel("", "muted")
        self.body.addWidget(self.levels, 1)
        self.body.addWidget(self.summary)
        self.model.changed.connect(self._load)
        self.records.files.changed.connect(lambda: self.folder.suggest(self.records.files.path))
        self.model.setFocus()
        self.resize(820, 600)

    def _load(self) -> None:
        path = self.model.path
        self.error.clear()
        self._show(None)
        self.session.load(
            self,
            lambda _: SplinkModel.read(path) if path else None,
            self._show,
            None,
            self.show_failure,
        )

    def _show(self, splink: SplinkModel | None) -> None:
        if splink is None:
            self.levels.set_table({})
            self.summary.setText("")
            return
        model = splink.model
        rows = [
            (comparison.name, level.title, fit)
            for comparison in model.spec.comparisons
            for level, fit in zip(
                comparison.levels, model.levels[comparison.name][::-1], strict=True
            )
        ]
        self.levels.set_table(
            {
                "Comparison": [name for name, _, _ in rows],
                "Level": [title for _, title, _ in rows],
                "m": [fit.m.value for _, _, fit in rows],
                "u": [fit.u.value for _, _, fit in rows],
                "Weight": [fit.weight for _, _, fit in rows],
                "Trained": ["default" not in (fit.m.origin, fit.u.origin) for _, _, fit in rows],
            }
        )
        self.summary.setText(
            f"{_JOBS[splink.settings.link_type]} · id column {splink.id_column} · prior "
            f"{formatting.bits(model.prior_bits)} · "
            f"{counted(len(model.spec.blocking), 'blocking rule')}"
        )

    def submit(self) -> None:
        path, files, run = self.model.path, self.records.files.paths, self.session.run
        options = ReadOptions(by_source=self.records.by_source)
        if path is None or not (files or run):
            raise InputError("Choose the model and the records to score with it.")

        def work(target: Destination, progress: Progress) -> Imported:
            job = SplinkModel.read(path).applied_to(LinkJob(files or None, options=options))
            linked = target.link(job, progress)
            scored = linked.run.scored
            summary = f"Scored {scored.candidates:,} candidates and kept {scored.kept:,}."
            return Imported(
                scored.kept, summary, (*linked.notes, *map(str, linked.run.model.doubts))
            )

        self.start(work, "thresholds")
