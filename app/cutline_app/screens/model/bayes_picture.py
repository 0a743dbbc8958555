"""The Bayes picture: all pairs as a rectangle, shaded where they show the evidence."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cutline.workshop.bayes import Bayes
from cutline_app import formatting
from cutline_app.model_formats import chance
from cutline_app.theme import colours, translucent

_LINE, _BAR, _THINNEST = 24.0, 30.0, 2.0
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class BayesPicture(QWidget):
    """A part too thin to see is drawn two pixels wide. The bar below is always to scale."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Bayes picture")
        self.setMinimumSize(320, 220)
        self.evidence = Bayes(0.5, 0.5, 0.5)
        self._factor = 1.0

    def show_evidence(self, evidence: Bayes, factor: float = 1.0) -> None:
        """`factor` leaves out unshaded non-matches, as far as there are any to leave out."""
        self.evidence, self._factor = evidence, min(factor, 1 / evidence.u)
        share = formatting.percent(evidence.posterior)
        self.setAccessibleDescription(f"Matches are {share} of the shaded area.")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        bayes, theme, width = self.evidence, colours(), float(self.width())
        everything = QRectF(0, _LINE, width, self.height() - 3 * _LINE - _BAR - 10)
        bar = QRectF(0, self.height() - _BAR, width, _BAR)
        drawn = bayes.enlarged(self._factor)
        split = min(max(drawn.prior * width, _THINNEST), width - _THINNEST)
        matches, others = _split(everything, split)
        with QPainter(self) as painter:
            for part, share, colour in (
                (matches, bayes.m, theme.blue),
                (others, drawn.u, theme.orange),
            ):
                painter.fillRect(part, translucent(colour, 0.13))
                unshaded = part.height() - max(share * part.height(), _THINNEST)
                _shade(painter, part.adjusted(0, unshaded, 0, 0), colour)
            for part, colour in zip(
                _split(bar, bayes.posterior * width), (theme.blue, theme.orange), strict=True
            ):
                _shade(painter, part, colour)
            thinned = f", drawn {self._factor:,.0f} times fewer" if self._factor >= 1.5 else ""
            prior, posterior = chance(bayes.prior), formatting.percent(bayes.posterior)
            for top, left, right in (
                (0.0, f"Matches: λ = {prior} of all pairs", f"Non-matches{thinned}"),
                (
                    everything.bottom(),
                    f"m = {chance(bayes.m)} shaded",
                    f"u = {chance(bayes.u)} shaded",
                ),
                (bar.top() - _LINE, f"Of the shaded area, {posterior} is matches", ""),
            ):
                for text, side, colour in (
                    (left, _LEFT, theme.blue),
                    (right, _RIGHT, theme.orange),
                ):
                    painter.setPen(QColor(colour))
                    painter.drawText(QRectF(0, top, width, _LINE), side, text)


def _split(area: QRectF, at: float) -> tuple[QRectF, QRectF]:
    return area.adjusted(0, 0, at - area.width(), 0), area.adjusted(at, 0, 0, 0)


def _shade(painter: QPainter, area: QRectF, colour: str) -> None:
    """Non-matches are also hatched, so that colour is not the only difference."""
    painter.fillRect(area, QColor(colour))
    if colour == colours().orange:
        painter.fillRect(area, QBrush(translucent(colours().card, 0.5), Qt.BrushStyle.BDiagPattern))
