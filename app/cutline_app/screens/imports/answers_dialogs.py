"""Importing known answers, and decisions that were made outside the project."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from cutline.interop.readers.columns import first_column
from cutline.records.reading import Reading, ReadOptions
from cutline_app.screens.imports.dialog import TableDialog
from cutline_app.session import Session
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.layouts import STRETCH, add, row
from cutline_app.widgets.text import Label


class _AnswersDialog(TableDialog):
    """Columns are found by name, and the user can point out those that are called otherwise."""

    def add_roles(self, roles: dict[str, str]) -> None:
        """`roles` has a title for each column name that the reader looks for."""
        self._roles: dict[str, Choice[str | None]] = {
            name: Choice(title, {"Automatic": None}) for name, title in roles.items()
        }
        line = row(gap=8)
        for choice in self._roles.values():
            choice.setMaximumWidth(170)
            add(line, Label(choice.accessibleName(), "quiet"), choice)
            line.addSpacing(8)
        add(line, STRETCH)
        self.body.addLayout(line)

    def show_reading(self, reading: Reading | None) -> None:
        super().show_reading(reading)
        names = reading.table.column_names if reading else []
        for role, choice in self._roles.items():
            choice.set_options({"Automatic": None} | {f"{name} ": name for name in names})
            choice.choose(first_column(names, [role]))

    @property
    def options(self) -> ReadOptions:
        mapping = {choice.value: name for name, choice in self._roles.items() if choice.value}
        return replace(self.reading.options, mapping=mapping)


class TruthDialog(_AnswersDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = (
            "Known answers give exact precision and recall. Use a table of source, id and entity, "
            "or of pairs with is_match. With one source, the source column may be left out."
        )
        super().__init__(session, parent, "Import truth", intro, "imports")
        self.add_file("Answers")
        self.add_preview()
        self.add_roles({"source": "Source", "id": "Id", "entity": "Entity"})

    def submit(self) -> None:
        path, options = self.chosen(), self.options
        self.start(lambda target, _: target.project.imports.truth(path, options))


class DecisionsDialog(_AnswersDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = (
            "A filled-in queue, CROW's results or Splink's labels. The decisions are marked as "
            "imported: you sign for the import, and the reviewer's name is recorded as a claim."
        )
        super().__init__(session, parent, "Import decisions", intro, "imports")
        self.add_file("Decisions")
        hint = "For rows that name nobody. CROW's file names carry one."
        self.reviewer = self.add("Reviewer", text_box("Reviewer", placeholder=hint))
        self.add_preview()
        self.add_roles({"id_l": "Left id", "id_r": "Right id", "decision": "Decision"})

    def submit(self) -> None:
        path, reviewer, options = self.chosen(), self.reviewer.text(), self.options
        self.start(lambda target, _: target.project.imports.decisions(path, reviewer, options))
