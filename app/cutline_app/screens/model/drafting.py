"""The spec editor, with drafts that can be saved, exchanged as files and tried."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox

from cutline.runs.run import Run
from cutline.spec.draft import draft_spec
from cutline.spec.edits import write_spec
from cutline.spec.spec import Spec
from cutline.workshop.changes import spec_changes
from cutline_app import formatting
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.widgets.controls import Button, Choice, text_box
from cutline_app.widgets.dialogs import FormDialog, choose_file, choose_save_path
from cutline_app.widgets.layouts import add, row
from cutline_app.widgets.spec_editor.editor import SpecEditor
from cutline_app.widgets.text import ElidedLabel, tooltip

_TOML = "Specs (*.toml)"


class DraftPanel(ModelPanel):
    needs = "columns"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.editor = SpecEditor(self.session)
        self.editor.changed.connect(self._describe)
        self.title = "Edited spec"
        self._safe: list[Spec] = [self.editor.spec]
        """Specs that can be had again, so that leaving one loses nothing."""
        self.changes = ElidedLabel("", "quiet")
        self.save = Button("Save draft…", self._ask_title)
        self.fit = Button("Fit and compare", self._fit, tip="The model stays as it is")
        files = Button("Open…", self._ask_source), self.save, Button("Write TOML…", self._write)
        add(self.body, (self.editor, 1), row((self.changes, 1), *files, self.fit, gap=8))

    @property
    def unsaved(self) -> bool:
        """An adopted draft is the run's own spec, though this panel may not have seen that run."""
        run = self.session.run
        return self.editor.spec not in self._safe and (run is None or self.editor.spec != run.spec)

    def show_run(self, run: Run) -> None:
        self._safe.append(run.spec)
        self.editor.draft.in_use = run.model.spec.blocking
        self.editor.load(run.records, self.editor.spec if self.unsaved else run.spec)
        self._describe()
        if not self.editor.spec.comparisons:
            self.session.load(self, lambda _: draft_spec(run.records), self._start_from)
        elif run.can_score:
            # Ready by the time that a value has been fixed, so that its curves show at once.
            self.session.load(self, lambda _: run.scorer, lambda _: None)

    def open_spec(self, spec: Spec, title: str) -> None:
        """Undo brings back whatever was being edited."""
        self.title = title
        self.editor.draft.set(spec)

    def _start_from(self, spec: Spec) -> None:
        self._safe.append(spec)
        self.open_spec(spec, "Drafted spec")

    def _describe(self) -> None:
        changes = spec_changes(self.run.spec, self.editor.spec)
        counted = formatting.plural(len(changes), "change")
        self.changes.setText(
            f"{counted}: {'; '.join(changes)}" if changes else "The same as the current spec."
        )
        self.changes.setToolTip(tooltip("\n".join(changes)))
        self.fit.setEnabled(not self.editor.problems)

    def _fit(self) -> None:
        self.bench.try_out(self.editor.spec, self.title)

    def _ask_title(self) -> None:
        intro = "A draft is kept in the project for everyone in it. It changes no model."
        form = FormDialog(self, "Save the draft", intro, "Save")
        title = form.add("Title", text_box("", self.title))

        def save() -> None:
            self.title = title.text().strip() or self.title
            self.session.project.runs.save_draft(self.editor.spec, self.title)
            self._safe.append(self.editor.spec)
            self.session.notify(f"Saved the draft “{self.title}”.")
            self.session.sync()

        form.ask(save)

    def _ask_source(self) -> None:
        project, run = self.session.project, self.run
        sources: dict[str, str | None] = {"The current spec": run.model_event.action.spec}
        drafts = project.runs.drafts()
        for number, event in reversed(list(enumerate(drafts, 1))):
            who, when = project.store.name_of(event.actor), formatting.when(event.time)
            sources[f"Draft {number}: {event.action.title} ({who}, {when})"] = event.action.spec
        form = FormDialog(self, "Open a spec", "Undo brings back the one being edited.", "Open")
        source = form.add("Start from", Choice("", sources | {"A TOML file…": None}))
        source.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        titles = {event.action.spec: event.action.title for event in drafts}

        def choose() -> None:
            if (digest := source.value) is not None:
                spec, title = project.store.artifacts.document(digest, Spec), titles.get(digest)
            elif (path := choose_file(self, "Open a spec", _TOML)) is not None:
                spec, title = Spec.read(path), path.stem
            else:
                return
            self._safe.append(spec)
            self.open_spec(spec, title or "Edited spec")

        form.ask(choose)

    def _write(self) -> None:
        path: Path | None = choose_save_path(self, "Write the spec", "spec.toml", _TOML)
        if path is not None:
            with self.session.guard():
                write_spec(self.editor.spec, path)
                self._safe.append(self.editor.spec)
                self.session.notify(f"Wrote {path.name}.")
