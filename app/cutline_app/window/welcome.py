"""The page that is shown while no project is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QLayout, QWidget

from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import STRETCH, clear, column, holder, row
from cutline_app.widgets.text import ElidedLabel, Label
from cutline_app.window.projects import Projects


def _offer(title: str, text: str, action: Callable[[], object]) -> QLayout:
    note = Label(text, "muted", wrap=True)
    note.setIndent(3)
    return column(row(Button(title, action, "link"), STRETCH), note, gap=1)


class Welcome(QWidget):
    def __init__(self, projects: Projects) -> None:
        super().__init__()
        self._projects = projects
        logo = QLabel()
        logo.setPixmap(QApplication.windowIcon().pixmap(56, 56))
        purpose = "Link records, learn what a threshold really costs, and sign for it."
        heading = row(logo, (column(Label("Cutline", "figure"), Label(purpose, "quiet"), gap=2), 1))

        self.new = Button("New project", projects.new, "primary", tip="Ctrl+N")
        start = Card(
            "Start",
            Label(
                "Deduplicate one file or link several. You can also drop files here.",
                "quiet",
                wrap=True,
            ),
            row(self.new, Button("Open project…", projects.choose, tip="Ctrl+O"), STRETCH, gap=8),
            _offer(
                "Import scored pairs…",
                "Review and sign off pairs from Splink or another tool.",
                projects.import_pairs,
            ),
            _offer("Restore a backup…", "Check a backup file and open it.", projects.restore),
            _offer(
                "Verify a copy…",
                "Check an exported audit log or a backup, without its project.",
                projects.verify_copy,
            ),
        )
        demos = Card(
            "Try it on invented data",
            _offer(
                "Guided demo",
                "Take an inherited threshold that nobody owns to a signed release.",
                projects.guided_demo,
            ),
            _offer(
                "Pilot study",
                "4,000 pairs with known truth: see what each threshold costs.",
                projects.pilot_demo,
            ),
        )
        self._recent = column(gap=9)
        recent = Card("Recent projects", self._recent, STRETCH)
        for card in (start, demos, recent):
            card.body.setSpacing(12)
            card.body.setContentsMargins(18, 16, 18, 18)
        links = row(
            Button("Manual (F1)", lambda: projects.session.show_help("index"), "link"),
            Button("Your name and public key…", projects.show_identity, "link"),
            STRETCH,
        )
        content = holder(
            column(heading, row((column(start, demos), 1), (recent, 1)), links, gap=18)
        )
        content.setFixedWidth(900)
        column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, parent=self)

    def refresh(self) -> None:
        clear(self._recent)
        folders = self._projects.preferences.recent
        for folder in folders:
            name = self.fontMetrics().elidedText(folder.name, Qt.TextElideMode.ElideMiddle, 360)
            place = ElidedLabel(str(folder.parent), "muted")
            place.setContentsMargins(3, 0, 0, 0)
            link = Button(name, partial(self._projects.open, folder), "link")
            self._recent.addLayout(column(row(link, STRETCH), place, gap=0))
        if not folders:
            hint = "Projects that you open appear here. New to Cutline? Start with the guided demo."
            self._recent.addWidget(Label(hint, "quiet", wrap=True))
