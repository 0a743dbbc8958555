"""Labels and tooltips that never read their text as markup."""

import html
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QEnterEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from cutline_app import glossary

Role = Literal["body", "title", "figure", "large", "heading", "muted", "quiet"]
"""`muted` is small and grey; `quiet` is grey at the body's size."""
Tone = Literal["", "blue", "orange", "green", "red"]


def tooltip(text: str) -> str:
    """Text for `setToolTip`. Qt would otherwise guess whether it is HTML."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def explain_terms(widget: QWidget, text: str) -> None:
    """Let the tooltip say what the text's terms mean, unless the widget has one of its own."""
    if widget.toolTip() in ("", widget.property("explained")):
        explained = tooltip(glossary.explain(text))
        widget.setProperty("explained", explained)
        widget.setToolTip(explained)


def restyle(widget: QWidget, name: str, value: str) -> None:
    """Change a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class Label(QLabel):
    """Plain text in one of the theme's styles. Pointing at it explains the glossary's terms."""

    def __init__(
        self,
        text: str = "",
        role: Role = "body",
        *,
        tone: Tone = "",
        wrap: bool = False,
        selectable: bool = False,
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setProperty("tone", tone)
        self.setWordWrap(wrap)
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def set_tone(self, tone: Tone) -> None:
        restyle(self, "tone", tone)

    def enterEvent(self, event: QEnterEvent) -> None:
        explain_terms(self, self.text())


class ElidedLabel(Label):
    """One line that never widens the window: it ends in `…` and shows the rest as a tooltip."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width() + 1
        )
        whole = "" if shown == self.text() else self.text()
        self.setToolTip(tooltip(f"{whole}\n\n{glossary.explain(self.text())}".strip()))
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)
