"""What every screen is built on."""

from collections.abc import Callable, Hashable
from typing import ClassVar, TypeVar

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from cutline.progress import Progress
from cutline_app.session import OnError, Session
from cutline_app.tasks import Task
from cutline_app.widgets.cards import EmptyState
from cutline_app.widgets.layouts import GAP, column
from cutline_app.widgets.text import Label

T = TypeVar("T")


class Screen(QWidget):
    """A title, controls beside it in `header`, and everything else in `body`.

    A screen is built when it is first shown, and thrown away when the project, the user or the
    theme changes.
    """

    title: ClassVar[str]
    help_page: ClassVar[str] = "index"
    """The page of the manual that F1 opens, without `.md`, and perhaps `#` and a heading."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setAccessibleName(self.title)
        self.header = QHBoxLayout()
        """Controls go at the right; `insertWidget(1, ...)` puts one next to the title."""
        self.header.setSpacing(GAP)
        self.header.addWidget(Label(self.title, "title"))
        self.header.addStretch()
        self.header.addStrut(32)
        self._content = QWidget()
        self.body: QVBoxLayout = column(parent=self._content)
        self.empty = EmptyState()
        self.empty.hide()
        layout = column(self.header, parent=self)
        layout.setContentsMargins(20, 15, 20, 16)
        layout.addWidget(self._content, 1)
        layout.addWidget(self.empty, 1)

    def refresh(self) -> None:
        """Show the project as it is now. Called when shown, and on each change while shown."""

    def receive(self, request: object) -> None:
        """Act on what another screen passed to `Session.go_to`. It follows `refresh`."""

    def unsaved(self) -> str:
        """Work that closing this screen would lose, in a few words; empty when there is none."""
        return ""

    def show_empty(
        self, title: str, text: str, action: str = "", on_click: Callable[[], object] | None = None
    ) -> None:
        """Replace the body with a note of what to do next."""
        self.empty.set(title, text, action, on_click)
        self._content.hide()
        self.empty.show()

    def show_body(self) -> None:
        """Undo `show_empty`."""
        self.empty.hide()
        self._content.show()

    def needs_run(self) -> bool:
        """Show the body if there are scored pairs. If not, say how to get some and return True."""
        if self.session.run is not None:
            self.show_body()
            return False
        self.show_empty(
            "No scored pairs yet",
            "Choose the records to link on the Data screen, and Cutline scores them.",
            "Go to Data",
            lambda: self.session.go_to("data"),
        )
        return True

    def load(
        self,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        key: Hashable = None,
        on_error: OnError | None = None,
    ) -> Task:
        """`Session.load`, for this screen."""
        return self.session.load(self, work, on_done, key, on_error)
