"""Inputs that several of the screen's parts use."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox, QVBoxLayout, QWidget

from cutline_app.widgets.layouts import column
from cutline_app.widgets.text import Label, explain_terms

_DECIMALS = 6


class BitsBox(QDoubleSpinBox):
    """A weight, shown with as many decimals as it has, so that what is seen is what is proposed."""

    def __init__(self, name: str, value: float = 0) -> None:
        super().__init__(decimals=_DECIMALS, minimum=-9999, maximum=9999, singleStep=0.5)
        self.setAccessibleName(name)
        self.setKeyboardTracking(False)
        self.setSuffix(" bits")
        explain_terms(self, "threshold in bits")
        self.setFixedWidth(120)
        self.setValue(value)

    def textFromValue(self, value: float) -> str:
        digits = max(len(f"{value:.{_DECIMALS}f}".rstrip("0").partition(".")[2]), 1)
        locale = self.locale()
        return locale.toString(value, "f", digits).replace(locale.groupSeparator(), "")

    def show_value(self, value: float) -> None:
        """Change the value without a signal."""
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)


class SeedBox(QSpinBox):
    def __init__(self) -> None:
        super().__init__(minimum=-1, maximum=2**31 - 1)
        self.setSpecialValueText("random")
        self.setAccessibleName("Seed")
        self.setValue(-1)

    @property
    def seed(self) -> int | None:
        return None if self.value() < 0 else self.value()


def labelled(field: QWidget) -> QVBoxLayout:
    """A field under its accessible name."""
    return column(Label(field.accessibleName(), "muted"), field, gap=3)
