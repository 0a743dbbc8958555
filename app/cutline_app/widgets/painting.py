"""Painted text, which is never read as markup."""

import unicodedata
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QWidget

from cutline.review.differences import Marked
from cutline_app.theme import colours

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def sized(widget: QWidget, size: int, *, bold: bool = False, italic: bool = False) -> QFont:
    """The widget's font, so many pixels high."""
    font = QFont(widget.font())
    font.setPixelSize(size)
    font.setBold(bold)
    font.setItalic(italic)
    return font


def write(painter: QPainter, box: QRectF, text: str, colour: str, font: QFont) -> QRectF:
    """Paint one line of plain text, and return what is left of the box."""
    painter.setFont(font)
    painter.setPen(QColor(colour))
    metrics = QFontMetricsF(font)
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, _LEFT | Qt.TextFlag.TextSingleLine, shown)
    return box.adjusted(metrics.horizontalAdvance(shown) + 7, 0, 0, 0)


def shared_widths(needs: list[float], room: float) -> list[float]:
    """What each column gets: its need, but that the widest are cut alike to fit the room."""
    ranked = sorted(needs)
    most = max(((room - sum(ranked[:n])) / (len(needs) - n) for n in range(len(needs))), default=0)
    return [min(need, most) for need in needs]


class Paragraph:
    """A marked value, wrapped to a width. One that needs too many lines ends in `…`."""

    def __init__(self, value: Marked, font: QFont, width: float, lines: int) -> None:
        self._font, self._width = font, max(width, 20)
        self._lay_out(value)
        if self._layout.lineCount() > lines:
            end = self._layout.lineAt(lines).textStart()
            if value.spans and value.spans[0][0] >= end:
                self._lay_out(value := value.from_first_difference())
        if self._layout.lineCount() > lines:
            end = self._layout.lineAt(lines).textStart()
            self._lay_out(replace(value, text=value.text[: max(end - 3, 1)] + "…"))
        self._lines = [self._layout.lineAt(n) for n in range(min(self._layout.lineCount(), lines))]
        self.height = sum(line.height() for line in self._lines)

    def draw(self, painter: QPainter, box: QRectF, colour: str) -> None:
        painter.setPen(QColor(colour))
        top = box.center().y() - self.height / 2
        for line in self._lines:
            line.draw(painter, QPointF(box.left(), top))
            top += line.height()

    def _lay_out(self, value: Marked) -> None:
        word, letter, text, ranges = QTextCharFormat(), QTextCharFormat(), value.text, []
        word.setBackground(QColor(colours().highlight))
        word.setFontUnderline(True)
        # A change of font within a word would break the joins of Arabic and the Indic scripts.
        if value.letters and not any(map(_joins, text)):
            letter.setFontWeight(QFont.Weight.ExtraBold)
            letter.setForeground(QColor(colours().red))
        for spans, style in ((value.spans, word), (value.letters, letter)):
            for start, end in spans:
                marked = QTextLayout.FormatRange()
                marked.start, marked.length = _units(text[:start]), _units(text[start:end])
                marked.format = style
                ranges.append(marked)
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._layout = layout = QTextLayout(text, self._font)
        layout.setTextOption(option)
        layout.setFormats(ranges)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self._width)
        layout.endLayout()


def _units(text: str) -> int:
    """Qt counts UTF-16 units, not characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _joins(character: str) -> bool:
    return unicodedata.bidirectional(character) == "AL" or unicodedata.category(character)[0] == "M"
