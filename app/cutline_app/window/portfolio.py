"""The welcome page's list of projects: those opened lately, and all in the chosen folders."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from cutline.progress import Progress
from cutline_app import formatting
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card, EmptyState
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import choose_folder, choose_save_path
from cutline_app.widgets.layouts import add
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label
from cutline_app.window.projects import Projects

if TYPE_CHECKING:
    from cutline.governance.portfolio import ProjectSummary

_EMPTY = (
    "The guided demo shows the whole job on invented records. For your own, choose New project or "
    "drop the files here.\n\nProjects that you open are listed here. Folders adds all of your "
    "office’s."
)
_EXPORTS = {
    "Register of decisions, as a PDF…": "linkage-decisions.pdf",
    "As an Excel table…": "linkage-decisions.xlsx",
    "As a CSV table…": "linkage-decisions.csv",
    "Calendar reminders…": "linkage-reviews.ics",
}


def _tint(status: str) -> str | None:
    theme = colours()
    return {"Approved": theme.green, "Due soon": theme.orange, "Unapproved": None}.get(
        status, theme.red
    )


class PortfolioCard(Card):
    def __init__(self, projects: Projects) -> None:
        super().__init__("Projects")
        self._projects, self._preferences = projects, projects.preferences
        self._shown: list[ProjectSummary] = []
        self.table = ArrowTable("Projects", tints={"Status": _tint}, sortable=False)
        self._start = EmptyState("New to Cutline?", _EMPTY, "Start the demo", projects.guided_demo)
        self._start.setStyleSheet("EmptyState { border: none; }")
        self._start.buttons.addWidget(Button("Read the tutorial", self._show_tutorial))
        self.table.row_selected.connect(self._describe)
        self.table.row_activated.connect(lambda row: projects.open(self._shown[row].folder))
        self._detail = Label("", "muted", wrap=True, selectable=True)
        self._folders, exports = QMenu(self), QMenu(self)
        self._folders.aboutToShow.connect(self._list_folders)
        for title, name in _EXPORTS.items():
            exports.addAction(title, partial(self._export, name))
        self._export_button, folders = Button("Export  "), Button("Folders  ")
        self._export_button.setMenu(exports)
        folders.setMenu(self._folders)
        add(self.header, folders, self._export_button)
        self.add((self.table, 1), (self._start, 1), self._detail)

    def refresh(self) -> None:
        folders = [*self._preferences.portfolio, *self._preferences.recent]

        def read(_: Progress) -> list[ProjectSummary]:
            from cutline.governance.portfolio import portfolio

            return portfolio(folders)

        self._offer_start(not folders)
        if folders:
            self.table.empty_text = "Reading the projects…"
            self._projects.session.load(self, read, self._show)
        else:
            self._show([])

    def _show(self, projects: list[ProjectSummary]) -> None:
        self._shown = projects
        self._offer_start(not projects)
        self._export_button.setEnabled(bool(projects))
        advice = "Select a project to see why it stands so. A double click or Enter opens it."
        self._detail.setText(advice if projects else "")
        if not projects:
            self.hint.setText("")
            self.table.set_table({})
            return
        from cutline_app.portfolio_text import cells

        rows = [cells(project) for project in projects]
        self.table.set_table({title: [row[title] for row in rows] for title in rows[0]})
        amiss = sum(project.state != "approved" for project in projects)
        count = formatting.plural(len(projects), "project")
        self.hint.setText(f"{count}; {amiss or 'none'} to attend to")

    def _offer_start(self, is_empty: bool) -> None:
        self._start.setVisible(is_empty)
        self.table.setVisible(not is_empty)

    def _show_tutorial(self) -> None:
        self._projects.session.show_help("tutorial")

    def _describe(self, row: int) -> None:
        project = self._shown[row]
        self._detail.setText(f"{project.folder}\n{' '.join((*project.reasons, *project.flags))}")

    def _list_folders(self) -> None:
        self._folders.clear()
        self._folders.addAction("Add a folder of projects…", self._add_folder)
        self._folders.addAction("Read them again", self.refresh)
        self._folders.addSeparator()
        for folder in self._preferences.portfolio:
            title = f"Remove {folder} from the list".replace("&", "&&")
            self._folders.addAction(title, partial(self._remove_folder, folder))

    def _add_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder that holds projects"):
            self._preferences.portfolio = [*self._preferences.portfolio, folder]
            self.refresh()

    def _remove_folder(self, folder: Path) -> None:
        self._preferences.portfolio = [f for f in self._preferences.portfolio if f != folder]
        self.refresh()

    def _export(self, name: str) -> None:
        from cutline.reports.portfolio import write_portfolio

        session, projects = self._projects.session, self._shown
        if path := choose_save_path(self, "Export the portfolio", name, f"*{Path(name).suffix}"):
            session.run_task(
                lambda _: write_portfolio(projects, path, overwrite=True),
                lambda _: session.notify(f"Wrote {path}."),
                "Exporting",
            )
