"""Cut points proposed from the data, with the m and u curves behind them."""

import numpy as np

from cutline.spec.levels import METRICS
from cutline.workshop.placing import PlacedLevels, Placement
from cutline.workshop.tables import placements_table
from cutline_app import formatting
from cutline_app.charts.plot import Plot, pen
from cutline_app.model_formats import FORMATS
from cutline_app.screens.model.charts import decades, line
from cutline_app.screens.model.panel import Bench
from cutline_app.screens.model.study import StudyPanel
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import count_box
from cutline_app.widgets.layouts import add, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

_TICKS = 8


class CutChart(Plot):
    """The cuts are evenly spaced from the strictest, whatever their scale."""

    def __init__(self) -> None:
        super().__init__("m and u at each cut")
        self.add_legend()

    def show_placement(self, found: Placement) -> None:
        self.plotItem.clear()
        theme, grid, metric = colours(), found.grid, METRICS[found.metric]
        self.set_labels(f"{metric.title} {metric.relation} cut", "share that passes (log scale)")
        m, u = (np.log10(np.where(np.array(side) > 0, side, np.nan)) for side in (found.m, found.u))
        line(self, range(len(grid)), m, theme.blue, "m, of matches", symbol="o")
        line(self, range(len(grid)), u, theme.orange, "u, of non-matches", symbol="s")
        for cut in found.before:
            self.plotItem.addLine(x=grid.index(cut), pen=pen(theme.faint, 1.5, dashed=True))
        for cut in found.after:
            self.plotItem.addLine(x=grid.index(cut), pen=pen(theme.text, 1.5))
        step = -(-len(grid) // _TICKS)
        self.set_ticks("bottom", [(n, f"{grid[n]:g}") for n in range(0, len(grid), step)])
        low = float(np.nanmin([*m, *u, -1])) - 1
        self.set_ticks("left", decades(low, 0))
        self.plotItem.setRange(xRange=(-0.5, len(grid) - 0.5), yRange=(low, 0), padding=0.03)


class LevelsPanel(StudyPanel):
    needs = "fields"
    action = "Propose cuts"
    question = "Are the cuts in the right places?"
    method = (
        "Cutline measures m and u along each metric, and finds the cuts that give matches the "
        "most evidence. The model stays as it is."
    )

    def __init__(self, bench: Bench) -> None:
        self.cuts = count_box("Cuts for each metric", 0, 0, 8)
        self.cuts.setSpecialValueText("as now")
        super().__init__(bench, Label("Cuts for each metric", "quiet"), self.cuts)
        empty = "No level has a cut to place. Add one, such as Jaro-Winkler, on the Draft tab."
        self.table = ArrowTable("Proposed cuts", formats=FORMATS, empty=empty, stretch="Proposed")
        self.table.row_selected.connect(self._select)
        self.chart, self.note = CutChart(), Label("", "muted", wrap=True)
        self.card = Card("Cuts", (self.table, 1))
        curves = Card("m and u", (self.chart, 1), self.note, hint="solid: proposed · dashed: now")
        add(self.results, (row((self.card, 3), (curves, 2)), 1))
        self._placements: tuple[Placement, ...] = ()

    def start(self) -> None:
        workshop, cuts = self.bench.workshop, self.cuts.value() or None
        self.study(lambda progress: workshop.levels(cuts, progress=progress), self._show)

    def _show(self, placed: PlacedLevels) -> None:
        self._placements = placed.placements
        gains = [placement.gain for placement in placed.placements]
        gained = f"a match gains {formatting.number(sum(gains), 2)} bits on average"
        self.card.hint.setText(gained if any(gains) else "no better cuts were found")
        self.table.set_table(placements_table(placed).drop_columns("Matches"))
        if gains:
            self.table.select_row(int(np.argmax(gains)))
        self.propose(placed.spec, "Proposed cuts")

    def _select(self, index: int) -> None:
        found = self._placements[index]
        self.chart.show_placement(found)
        self.note.setText(
            found.note or f"m is from {found.matches:,} matches found without this field."
        )
