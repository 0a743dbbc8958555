"""m, u and the weight of every level, with where they came from."""

from functools import partial

import pyarrow as pa

from cutline.runs.run import Run
from cutline.workshop.bayes import Bayes
from cutline.workshop.tables import weights_table
from cutline_app import formatting
from cutline_app.model_formats import FORMATS
from cutline_app.screens.model.all_weights import AllWeights
from cutline_app.screens.model.charts import ChanceDots, WeightBars
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.layouts import add, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label


def provenance(session: Session) -> str:
    """When, by whom, on what data and how the current m and u were arrived at."""
    version = session.project.governance.state.version
    assert version is not None
    action, time = version.event.action, version.estimated_at
    verb = "Estimated" if version.verified else "Unverified: set"
    return (
        f"{verb} on {formatting.when(time)} ({formatting.ago(time)}) by {version.estimated_by}, "
        f"for {action.data}. Method: {action.method}."
    )


class WeightsPanel(ModelPanel):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        theme = colours()
        tints = {"Origin": lambda origin: theme.muted if origin == "estimated" else theme.orange}
        self.table = ArrowTable("Weights", formats=FORMATS, tints=tints, stretch="Level", empty="")
        self.table.row_selected.connect(self._chart)
        self.table.row_activated.connect(self._explain)
        self.provenance = Label("", "quiet", wrap=True, selectable=True)
        self.bars, self.dots = WeightBars(), ChanceDots()
        self.bars_card = Card("Weight", (self.bars, 1))
        self.card = Card("Levels", (self.table, 1))
        dots = Card("m and u", (self.dots, 1), hint="● m, matches   ■ u, non-matches")
        self.all_weights = AllWeights()
        self.all_weights.chosen.connect(self._select)
        every = Card("All comparisons", (self.all_weights, 1), hint="a larger dot has more matches")
        charts = row((every, 1), (self.bars_card, 1), (dots, 1))
        add(self.body, self.provenance, (charts, 6), (self.card, 5))
        self._levels: list[tuple[int, int]] = []
        bench.changed.connect(lambda: self.provenance.setText(provenance(self.session)))

    def show_run(self, run: Run) -> None:
        """Building the charts and filling them in one go would stall the window."""
        self.table.set_table({})
        self.session.load(self, lambda _: weights_table(run.model), partial(self._show, run))

    def _show(self, run: Run, table: pa.Table) -> None:
        self._levels = [
            (position, gamma)
            for position, comparison in enumerate(run.model.spec.comparisons)
            for gamma in reversed(range(len(comparison.levels)))
        ]
        h = "h is the chance among look-alikes · " if run.model.lookalikes else ""
        self.card.hint.setText(f"{h}Enter shows a level in the Bayes picture")
        uncounted = [n for n in table.column_names if table[n].null_count == table.num_rows]
        self.table.set_table(table.drop_columns(uncounted))
        if self._levels:
            self.all_weights.show_model(run.model)
        self.table.select_row(0)

    def _select(self, position: int) -> None:
        self.table.select_row([each for each, _ in self._levels].index(position))

    def _chart(self, index: int) -> None:
        comparison = self.run.model.spec.comparisons[self._levels[index][0]]
        self.all_weights.mark(self._levels[index][0])
        titles = [level.title for level in comparison.levels]
        self.bars_card.hint.setText(comparison.name)
        for chart in (self.bars, self.dots):
            chart.show_levels(titles, self.run.model.levels[comparison.name][::-1])

    def _explain(self, index: int) -> None:
        position, gamma = self._levels[index]
        comparison = self.run.model.spec.comparisons[position]
        evidence = Bayes.of_pattern(self.run.model, {comparison.name: gamma})
        self.bench.explained.emit(evidence, f"{comparison.name}: {comparison.level(gamma).title}")
