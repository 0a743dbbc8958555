"""A row of switches over a stack of pages, for the parts of something that is already in a tab."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import column, row


class Later(QWidget):
    """A page that is built when it is first seen, since building all at once stalls the window."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._layout = column(parent=self)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._layout.count():
            self._layout.addWidget(page := self._build())
            page.show()


class Sections(QWidget):
    """Further controls may be added at the right of `bar`."""

    def __init__(self, pages: Mapping[str, QWidget]) -> None:
        super().__init__()
        self.stack = QStackedWidget()
        self._switches = QButtonGroup(self)
        self.bar = row(gap=6)
        for position, (title, page) in enumerate(pages.items()):
            switch = Button(title)
            switch.setCheckable(True)
            switch.setChecked(position == 0)
            self._switches.addButton(switch, position)
            self.bar.addWidget(switch)
            self.stack.addWidget(page)
        self.bar.addStretch()
        self._switches.idToggled.connect(self._turn)
        column(self.bar, (self.stack, 1), gap=10, parent=self)

    def show_page(self, page: QWidget) -> None:
        self._switches.button(self.stack.indexOf(page)).setChecked(True)

    def _turn(self) -> None:
        self.stack.setCurrentIndex(self._switches.checkedId())
