"""The report's charts, as drawings that render to both PDF and SVG."""

from collections.abc import Sequence

import numpy as np
from reportlab.graphics.charts.axes import XValueAxis, YValueAxis
from reportlab.graphics.shapes import Drawing, Line, Polygon, PolyLine, Rect, String
from reportlab.lib.colors import Color, HexColor

from cutline.arrays import Floats
from cutline.quality.figures import Curve
from cutline.reports import disclosure
from cutline.reports.sheet import AMBER, BLUE, GREY, INK, MUTED, ORANGE, RULE
from cutline.thresholds import Thresholds

WIDTH, HEIGHT = 480, 170
LEFT, BOTTOM, TOP = 46, 30, 20
MOST_BARS = 70
FONT = "Helvetica"


class _Plot:
    """Axes over weights, with a key above them."""

    def __init__(self, span: tuple[float, float], steps: Sequence[float], labels: list[str]):
        self.drawing = Drawing(WIDTH, HEIGHT)
        self.x, self.y = XValueAxis(), YValueAxis()
        self.x.valueMin, self.x.valueMax, self.x.maximumTicks = *span, 12
        self.y.valueMin, self.y.valueMax, self.y.valueSteps = steps[0], steps[-1], list(steps)
        self.y.labelTextFormat = labels
        self.x.setPosition(LEFT, BOTTOM, WIDTH - LEFT - 8)
        self.y.setPosition(LEFT, BOTTOM, HEIGHT - BOTTOM - TOP)
        for axis in (self.y, self.x):
            axis.strokeColor, axis.strokeWidth = HexColor(MUTED), 0.5
            axis.labels.fontName, axis.labels.fontSize = FONT, 7.5
            axis.labels.fillColor = HexColor(MUTED)
            axis.configure([[0]])
            self.drawing.add(axis)
        for y in map(self.y.scale, steps[1:]):
            self.drawing.add(
                Line(LEFT, y, WIDTH - 8, y, strokeColor=HexColor(RULE), strokeWidth=0.4)
            )
        self._keyed = float(LEFT)
        self.write((LEFT + WIDTH) / 2, 4, "match weight (bits)", MUTED, "middle")

    def write(self, x: float, y: float, text: str, colour: str, anchor: str = "start") -> String:
        label = String(x, y, text, fontName=FONT, fontSize=7.5, textAnchor=anchor)
        label.fillColor = HexColor(colour)
        self.drawing.add(label)
        return label

    def key(self, text: str, colour: str, dashes: list[int] | None = None, width: int = 5) -> None:
        x, y = self._keyed, HEIGHT - 8
        style = {"strokeColor": HexColor(colour), "strokeDashArray": dashes, "strokeWidth": width}
        self.drawing.add(Line(x, y + 2.5, x + 14, y + 2.5, **style))
        self._keyed = self.write(x + 18, y, text, INK).getEast() + 14

    def points(self, xs: Floats, ys: Floats) -> list[float]:
        pairs = (
            (self.x.scale(float(x)), self.y.scale(float(y))) for x, y in zip(xs, ys, strict=True)
        )
        return [value for pair in pairs for value in pair]

    def mark(self, accept: float) -> None:
        if self.x.valueMin <= accept <= self.x.valueMax:
            x = self.x.scale(accept)
            self.drawing.add(Line(x, BOTTOM, x, HEIGHT - TOP, strokeColor=HexColor(INK)))
            self.key(f"accept from {accept:g}", INK, width=1)


def histogram(weights: Floats, thresholds: Thresholds) -> Drawing:
    """Kept pairs by weight, on a log scale. A small bar is left out."""
    low, high = np.clip(weights[[0, -1]], -1100, 1100)
    step = max(np.ceil((high - low) / MOST_BARS), 1.0)
    edges = np.arange(np.floor(low / step), np.floor(high / step) + 2) * step
    counts = np.diff(np.searchsorted(weights, edges))
    decades = range(int(np.log10(max(disclosure.rounded(int(counts.max())), 10))) + 2)
    plot = _Plot((edges[0], edges[-1]), decades, [f"{10**power:,}" for power in decades])
    for edge, count in zip(edges[:-1].tolist(), counts.tolist(), strict=True):
        if count >= disclosure.SMALLEST:
            middle = edge + step / 2
            side = AMBER if middle >= thresholds.reject else GREY
            x, top = plot.x.scale(edge), plot.y.scale(float(np.log10(disclosure.rounded(count))))
            bar = Rect(x + 0.4, BOTTOM, plot.x.scale(edge + step) - x - 0.8, top - BOTTOM)
            bar.fillColor = HexColor(BLUE if middle >= thresholds.accept else side)
            bar.strokeColor = None
            plot.drawing.add(bar)
    for text, colour in (("rejected", GREY), ("borderline", AMBER), ("accepted", BLUE)):
        plot.key(text, colour)
    plot.mark(thresholds.accept)
    return plot.drawing


def rates(curve: Curve, accept: float) -> Drawing:
    """Precision and recall against the threshold, with bands where they rest on a sample."""
    thresholds, steps = curve.thresholds, np.linspace(0, 1, 6).tolist()
    span = (float(thresholds[0]), float(max(thresholds[-1], thresholds[0] + 1)))
    plot = _Plot(span, steps, [f"{step:.0%}" for step in steps])
    for name, band, colour, dashes in (
        ("precision", curve.rates.precision, BLUE, None),
        ("recall among kept pairs", curve.rates.recall, ORANGE, [4, 2]),
    ):
        shown = ~np.isnan(band.estimate) & (curve.accepted >= disclosure.SMALLEST)
        if shown.sum() < 2:
            continue
        xs, ink = thresholds[shown], HexColor(colour)
        if curve.basis == "sample":
            outline = plot.points(xs, band.low[shown])
            outline += plot.points(xs[::-1], band.high[shown][::-1])
            pale = Color(*(0.82 + 0.18 * part for part in ink.rgb()))
            plot.drawing.insert(0, Polygon(outline, fillColor=pale, strokeColor=None))
        line = plot.points(xs, band.estimate[shown])
        plot.drawing.add(PolyLine(line, strokeColor=ink, strokeWidth=1.4, strokeDashArray=dashes))
        plot.key(name, colour, dashes, width=2)
    plot.mark(accept)
    return plot.drawing
