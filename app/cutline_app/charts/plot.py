"""The base of every chart: a pyqtgraph plot in the theme's colours."""

import html
from collections.abc import Sequence

import PySide6  # noqa: F401  pyqtgraph binds to whichever Qt is already imported.

# isort: split
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QPen

from cutline_app.theme import colours
from cutline_app.widgets.text import explain_terms

pg.setConfigOptions(antialias=True)
_MOST_TOLD = 8


def pen(colour: str, width: float = 2, *, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    # pyqtgraph's pens are cosmetic, so their width is in the screen's own pixels.
    scale = QGuiApplication.primaryScreen().devicePixelRatio()
    result: QPen = pg.mkPen(colour, width=width * scale, style=style)
    return result


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Still axes and a faint horizontal grid: no panning, zooming or context menu.

    pyqtgraph reads titles and legend names as HTML, so escape any that come from the user.
    """

    def __init__(self, name: str, x_label: str = "", y_label: str = "") -> None:
        theme = colours()
        super().__init__(background=theme.card, enableMenu=False)
        self.setAccessibleName(name)
        self.setMinimumHeight(110)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.setMouseEnabled(x=False, y=False)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(0, 6, 6, 0)
        for side in ("left", "bottom"):
            axis = self.plotItem.getAxis(side)
            axis.setPen(theme.faint)
            axis.setTextPen(theme.muted)
            axis.setTickPen(theme.grid if side == "left" else theme.faint)
            axis.setStyle(maxTickLevel=0, tickAlpha=255, tickTextOffset=5, tickFont=self.font())
            axis.setTickDensity(1.6)
            axis.enableAutoSIPrefix(False)
            axis.setZValue(-1000)
        self.plotItem.getAxis("left").setGrid(255)
        self._summary = ""
        self.set_labels(x_label, y_label)
        self.scene().changed.connect(self._describe)

    def describe(self, summary: str) -> None:
        """Say what the chart shows, for a screen reader. By default, where its curves run."""
        self._summary = summary
        self._describe()

    def set_labels(self, x_label: str, y_label: str) -> None:
        for side, text in (("bottom", x_label), ("left", y_label)):
            self.plotItem.getAxis(side).setLabel(html.escape(text), color=colours().muted)
        self._axes = " against ".join(filter(str.strip, (y_label, x_label)))
        explain_terms(self, f"{self.accessibleName()} {self._axes}")
        self._describe()

    def set_ticks(self, side: str, ticks: Sequence[tuple[float, str]]) -> None:
        """Label the `left` or `bottom` axis at these positions only."""
        self.plotItem.getAxis(side).setTicks([list(ticks)])

    def add_legend(self, offset: tuple[int, int] = (-10, -10)) -> pg.LegendItem:
        """A legend of the items that have a name. Negative offsets count from the bottom right."""
        return self.plotItem.addLegend(
            offset=offset, labelTextColor=colours().text, brush=colours().card, verticalSpacing=-6
        )

    def add_text(
        self,
        text: str,
        x: float,
        y: float,
        colour: str = "",
        anchor: tuple[float, float] = (0, 0.5),
    ) -> pg.TextItem:
        """Plain text at a point."""
        item = pg.TextItem(text, color=colour or colours().text, anchor=anchor)
        item.setPos(x, y)
        self.plotItem.addItem(item, ignoreBounds=True)
        return item

    def _describe(self) -> None:
        curves = () if self._summary else self.plotItem.listDataItems()[:_MOST_TOLD]
        told = (f"Chart of {self._axes}" * bool(self._axes), self._summary, *map(_course, curves))
        self.setAccessibleDescription(". ".join(filter(None, told)))


def _course(curve: pg.PlotDataItem) -> str:
    x, y = curve.getData()
    if x is None or not len(x):
        return ""
    name = html.unescape(curve.name() or "A curve")
    return f"{name} runs from {y[0]:.3g} at {x[0]:.3g} to {y[-1]:.3g} at {x[-1]:.3g}"
