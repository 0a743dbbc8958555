"""The graph of an entity's links. The table of links says the same to a screen reader."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from cutline.arrays import Floats, Ints
from cutline.records.records import Records
from cutline.register.ties import Drawing, Ties
from cutline.review.log import MATCH, NON_MATCH
from cutline.review.state import OUTCOMES
from cutline_app import formatting
from cutline_app.screens.entities.tables import record_names
from cutline_app.screens.review.group_editor import group_name
from cutline_app.theme import colours, translucent
from cutline_app.widgets.painting import sized
from cutline_app.widgets.text import tooltip

_MARKS = ("✗", "✓", "?", "✓✗")
"""By outcome."""
_LABELLED = 16
"""With more records or pairs than this, only those that stand out are labelled."""
_MARGIN = np.array([56, 24])
_REACH = 9


class LinkGraph(QWidget):
    """Links are solid and other pairs dashed. A bridge is thick, and a verdict has its mark."""

    record_clicked = Signal(int)
    tie_activated = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Graph of the links")
        self.setMinimumHeight(120)
        self.setMouseTracking(True)
        self.caption = ""
        self._shown: tuple[Ties, Drawing] | None = None
        self._names: list[str] = []
        self._groups: dict[int, int] = {}
        self._lit: set[int] = set()

    def show_drawing(self, records: Records, ties: Ties, drawing: Drawing) -> None:
        self._shown, self._lit = (ties, drawing), set()
        self._names = record_names(records, drawing.records).to_pylist()
        self.caption = "click a line to judge its pair" if drawing.whole else "only a part is drawn"
        self.update()

    def show_groups(self, groups: Sequence[Ints]) -> None:
        """With several, each record bears its group's letter."""
        several = enumerate(groups if groups[1:] else ())
        self._groups = {record: place for place, group in several for record in group.tolist()}
        self.update()

    def light_up(self, records: set[int]) -> None:
        self._lit = records
        self.update()

    def points(self) -> Floats:
        """Where each drawn record is, in pixels."""
        assert self._shown is not None
        points, size = self._shown[1].points, np.array([self.width(), self.height()])
        low, high = points.min(axis=0), points.max(axis=0)
        scale = np.minimum((size - 2 * _MARGIN) / (high - low).clip(1e-6), (260, 130))
        return np.asarray((points - (low + high) / 2) * scale + size / 2 - (0, 5))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._shown is None:
            return
        (ties, drawing), theme = self._shown, colours()
        points, few = [QPointF(*point) for point in self.points()], len(drawing.ties) <= _LABELLED
        lit = [record in self._lit for record in drawing.records.tolist()]
        labels: list[tuple[QPointF, str, str]] = []
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(drawing.ties) < 400)
            painter.setFont(sized(self, 11))
            for tie, a, b in zip(drawing.ties.tolist(), *drawing.ends.tolist(), strict=True):
                telling = ties.cuts[tie] > 0 or ties.outcome[tie] >= 0
                clear = few or telling or lit[a] != lit[b]
                colour, line = self._colour(ties, tie), QLineF(points[a], points[b])
                pen = QPen(translucent(colour, 1 if clear else 0.3), 3 if ties.cuts[tie] else 1)
                pen.setStyle(Qt.PenStyle.SolidLine if ties.linked[tie] else Qt.PenStyle.DashLine)
                painter.setPen(pen)
                painter.drawLine(line)
                if clear:
                    mark = f"{_MARKS[ties.outcome[tie]]} " if ties.outcome[tie] >= 0 else ""
                    text = mark + formatting.number(ties.weight[tie])
                    label = line.center(), text, theme.text if telling else theme.muted
                    labels.insert(0 if telling else len(labels), label)
            radius = 8 if len(points) <= 2 * _LABELLED or self._groups else 4
            taken = [self._node(painter, p, n, radius, lit[n]) for n, p in enumerate(points)]
            names = [
                (point + QPointF(0, radius + 9), name, theme.text)
                for point, name, own in zip(points, self._names, lit, strict=True)
                if own or len(points) <= _LABELLED
            ]
            for label in labels[:1] + names + labels[1 : 4 * _LABELLED]:
                self._label(painter, *label, taken)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        node, tie = self._at(event.position())
        if node is not None and self._shown:
            self.record_clicked.emit(int(self._shown[1].records[node]))
        elif tie is not None:
            self.tie_activated.emit(tie)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        node, tie = self._at(event.position())
        text = "" if node is None else self._names[node]
        if tie is not None and self._shown:
            weight, outcome = self._shown[0].weight[tie], self._shown[0].outcome[tie]
            text = formatting.bits(weight) + f", {OUTCOMES[outcome]}" * bool(outcome >= 0)
        self.setToolTip(tooltip(text))
        self.setCursor(Qt.CursorShape.PointingHandCursor if text else Qt.CursorShape.ArrowCursor)

    def _at(self, position: QPointF) -> tuple[int | None, int | None]:
        """The drawn record under the pointer, or else the tie."""
        if self._shown is None:
            return None, None
        drawing, points = self._shown[1], self.points() - (position.x(), position.y())
        if (gaps := np.hypot(*points.T)).min() <= _REACH:
            return int(gaps.argmin()), None
        start, along = points[drawing.ends[0]], np.subtract(*points[drawing.ends[::-1]])
        share = -(start * along).sum(axis=1) / (along**2).sum(axis=1).clip(1e-9)
        gaps = np.hypot(*(start + share.clip(0, 1)[:, None] * along).T)
        return None, int(drawing.ties[gaps.argmin()]) if (gaps <= _REACH / 2).any() else None

    def _colour(self, ties: Ties, tie: int) -> str:
        theme = colours()
        usual = theme.amber if ties.cuts[tie] else theme.blue if ties.linked[tie] else theme.grey
        return {MATCH: theme.green, NON_MATCH: theme.red}.get(int(ties.outcome[tie]), usual)

    def _node(self, painter: QPainter, at: QPointF, node: int, radius: int, lit: bool) -> QRectF:
        assert self._shown is not None
        theme, group = colours(), self._groups.get(int(self._shown[1].records[node]))
        box = QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius)
        painter.setPen(QPen(QColor(theme.text if lit else theme.card), 2))
        painter.setBrush(QColor((theme.blue, theme.orange, theme.green)[(group or 0) % 3]))
        painter.drawEllipse(box)
        if group is not None:
            painter.setPen(QColor(theme.card))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, group_name(group))
        return box

    def _label(
        self, painter: QPainter, at: QPointF, text: str, colour: str, taken: list[QRectF]
    ) -> None:
        """Left out where it would cover a record or another label."""
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, 104)
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 6, 14)
        box.moveCenter(at)
        if not any(map(box.intersects, taken)):
            taken.append(box)
            painter.fillRect(box, translucent(colours().card, 0.9))
            painter.setPen(QColor(colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
