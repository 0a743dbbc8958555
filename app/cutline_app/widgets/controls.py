"""Buttons and inputs, each with a name that a screen reader can speak."""

from collections.abc import Callable, Mapping
from typing import Generic, Literal, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QEnterEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit, QPushButton, QSpinBox

from cutline_app.widgets.text import explain_terms, tooltip

T = TypeVar("T")


class Button(QPushButton):
    """A button whose handler takes no arguments."""

    def __init__(
        self,
        text: str,
        on_click: Callable[[], object] | None = None,
        kind: Literal["plain", "primary", "danger", "link"] = "plain",
        *,
        tip: str = "",
        repeats: bool = False,
    ) -> None:
        """One that `repeats` is made to be clicked several times in quick succession."""
        super().__init__()
        self.on_click, self._repeats = on_click, repeats
        self.setText(text)
        self.setProperty("kind", kind)
        self.setToolTip(tooltip(tip))
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._click)

    def setText(self, text: str) -> None:
        super().setText(text.replace("&", "&&"))

    def enterEvent(self, event: QEnterEvent) -> None:
        explain_terms(self, self.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Otherwise Enter on a dialog's Cancel would press its default button."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A double click acts once. Its second click would answer a question not yet seen."""
        if self._repeats:
            super().mouseDoubleClickEvent(event)

    def _click(self) -> None:
        if self.on_click is not None:
            self.on_click()


class Choice(QComboBox, Generic[T]):
    """A drop-down list of titles, each standing for a Python value."""

    def __init__(self, name: str, options: Mapping[str, T] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaxVisibleItems(16)
        self._values: list[T] = []
        self.set_options(options or {})

    @property
    def value(self) -> T:
        return self._values[self.currentIndex()]

    def set_options(self, options: Mapping[str, T]) -> None:
        """Replace the options without a signal, keeping the chosen title if it is still there."""
        with QSignalBlocker(self):
            chosen = self.currentText()
            self._values = list(options.values())
            self.clear()
            self.addItems(list(options))
            self.setCurrentText(chosen)

    def choose(self, value: T) -> None:
        """Show a value, without a signal."""
        with QSignalBlocker(self):
            self.setCurrentIndex(self._values.index(value))


def text_box(name: str, text: str = "", placeholder: str = "") -> QLineEdit:
    box = QLineEdit(text)
    box.setAccessibleName(name)
    box.setPlaceholderText(placeholder)
    return box


def number_box(
    name: str,
    value: float,
    low: float,
    high: float,
    *,
    digits: int = 1,
    step: float = 0.5,
    suffix: str = "",
) -> QDoubleSpinBox:
    """A decimal number that signals once it has been typed in full."""
    box = QDoubleSpinBox(decimals=digits, minimum=low, maximum=high, singleStep=step)
    box.setAccessibleName(name)
    box.setKeyboardTracking(False)
    box.setSuffix(suffix)
    box.setValue(value)
    return box


def count_box(name: str, value: int, low: int, high: int, *, suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high)
    box.setAccessibleName(name)
    box.setGroupSeparatorShown(True)
    box.setSuffix(suffix)
    box.setValue(value)
    return box
