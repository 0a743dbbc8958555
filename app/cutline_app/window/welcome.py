"""The page that is shown while no project is open."""

from collections.abc import Callable

from PySide6.QtWidgets import QApplication, QLabel, QLayout, QWidget

from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import STRETCH, column, row
from cutline_app.widgets.text import Label
from cutline_app.window.portfolio import PortfolioCard
from cutline_app.window.projects import Projects


def _offer(title: str, text: str, action: Callable[[], object]) -> QLayout:
    note = Label(text, "muted", wrap=True)
    note.setIndent(3)
    return column(row(Button(title, action, "link"), STRETCH), note, STRETCH, gap=1)


class Welcome(QWidget):
    def __init__(self, projects: Projects) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(QApplication.windowIcon().pixmap(56, 56))
        purpose = "Link records, learn what a threshold really costs, and sign for it."
        title = column(Label("Cutline", "figure"), Label(purpose, "quiet"), gap=2)
        self.new = Button("New project", projects.new, "primary", tip="Ctrl+N, or drop files here")
        opening = Button("Open project…", projects.choose, tip="Ctrl+O")
        self.portfolio = PortfolioCard(projects)
        offers = row(
            *(
                (_offer(*offer), 1)
                for offer in (
                    (
                        "Guided demo",
                        "Take a threshold that nobody owns to a signed release, on invented data.",
                        projects.guided_demo,
                    ),
                    (
                        "Pilot study",
                        "4,000 pairs with known truth: see what each threshold costs.",
                        projects.pilot_demo,
                    ),
                    (
                        "Import scored pairs…",
                        "Review and sign off pairs from Splink or another tool.",
                        projects.import_pairs,
                    ),
                    ("Restore a backup…", "Check a backup file and open it.", projects.restore),
                    (
                        "Verify a copy…",
                        "Check an exported audit log or a backup, without its project.",
                        projects.verify_copy,
                    ),
                )
            ),
            gap=24,
        )
        links = row(
            Button("Manual (F1)", lambda: projects.session.show_help("index"), "link"),
            Button("Your name and public key…", projects.show_identity, "link"),
            STRETCH,
        )
        heading = row(logo, (title, 1), opening, self.new)
        page = column(heading, (self.portfolio, 1), Card("", offers), links, gap=14, parent=self)
        page.setContentsMargins(28, 24, 28, 14)
