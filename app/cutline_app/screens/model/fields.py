"""Each field's entropy and expected evidence, and what value frequency does to its weight."""

import numpy as np

from cutline.access.access import RESTRICTED
from cutline.runs.run import Run
from cutline.spec.edits import comparison_named, with_comparison, with_frequency
from cutline.workshop.evidence import FieldEvidence, FrequencyCurve, frequency_curve
from cutline.workshop.tables import table_of
from cutline_app import formatting
from cutline_app.charts.plot import Plot, pen
from cutline_app.screens.model.charts import decades, line
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.layouts import STRETCH, add, row
from cutline_app.widgets.spec_editor.comparisons import FREQUENCIES
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel, Label

_MODES = {mode: title.lower() for title, mode in FREQUENCIES.items()}


class FrequencyChart(Plot):
    def __init__(self) -> None:
        super().__init__("Frequency adjustment", "records with the value (log scale)", "bits added")
        self.add_legend((-10, 10))

    def show_curve(self, curve: FrequencyCurve, mode: str) -> None:
        self.plotItem.clear()
        theme, x = colours(), np.log10(curve.counts)
        self.plotItem.addLine(y=0, pen=pen(theme.faint, 1))
        for name, bits, colour, symbol in (
            ("full", curve.full, theme.blue, "o"),
            ("sqrt", curve.sqrt, theme.orange, "s"),
        ):
            title = _MODES[name] + (" (in use)" if name == mode else "")
            line(
                self,
                x,
                bits,
                colour,
                title,
                dashed=name != mode,
                symbol=symbol if len(x) < 30 else None,
            )
        self.set_ticks("bottom", decades(0, max(x.max(initial=0), 1)))
        self.plotItem.setXRange(0, max(x.max(initial=0), 1), padding=0.04)


class FieldsPanel(ModelPanel):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.table = ArrowTable(
            "Evidence by field",
            formats={"Missing": formatting.percent},
            stretch="Comparison",
            empty="Reading the fields…",
        )
        self.table.row_selected.connect(self._select)
        note = (
            "Entropy is how varied the values are. Evidence is Σ m·log2(m/u), the mean weight "
            "of a match. It already reflects the entropy, so the two are never multiplied."
        )
        fields = Card(
            "Entropy and expected evidence",
            (self.table, 1),
            Label(note, "muted", wrap=True),
            hint="in bits",
        )
        self.chart = FrequencyChart()
        self.extremes = ElidedLabel("", "muted")
        self.mode = Choice("Value frequency", FREQUENCIES)
        switch = row(
            Label("Adjustment", "quiet"), self.mode, Button("Edit as a draft", self._draft), STRETCH
        )
        self.frequency = Card("Value frequency", (self.chart, 1), self.extremes, switch)
        add(self.body, (row((fields, 1), (self.frequency, 1)), 1))
        self._fields: list[FieldEvidence] = []

    def show_run(self, run: Run) -> None:
        self.table.set_table({})
        self.frequency.setVisible(run.can_score)
        self.frequency.setEnabled(False)
        workshop = self.bench.workshop
        self.session.load(self, lambda _: workshop.evidence(), self._show_fields)

    def _show_fields(self, fields: list[FieldEvidence]) -> None:
        self._fields = fields
        rows = ((f.comparison.name, f.distinct, f.missing, f.entropy, f.evidence) for f in fields)
        self.table.set_table(
            table_of(["Comparison", "Distinct", "Missing", "Entropy", "Evidence"], rows)
        )
        self.table.select_row(0)

    def _select(self, index: int) -> None:
        run, field = self.run, self._fields[index]
        comparison = field.comparison
        self.frequency.setEnabled(bool(field.distinct))
        self.frequency.hint.setText(f"{comparison.name}: adjustment {_MODES[comparison.frequency]}")
        self.mode.choose(comparison.frequency)
        self.chart.plotItem.clear()
        self.extremes.clear()

        def show(curve: FrequencyCurve) -> None:
            self.chart.show_curve(curve, comparison.frequency)
            bits = curve.sqrt if comparison.frequency == "sqrt" else curve.full
            common, rare = (
                f"“{curve.values[at].as_py()}” ({curve.counts[at]:,}), "
                f"{formatting.bits(bits[at], signed=True)}"
                for at in (0, -1)
            )
            hidden = self.session.access.hides_field(run.model.spec.field(comparison.subject))
            self.extremes.setText(RESTRICTED if hidden else f"Commonest {common}. Rarest {rare}.")

        if field.distinct:
            self.session.load(self, lambda _: frequency_curve(run, comparison), show)

    def _draft(self) -> None:
        name = self._fields[self.table.current_row() or 0].comparison.name
        comparison = comparison_named(self.run.spec, name)
        spec = with_comparison(self.run.spec, with_frequency(comparison, self.mode.value))
        self.bench.drafted.emit(spec, f"{comparison.name} with frequency {_MODES[self.mode.value]}")
