"""The card under a pair: its households, or the waterfall of its weight."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from cutline.engine.scoring.explain import Term
from cutline.review.differences import one_line
from cutline.review.housemates import Lineup
from cutline.runs.run import Run
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.charts.waterfall import Waterfall
from cutline_app.screens.review.answer_bar import bind
from cutline_app.screens.review.household_view import HouseholdView
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import scrolling
from cutline_app.widgets.text import Label

_BLIND = (
    "The weight, the links, the other candidates and other people's verdicts are hidden, "
    "so that your answer is independent evidence."
)
_ROOM_FOR_BOTH = 210


class Background(Card):
    """The households come first. The waterfall has any room under them, or all on request."""

    def __init__(self) -> None:
        self.households, self.waterfall = HouseholdView(), Waterfall()
        self.area = scrolling(self.households)
        self.area.setMinimumHeight(40)
        self._blind = Label(_BLIND, "muted", wrap=True)
        self._blind.setAlignment(Qt.AlignmentFlag.AlignTop)
        super().__init__("Household", (self.area, 1), (self.waterfall, 1), self._blind)
        self.body.setContentsMargins(14, 8, 14, 8)
        self.body.setSpacing(4)
        self._switch = Button("", self._toggle, "link")
        self.header.addWidget(self._switch)
        bind(self._switch, "W", self._toggle)
        self._wants_waterfall, self._shading = False, ""
        self._lineup: Lineup | None = None
        self._weight: str | None = None

    @property
    def wanted_height(self) -> int:
        if self.area.isHidden() and self._weight is not None:
            return 250
        return self.households.minimumHeight() + 54 + 22 * (self._weight is None)

    def show_pair(
        self, run: Run, lineup: Lineup, terms: Sequence[Term] | None, band: Thresholds
    ) -> None:
        """Without terms, the review is blind."""
        self._lineup, self._weight = lineup, None
        if terms is not None:
            weight = formatting.weight(sum(term.bits for term in terms), run.model.even_odds)
            self._weight = f"Why it scored {weight}" if terms else "This pair has no weight"
        self._shading = "the review band is shaded" * band.has_band
        self.waterfall.show_terms(terms or (), band)
        self.households.show_lineup(run, lineup)
        self.area.verticalScrollBar().setValue(0)
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

    def _toggle(self) -> None:
        self._wants_waterfall = not self._wants_waterfall
        self._show()

    def _show(self) -> None:
        if (lineup := self._lineup) is None:
            return
        blind = self._weight is None
        drawn = not blind and (self._wants_waterfall or not lineup.others)
        rows = self.households.minimumHeight()
        both = not (blind or drawn) and self.height() - rows >= _ROOM_FOR_BOTH
        self.area.setMaximumHeight(max(rows, 40) + 4 if both else self.maximumHeight())
        self.waterfall.setVisible(drawn or both)
        self.area.setVisible(not drawn and lineup.others > 0)
        self.body.setStretchFactor(self._blind, int(not lineup.others))
        self._blind.setVisible(blind)
        self._switch.setVisible(not blind and lineup.others > 0)
        self._switch.setText("Household  W" if drawn else "Why it scored  W")
        title, hint = "Household", _addresses(lineup)
        if not lineup.others:
            title, hint = (
                "Blind review",
                "no other record is at their address" * any(lineup.addresses),
            )
        if drawn:
            title, hint = self._weight or "", self._shading if lineup.others else hint
        self.title.setText(title)
        self.hint.setText(hint)


def _addresses(lineup: Lineup) -> str:
    first, *second = (one_line(address) or "not known" for address in lineup.addresses)
    told = f"A: {first}     B: {second[0]}" if second else first
    mates = [mate for row in lineup.rows for mate in (row.left, row.right) if mate]
    told += "     ↗ elsewhere" * any(mate.home == "elsewhere" for mate in mates)
    told += "     = linked to the top" * any(mate.is_duplicate for mate in mates)
    return told + f"     {lineup.unlisted:,} not listed" * (lineup.unlisted > 0)
