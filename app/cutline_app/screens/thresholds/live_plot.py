"""Plots that stay smooth under a drag: all that stands still is painted once, into a picture."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap

from cutline.arrays import Floats
from cutline.thresholds import Thresholds
from cutline_app.charts.plot import Plot
from cutline_app.theme import colours

_GRIP = 7
"""How near a line, in pixels, the pointer takes hold of it."""


class LivePlot(Plot):
    """The scene is the still part. `paint_live` adds the moving part with a plain painter."""

    _still: QPixmap | None = None

    def __init__(self, name: str, x_label: str, y_label: str = "") -> None:
        super().__init__(name, x_label, y_label)
        self.plotItem.getAxis("left").setWidth(56 if y_label else 40)
        self.plotItem.disableAutoRange()
        self.scene().changed.connect(self._forget_still)

    @property
    def area(self) -> QRectF:
        """The pixels inside the axes."""
        area: QRectF = self.plotItem.vb.mapRectToScene(self.plotItem.vb.rect())
        return area

    def x_pixels(self, x: Floats | float) -> Floats:
        (low, high), area = self.plotItem.vb.viewRange()[0], self.area
        return np.asarray(area.left() + (x - low) / (high - low) * area.width())

    def y_pixels(self, y: Floats | float) -> Floats:
        (low, high), area = self.plotItem.vb.viewRange()[1], self.area
        return np.asarray(area.bottom() - (y - low) / (high - low) * area.height())

    def pixel(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.x_pixels(x)), float(self.y_pixels(y)))

    def paint_still(self, painter: QPainter) -> None:
        """Add to the still picture."""

    def paint_live(self, painter: QPainter) -> None:
        raise NotImplementedError

    def write(
        self, painter: QPainter, text: str, at: QPointF, colour: str, *, leftwards: bool = False
    ) -> QRectF:
        """Write beside a point, staying inside the axes, and return the space taken."""
        area, metrics = self.area, painter.fontMetrics()
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 4, metrics.height())
        left = at.x() - box.width() - 5 if leftwards else at.x() + 5
        box.moveLeft(min(max(left, area.left() + 2), area.right() - box.width()))
        box.moveTop(min(max(at.y(), area.top()), area.bottom() - box.height()))
        backing = QColor(colours().card)
        backing.setAlphaF(0.8)
        painter.fillRect(box, backing)
        painter.setPen(QColor(colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        return box

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio, view = self.devicePixelRatioF(), self.viewport()
        if self._still is None or self._still.size() != view.size() * ratio:
            still = QPixmap(view.size() * ratio)
            still.setDevicePixelRatio(ratio)
            with QPainter(still) as painter:
                painter.setFont(self.font())
                self.render(painter, QRectF(view.rect()), view.rect())
                self.paint_still(painter)
            self._still = still
        with QPainter(view) as painter:
            painter.drawPixmap(0, 0, self._still)
            self.paint_live(painter)

    def _forget_still(self) -> None:
        self._still = None
        self.viewport().update()


class WeightPlot(LivePlot):
    """A plot against the weight, on which the two thresholds can be dragged."""

    dragged = Signal(object)
    """The new accept and reject thresholds."""
    clicked = Signal(float)
    """A weight that was clicked away from both lines."""

    def __init__(self, name: str, x_label: str, y_label: str = "") -> None:
        super().__init__(name, x_label, y_label)
        self.thresholds = Thresholds.of(0.0)
        self._held: set[str] = set()

    def set_thresholds(self, thresholds: Thresholds) -> None:
        self.thresholds = thresholds
        self.viewport().update()

    def line_at(self, weight: float) -> float:
        """Where a threshold is drawn. One beyond the weights waits at the edge."""
        return float(np.clip(self.x_pixels(weight), self.area.left() + 1, self.area.right() - 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._held = self._lines_near(event.position().x())
            if not self._held and self.area.contains(event.position()):
                self.clicked.emit(self._weight(event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._held = self._lines_near(event.position().x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._held:
            near = self._lines_near(event.position().x())
            shape = Qt.CursorShape.SplitHCursor if near else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(shape)
            return
        weight = round(self._weight(event), 1) + 0.0
        # Lines that lie together part in the direction of the drag.
        if len(self._held) == 2:
            if self.thresholds.reject <= weight <= self.thresholds.accept:
                return
            self._held = {"accept" if weight > self.thresholds.accept else "reject"}
        if "accept" in self._held:
            self.dragged.emit(self.thresholds.with_accept(weight))
        else:
            self.dragged.emit(self.thresholds.with_reject(weight))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = set()

    def _lines_near(self, x: float) -> set[str]:
        lines = {"accept": self.thresholds.accept, "reject": self.thresholds.reject}
        return {name for name, weight in lines.items() if abs(self.line_at(weight) - x) <= _GRIP}

    def _weight(self, event: QMouseEvent) -> float:
        (low, high), area = self.plotItem.vb.viewRange()[0], self.area
        share = min(max((event.position().x() - area.left()) / area.width(), 0), 1)
        return float(low + share * (high - low))
