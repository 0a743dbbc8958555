"""Importing known answers, and decisions that were made outside the project."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cutline.interop.imports import Imported
from cutline.interop.readers.columns import first_column
from cutline.interop.readers.origin import origins
from cutline.records.database import Query
from cutline.records.reading import Reading, ReadOptions
from cutline_app.screens.imports.dialog import TableDialog
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.layouts import STRETCH, add, row
from cutline_app.widgets.text import Label


class _AnswersDialog(TableDialog):
    """Columns are found by name, and the user can point out those that are called otherwise.

    Nothing can be imported until its effect is on show.
    """

    def add_roles(self, roles: dict[str, str]) -> None:
        """`roles` has a title for each column name that the reader looks for."""
        self._roles: dict[str, Choice[str | None]] = {
            name: Choice(title, {"Automatic": None}) for name, title in roles.items()
        }
        line = row(gap=8)
        for choice in self._roles.values():
            choice.setMaximumWidth(170)
            choice.currentIndexChanged.connect(self.try_out)
            add(line, Label(choice.accessibleName(), "quiet"), choice)
            line.addSpacing(8)
        add(line, STRETCH)
        self.body.addLayout(line)
        self.effect = Banner()
        self.body.addWidget(self.effect)
        self.ok.setEnabled(False)

    def importer(self, path: Path | Query) -> Callable[..., Imported]:
        """The import as the form now stands. It may be called on any thread."""
        raise NotImplementedError

    def show_reading(self, reading: Reading | None) -> None:
        super().show_reading(reading)
        names = reading.table.column_names if reading else []
        for role, choice in self._roles.items():
            choice.set_options({"Automatic": None} | {f"{name} ": name for name in names})
            choice.choose(first_column(names, [role]))
        self.try_out()

    @property
    def options(self) -> ReadOptions:
        mapping = {choice.value: name for name, choice in self._roles.items() if choice.value}
        return replace(self.reading.options, mapping=mapping)

    def try_out(self) -> None:
        self.ok.setEnabled(False)
        self.error.clear()
        path, accept = self.file.path, self.session.thresholds.accept
        importer = self.importer(path) if path else None
        self.effect.set("Working out the effect…" if path else "", "info")

        def failed(error: BaseException) -> None:
            self.effect.clear()
            self.show_failure(error)

        self.session.load(
            self,
            lambda _: importer(dry_run=True, accept=accept) if importer else None,
            self._show_effect,
            "effect",
            failed,
        )

    def submit(self) -> None:
        importer = self.importer(self.chosen())
        # The notes are on show already.
        self.start(lambda *_: replace(importer(), notes=()))

    def _show_effect(self, tried: Imported | None) -> None:
        if tried is not None and tried.effect is not None:
            lines = ["", *tried.effect.lines(), *tried.notes]
            self.effect.set("\n".join(lines), "info", lead=tried.summary)
            self.ok.setEnabled(tried.count > 0)
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))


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

    def importer(self, path: Path | Query) -> Callable[..., Imported]:
        return partial(self.session.project.imports.truth, path, self.options)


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
        self.reviewer.textEdited.connect(self.try_out)
        extracts = origins(session.project.store)
        runs = {f"Run {each.scored.sequence}: {each}": each.scored.sequence for each in extracts}
        self.extract: Choice[int | None] = Choice("Extract", {"Automatic": None, **runs})
        self.extract.currentIndexChanged.connect(self.try_out)
        if len(extracts) > 1:
            self.add("Extract", self.extract)
        self.add_preview()
        self.add_roles({"id_l": "Left id", "id_r": "Right id", "decision": "Decision"})

    def importer(self, path: Path | Query) -> Callable[..., Imported]:
        decisions, reviewer = self.session.project.imports.decisions, self.reviewer.text()
        return partial(decisions, path, reviewer, self.options, run=self.extract.value)
