"""One chart of every comparison's weights."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from cutline.engine.model.model import Model
from cutline_app import formatting
from cutline_app.charts.plot import pen
from cutline_app.screens.model.charts import LevelChart
from cutline_app.theme import colours


class AllWeights(LevelChart):
    """A row for each comparison and a dot for each level, larger for a larger m."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("Weights of all comparisons", "bits")
        self._rows = 0
        self._band = pg.LinearRegionItem(
            orientation="horizontal", movable=False, pen=pg.mkPen(None)
        )
        self._band.setBrush(colours().grid)
        self._band.setZValue(-2000)

    def show_model(self, model: Model) -> None:
        theme, names = colours(), [each.name for each in model.spec.comparisons]
        levels = [model.levels[name] for name in names]
        self._rows = len(names)
        self._start(names)
        self.plotItem.getAxis("left").setStyle(hideOverlappingLabels=len(names) > 18)
        self.addItem(self._band, ignoreBounds=True)
        self.addItem(pg.InfiniteLine(0, pen=pen(theme.faint, 1)))
        rows = np.repeat(np.arange(len(names)), [len(fits) for fits in levels])
        bits, m = np.array([(f.weight, f.m.value) for fits in levels for f in fits]).T
        spans = [(min(f.weight for f in fits), max(f.weight for f in fits)) for fits in levels]
        self.plot(
            np.ravel(spans), np.arange(len(names)).repeat(2), connect="pairs", pen=pen(theme.grey)
        )
        brushes = [theme.blue if weight >= 0 else theme.orange for weight in bits]
        self.addItem(
            pg.ScatterPlotItem(bits, rows, size=4 + 8 * np.sqrt(m), brush=brushes, pen=None)
        )
        self.plotItem.setXRange(min(bits.min(), -1), max(bits.max(), 1), padding=0.07)
        self.describe(
            "; ".join(
                f"{name} from {formatting.bits(low)} to {formatting.bits(high)}"
                for name, (low, high) in zip(names, spans, strict=True)
            )
        )

    def mark(self, row: int) -> None:
        self._band.setRegion((row - 0.5, row + 0.5))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.plotItem.vb.mapSceneToView(self.mapToScene(event.position().toPoint()))
        if event.button() == Qt.MouseButton.LeftButton and 0 <= round(point.y()) < self._rows:
            self.chosen.emit(round(point.y()))
