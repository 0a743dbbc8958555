"""Labelled fields that line up, and lists to tick."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem, QWidget

from cutline_app.widgets.layouts import Part
from cutline_app.widgets.text import Label, Role

_CAPTION_HEIGHT = 20
"""Qt lets a caption grow to 7/4 of this, about a control's height: level with any field."""


class FieldRows(QFormLayout):
    """Captions are at least `width` wide, so that several such layouts can line up."""

    def __init__(
        self, *controls: QWidget, role: Role = "quiet", gap: int = 8, width: int = 0
    ) -> None:
        super().__init__(horizontalSpacing=12, verticalSpacing=gap)
        self._role, self.caption_width = role, width
        self.setContentsMargins(0, 0, 0, 0)
        self.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for control in controls:
            control.setMinimumWidth(120)  # However long its options are.
            self.add(control.accessibleName(), control)

    def add(self, title: str, field: Part) -> None:
        caption = Label(title, self._role)
        caption.setMinimumHeight(_CAPTION_HEIGHT)
        if caption.sizeHint().width() < self.caption_width:
            caption.setMinimumWidth(self.caption_width)
        self.addRow(caption, field)


class TickList(QListWidget):
    """Names to tick. It scrolls past so many `rows`."""

    def __init__(self, names: Iterable[str], ticked: Collection[str], rows: int = 6) -> None:
        super().__init__()
        for name in names:
            state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
            QListWidgetItem(name, self).setCheckState(state)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(26 * min(max(self.count(), 1), rows) + 8)

    def names(self, *, ticked: bool | None = None) -> list[str]:
        """In the order shown: those that are ticked, those that are not, or all."""
        items = map(self.item, range(self.count()))
        state = Qt.CheckState.Checked
        return [item.text() for item in items if ticked in (None, item.checkState() == state)]
