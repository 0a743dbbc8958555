"""Rows, columns and scrolling, with the window's spacing."""

from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

GAP: Final = 12
STRETCH: Final = None
"""Among the items of a row or column: the space that is left over."""

Part = QWidget | QLayout
Item = Part | tuple[Part, int] | None
"""A widget or layout, one with its stretch factor, or `STRETCH`."""


def add(layout: QBoxLayout, *items: Item) -> None:
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)


def _fill(layout: QBoxLayout, items: tuple[Item, ...], gap: int, parent: QWidget | None) -> None:
    if parent is not None:
        parent.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    add(layout, *items)


def row(*items: Item, gap: int = GAP, parent: QWidget | None = None) -> QHBoxLayout:
    """`row(label, STRETCH, button)`, or `row((left, 2), (right, 1))`."""
    layout = QHBoxLayout()
    _fill(layout, items, gap, parent)
    return layout


def column(*items: Item, gap: int = GAP, parent: QWidget | None = None) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, gap, parent)
    return layout


def holder(layout: QLayout) -> QWidget:
    """A layout as a widget, for a tab or a stack."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: Part) -> QScrollArea:
    """Content that scrolls when the window is too short for it."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content if isinstance(content, QWidget) else holder(content))
    return area


def clear(layout: QLayout) -> None:
    """Delete everything in a layout."""
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)
            inner.deleteLater()
