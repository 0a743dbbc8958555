"""Small pieces that the tabs of the Sign-off screen share."""

from collections.abc import Callable
from functools import cache

from PySide6.QtWidgets import QTabWidget, QWidget

from cutline.errors import require_reason
from cutline.governance.governance import Governance
from cutline.governance.state import State
from cutline_app.session import Session
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.dialogs import FormDialog, ask_passphrase
from cutline_app.widgets.layouts import column


class Tab(QWidget):
    """One page of the screen. Only the visible one is refreshed."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    @property
    def governance(self) -> Governance:
        return self.session.project.governance

    @property
    def state(self) -> State:
        return self.governance.state

    def refresh(self) -> None:
        raise NotImplementedError


class Tabs(QTabWidget):
    """Tabs that fit the window. Each page is built when it is first asked for."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._pages: list[Callable[[], QWidget]] = []

    def add_page(self, title: str, build: Callable[[], QWidget]) -> None:
        frame = QWidget()

        @cache
        def page() -> QWidget:
            column(built := build(), parent=frame)
            built.show()
            return built

        self._pages.append(page)
        self.addTab(frame, title)

    def page(self) -> QWidget:
        """The page of the current tab."""
        return self._pages[self.currentIndex()]()

    def hasHeightForWidth(self) -> bool:
        # With any wrapped label inside, Qt would ask for the tallest page's full height.
        return False


class Form(FormDialog):
    """A form whose action writes to the ledger, and which then tells the other screens."""

    def __init__(self, parent: QWidget, session: Session, title: str, intro: str, ok: str) -> None:
        super().__init__(parent, title, intro, ok)
        self.session = session
        self.governance = session.project.governance
        self.finished.connect(session.sync)

    def add_reason(self, placeholder: str = "It goes in the audit log") -> Callable[[], str]:
        """Add the field, and return what reads it."""
        return self.add("Reason", text_box("Reason", placeholder=placeholder)).text

    def passphrase(self) -> str | None:
        """Ask for the user's passphrase, or for a new one at first need."""
        identity = self.governance.identity
        if not identity.needs_passphrase:
            return None
        return ask_passphrase(self, new=not identity.has_passphrase)

    def ask_signature(self, sign: Callable[[str, str | None], object], done: str) -> None:
        """Ask for a reason and the passphrase, and pass them to `sign` in the background."""
        reason = self.add_reason()

        def submit() -> None:
            why = reason()
            require_reason(why)
            passphrase = self.passphrase()
            self.run_task(
                self.session,
                lambda _: sign(why, passphrase),
                lambda _: self.session.notify(done),
                "Signing",
            )

        self.ask(submit)


def ask_reason(
    tab: Tab, title: str, intro: str, ok: str, action: Callable[[str], object], warn: bool = False
) -> None:
    """A step that needs only a reason."""
    form = Form(tab, tab.session, title, intro, ok)
    reason = form.add_reason()
    (form.warn() if warn else form).ask(lambda: action(reason()))
