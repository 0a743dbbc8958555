"""The stack of screens: builds each when first shown, and keeps the visible one fresh."""

from PySide6.QtWidgets import QVBoxLayout, QWidget
from shiboken6 import isValid

from cutline_app import failures
from cutline_app.screens.base import Screen
from cutline_app.screens.registry import entry_of
from cutline_app.session import Session


class Pages(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.name = ""
        """The screen that is shown."""
        self._screens: dict[str, Screen] = {}
        self._waiting: Screen | None = None
        self._focus: QWidget | None = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        session.changed.connect(self._refresh)
        session.tasks.busy_changed.connect(self._follow_task)

    @property
    def current(self) -> Screen | None:
        return self._screens.get(self.name)

    def show_screen(self, name: str, take_focus: bool) -> Screen:
        if name not in self._screens:
            self._screens[name] = entry_of(name).screen_class()(self.session)
            self._layout.addWidget(self._screens[name])
        screen = self._screens[name]
        previous, self.name = self.current, name
        if not screen.isVisible():
            if take_focus:
                self.setFocus()  # Or hiding the last screen would pass it to some other control.
            if previous is not None:
                previous.hide()
            screen.show()
            if take_focus:
                screen.setFocus()
        self._refresh()
        return screen

    def heightForWidth(self, width: int) -> int:
        """The least that will do. Given the preferred height, the frame would scroll needlessly."""
        return self.minimumSizeHint().height()

    def unsaved(self) -> list[str]:
        """What discarding the screens would lose."""
        return [work for screen in self._screens.values() if (work := screen.unsaved())]

    def discard(self) -> None:
        if self.isAncestorOf(self.window().focusWidget()):
            self.setFocus()
        screens, self._screens, self._waiting = self._screens, {}, None
        for screen in screens.values():
            screen.hide()
            screen.deleteLater()

    def _refresh(self) -> None:
        if self.current is not None:
            try:
                self.current.refresh()
            except failures.EXPECTED as error:
                self.session.show_error(error)

    def _follow_task(self) -> None:
        """Disable the screen that started a task, so that it cannot be started twice."""
        busy = self.session.tasks.current is not None
        if busy and self._waiting is None and self.current is not None:
            self._waiting, self._focus = self.current, self.window().focusWidget()
            if self._focus is not None and self._waiting.isAncestorOf(self._focus):
                self.setFocus()
            self._waiting.setEnabled(False)
        elif not busy and self._waiting is not None:
            self._waiting.setEnabled(True)
            if self.window().focusWidget() is self and self._focus and isValid(self._focus):
                self._focus.setFocus()
            self._waiting = self._focus = None
