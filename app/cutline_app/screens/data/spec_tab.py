"""The third step: the spec, which may also come from a file or go to one."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cutline.spec.edits import write_spec
from cutline.spec.spec import Spec
from cutline_app.session import Session
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import choose_file, choose_save_path
from cutline_app.widgets.layouts import column
from cutline_app.widgets.spec_editor.editor import SpecEditor

_SPECS = "Specs (*.toml)"


class SpecTab(QWidget):
    def __init__(self, session: Session, redraft: Callable[[], object]) -> None:
        super().__init__()
        self.session = session
        self.editor = SpecEditor(session)
        for button in (
            Button("Draft again", redraft, tip="Start again from the columns’ names and contents"),
            Button("Load spec…", self._load),
            Button("Save spec…", self._save),
        ):
            self.editor.sections.bar.addWidget(button)
        column(self.editor, parent=self)

    def _load(self) -> None:
        if path := choose_file(self, "Load a spec", _SPECS):
            with self.session.guard():
                self.editor.draft.set(Spec.read(path))

    def _save(self) -> None:
        if path := choose_save_path(self, "Save the spec", "spec.toml", _SPECS):
            with self.session.guard():
                write_spec(self.editor.spec, path)
                self.session.notify(f"Saved the spec as {path.name}.")
