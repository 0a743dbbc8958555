"""The rows of the export form that only golden records and the joined file have."""

from dataclasses import replace

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QWidget,
)

from cutline.progress import Progress
from cutline.records.headers import listed
from cutline.releases.export import Export, Options, ReleaseForm
from cutline_app.screens.export.golden_dialog import GoldenDialog
from cutline_app.session import Session
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.forms import FieldRows, TickList
from cutline_app.widgets.layouts import holder, row
from cutline_app.widgets.text import ElidedLabel


class ReleaseChoices:
    def __init__(self, session: Session, panel: QWidget, form: FieldRows) -> None:
        self._session, self._panel, self._form = session, panel, form
        self._export: Export | ReleaseForm | None = None
        self._offered: list[str] = []
        self._usual: list[str] = []
        self._chosen: dict[str, list[str]] = {}
        """By export, where the user has chosen."""
        self._columns, self._rules = ElidedLabel(), ElidedLabel()
        self._choose = Button("Choose columns…", self._ask_columns)
        self._edit = Button("Rules and preview…", lambda: GoldenDialog(session, panel).open())
        self._origins = QCheckBox("Name the record that each value came from")
        self._study = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._study.setAccessibleName("Pseudonyms")
        self._study.setMinimumWidth(360)
        if box := self._study.lineEdit():
            box.setPlaceholderText("None. Name a study to give it its own")
        for button, summary in ((self._choose, self._columns), (self._edit, self._rules)):
            button.setFixedWidth(200)
            summary.setMinimumWidth(380)
        self._rows: list[tuple[str, str, QWidget]] = [
            ("columns", "Columns", holder(row(self._choose, (self._columns, 1)))),
            ("origins", "Values", holder(row(self._edit, (self._rules, 1)))),
            ("origins", "Origins", self._origins),
            ("study", "Pseudonyms", self._study),
        ]
        for _, title, field in self._rows:
            form.add(title, field)

    def show_for(self, export: Export | ReleaseForm) -> None:
        run, project = self._session.run, self._session.project
        for option, _, field in self._rows:
            self._form.setRowVisible(field, run is not None and option in export.options)
        if export is not self._export:
            self._choose.setEnabled(False)
            self._columns.setText("")
        self._export = export
        if run is None or not isinstance(export, ReleaseForm) or "columns" not in export.options:
            return
        form = export

        def read(_: Progress) -> tuple[list[str], list[str], list[str], str]:
            rules = "; ".join(f"{rule.column}: {rule}" for rule in project.golden.rules)
            offered, usual = map(project.access.columns, (form.offered(run), form.usual(run)))
            return offered, usual, [*project.exports.releases.studies()], rules

        self._session.load(self._panel, read, lambda found: self._show(*found), "choices")

    def added_to(self, options: Options) -> Options:
        if self._export is None:
            return options
        takes = self._export.options
        return replace(
            options,
            columns=self._chosen.get(self._export.name),
            origins="origins" in takes and self._origins.isChecked(),
            study=(self._study.currentText().strip() or None) if "study" in takes else None,
        )

    def _show(self, offered: list[str], usual: list[str], studies: list[str], rules: str) -> None:
        self._offered, self._usual, typed = offered, usual, self._study.currentText()
        self._study.clear()
        self._study.addItems(studies)
        self._study.setEditText(typed)
        self._rules.setText(rules or "The commonest in each column")
        self._choose.setEnabled(True)
        self._summarise()

    @property
    def _included(self) -> list[str]:
        return self._chosen.get(self._export.name if self._export else "", self._usual)

    def _summarise(self) -> None:
        names = self._included
        every = names == self._offered
        self._columns.setText("All" if every else listed(names, 20) or "None yet")

    def _ask_columns(self) -> None:
        export = self._export
        if export is None:
            return
        intro = "Columns that are compared, or that could identify somebody, start unticked."
        dialog = FormDialog(self._panel, "Columns to include", intro * ("study" in export.options))
        columns = dialog.add("", TickList(self._offered, self._included, 14))
        columns.setAccessibleName("Columns")

        def keep() -> None:
            self._chosen[export.name] = columns.names(ticked=True)
            self._summarise()

        dialog.ask(keep)
