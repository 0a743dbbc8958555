"""Every version of m and u: when, who, what data and what method, and how the weights moved."""

import html
from functools import partial
from itertools import cycle
from textwrap import shorten

from cutline.engine.model.model import LevelFit, Model
from cutline.runs.run import Run
from cutline.workshop.changes import level_fits, spec_changes
from cutline.workshop.tables import changes_table, table_of
from cutline_app import formatting
from cutline_app.charts.plot import Plot
from cutline_app.model_formats import FORMATS
from cutline_app.screens.model.charts import line, whole_ticks
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card, EmptyState
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.layouts import add, holder, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel

_SYMBOLS = ("o", "s", "t", "d", "+", "t1", "x")


class VersionsPanel(ModelPanel):
    needs = "run"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.table = ArrowTable("Versions of m and u", sortable=False, empty="Reading…")
        self.table.row_selected.connect(self._select)
        self.rescore = Button("Compare with the current model", self._try, "link")
        versions = Card("Versions of m and u", (self.table, 1))
        versions.header.addWidget(self.rescore)
        self.base = Choice[int]("Changes since")
        self.base.currentIndexChanged.connect(self._show_changes)
        self.changes = ArrowTable("Changes of weight", formats=FORMATS, empty="It has no m and u.")
        self.changes.row_selected.connect(self._chart)
        self.spec_changes = ElidedLabel("", "muted")
        changes = Card("Changes", (self.changes, 1), self.spec_changes)
        changes.header.addWidget(self.base)
        self.history = Plot("Weights by version", "version", "bits")
        self.history.add_legend((-1, 1))
        self.history_card = Card("History", (self.history, 1))
        self._moves = holder(row((changes, 2), (self.history_card, 1)))
        self._first = EmptyState(
            "This is the first version",
            "Once m and u are estimated again, this shows how each weight has moved.",
        )
        self._first.hide()
        add(self.body, (versions, 1), (self._moves, 2), (self._first, 2))
        self._models: list[Model] = []

    def show_run(self, run: Run) -> None:
        project = self.session.project
        versions = list(project.governance.state.versions)
        rows = [
            (
                number,
                formatting.when(version.estimated_at)
                + ("" if version.verified else " (unverified)"),
                version.estimated_by,
                version.event.action.data,
                version.event.action.method,
                version.event.action.reason,
            )
            for number, version in enumerate(versions, 1)
        ]

        def show(models: list[Model]) -> None:
            self._models = models
            self._moves.setVisible(len(models) > 1)
            self._first.setVisible(len(models) == 1)
            self.base.set_options({f"since version {n + 1}": n for n in range(len(models))})
            self.table.set_table(
                table_of(["No.", "Estimated", "By", "Data", "Method", "Reason"], rows[::-1])
            )
            self.table.select_row(0)

        read = project.store.artifacts.document
        self.session.load(
            self, lambda _: [read(version.model, Model) for version in versions], show
        )

    @property
    def _chosen(self) -> int:
        """The newest version is the first row."""
        return len(self._models) - 1 - (self.table.current_row() or 0)

    def _select(self) -> None:
        model = self._models[self._chosen]
        self.rescore.setEnabled(
            model != self.run.model and bool(model.levels and self.run.records.columns)
        )
        self.base.choose(max(self._chosen - 1, 0))
        if len(self._models) > 1:
            self._show_changes()

    def _show_changes(self) -> None:
        before, after = self._models[self.base.value], self._models[self._chosen]
        changed = "; ".join(spec_changes(before.spec, after.spec)) or "The same spec."
        taught = "Teaching leaves m and u as they were: the Learned tab has what it adds."
        self.spec_changes.setText(
            taught if after.learned and before.levels == after.levels else changed
        )
        self.changes.set_table(changes_table(before, after))
        self.history.plotItem.clear()
        if self.changes.table.num_rows:
            self.changes.select_row(0)

    def _chart(self, index: int) -> None:
        name, models = self.changes.table["Comparison"][index].as_py(), self._models
        draw = partial(self._draw, name)
        self.session.load(self, lambda _: list(map(level_fits, models)), draw, "history")

    def _draw(self, name: str, fits: list[dict[tuple[str, str], LevelFit]]) -> None:
        theme = colours()
        self.history_card.hint.setText(name)
        self.history.plotItem.clear()
        keys = dict.fromkeys(key for version in reversed(fits) for key in version if key[0] == name)
        palette = cycle(
            (theme.blue, theme.orange, theme.green, theme.amber, theme.red, theme.muted)
        )
        for key, colour, symbol in zip(keys, palette, cycle(_SYMBOLS)):
            weights = [version[key].weight if key in version else float("nan") for version in fits]
            line(
                self.history,
                range(1, len(fits) + 1),
                weights,
                colour,
                html.escape(shorten(key[1], 20, placeholder="…")),
                symbol=symbol,
            )
        self.history.describe(f"The weights of the levels of {name}, in versions 1 to {len(fits)}")
        self.history.set_ticks("bottom", whole_ticks(len(fits)))
        # The right of the chart is left empty for the legend.
        self.history.plotItem.setXRange(0.8, len(fits) * 2 + 0.2, padding=0)

    def _try(self) -> None:
        self.bench.try_out(self._models[self._chosen], f"Version {self._chosen + 1}")
