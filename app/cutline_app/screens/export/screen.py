"""Everything that leaves the project: results, reports, tables and backups."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from cutline.exports.registry import GROUPS
from cutline.governance.staleness import Status
from cutline.progress import Progress
from cutline.queues import Queues
from cutline.releases.export import Export, ReleaseForm
from cutline_app import evidence_text, formatting
from cutline_app.screens.audit import actions
from cutline_app.screens.base import Screen
from cutline_app.screens.export.panel import ExportPanel
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Banner, Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import choose_file
from cutline_app.widgets.layouts import column, row
from cutline_app.widgets.table import ArrowTable


class ExportScreen(Screen):
    title = "Export"
    help_page = "exports"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        if session.access.may("records"):
            self.header.addWidget(Button("Back up…", lambda: actions.back_up(session, self)))
            self.header.addWidget(
                Button("Share with a team…", lambda: actions.share(session, self))
            )
        self.status, self.panel, self.proof = Banner(), ExportPanel(session), Banner()
        self.exports = QListWidget()
        self.exports.setAccessibleName("What to export")
        self._rows: dict[int, Export | ReleaseForm] = {}
        for heading, group in GROUPS.items():
            self._list(heading, [each for each in group if session.access.may(each.scope)])
        self.receive("queue")
        self.receive("links")
        self.exports.currentRowChanged.connect(self._choose)
        listing = Card("What to export", (self.exports, 1))
        listing.setFixedWidth(270)
        self.releases = ArrowTable(
            "Releases",
            formats={"Release": str},
            stretch="File",
            empty="Nothing has been released. Release links or entities once they are approved.",
        )
        self.rederive = Button(
            "Derive again", self._rederive, "link", tip="Confirm that it still computes the same"
        )
        self.check = Button(
            "Check a file…", self._check, "link", tip="Confirm that a file is a release, unchanged"
        )
        history = Card("Releases", self.proof, (self.releases, 1))
        history.header.addWidget(self.rederive)
        history.header.addWidget(self.check)
        self.body.addWidget(self.status)
        self.body.addLayout(row(listing, (column(self.panel, (history, 1)), 1)), 1)

    def refresh(self) -> None:
        self.session.with_status(self, self._show)

    def _show(self, status: Status) -> None:
        project = self.session.project
        self.session.tasks.supersede(self, "unfinished")
        if (approval := status.approval) and status.state == "approved":
            signed = (
                f"{evidence_text.thresholds(approval.thresholds).capitalize()}, signed by "
                f"{approval.approved_by} on {formatting.date(approval.approved_at)}."
            )
            self.status.set(signed, "success", lead="Approved.")
            queues = Queues(project.governance, project.review, project.quality)
            self.load(
                lambda _: (queues.unfinished(), queues.forfeited()),
                lambda found: self._warn(signed, *found),
                "unfinished",
            )
        elif not project.access.may("results"):
            self.status.clear()
        else:
            self.status.set(
                " ".join(status.reasons),
                lead="Results can leave only as drafts.",
                action="Go to Sign-off",
                on_click=lambda: self.session.go_to("signoff"),
            )
        events = project.exports.releases.history()[::-1]
        erased = [project.register.erasure_of(event) for event in events]
        rebuilds = [f"no: erased {formatting.date(e.time)}" if e else "yes" for e in erased]
        self.releases.set_table(
            {
                "Release": [event.sequence for event in events],
                "Time": [event.time for event in events],
                "By": [project.store.name_of(event.actor) for event in events],
                "File": [event.action.file for event in events],
                "Rows": [event.action.rows for event in events],
                "Approval": [event.action.approval for event in events],
                **({"Rebuilds": rebuilds} if any(erased) else {}),
            }
        )
        for button in (self.rederive, self.check):
            button.setEnabled(bool(events))
        self._choose()

    def _warn(self, signed: str, unfinished: dict[str, int], forfeited: int) -> None:
        """Before the release, and not only on its receipt."""
        said, queues = [signed], list(unfinished)
        if unfinished:
            pairs = formatting.plural(sum(unfinished.values()), "pair")
            said.append(f"Review is unfinished, with {pairs} open.")
        if forfeited and self.session.access.may("records"):
            due = formatting.plural(forfeited, "second opinion")
            said.append(f"Give your {due} first, since a release shows you the first verdicts.")
            queues.insert(0, "second")
        if queues:
            go = partial(self.session.go_to, "review", queues[0])
            self.status.set(" ".join(said), lead="Approved.", action="Go to Review", on_click=go)

    def receive(self, request: object) -> None:
        """Select the export with this name."""
        for place, export in self._rows.items():
            if export.name == request:
                self.exports.setCurrentRow(place)

    def _list(self, heading: str, exports: list[Export | ReleaseForm]) -> None:
        if exports:
            item, font = QListWidgetItem(heading.upper(), self.exports), self.exports.font()
            font.setPixelSize(11)
            font.setBold(True)
            item.setFont(font)
            item.setForeground(QColor(colours().muted))
            item.setFlags(Qt.ItemFlag.NoItemFlags)
            item.setSizeHint(QSize(0, 30))
        for export in exports:
            self._rows[self.exports.count()] = export
            QListWidgetItem(export.title, self.exports).setSizeHint(QSize(0, 26))

    def _choose(self) -> None:
        self.panel.show_export(self._rows[self.exports.currentRow()])

    def _rederive(self) -> None:
        chosen, releases = self.releases.current_row(), self.session.project.exports.releases
        number = None if chosen is None else self.releases.table["Release"][chosen].as_py()
        self._prove(partial(releases.rederive, number, None), "Deriving the release again")

    def _check(self) -> None:
        if file := choose_file(self, "Choose a released file"):
            releases = self.session.project.exports.releases
            self._prove(partial(releases.check_file, file, None), "Checking the file")

    def _prove(self, ask: Callable[[Progress], str], title: str) -> None:
        self.proof.clear()
        self.session.run_task(ask, lambda answer: self.proof.set(answer, "success"), title)
