"""A browser of agreement patterns, with example pairs of each."""

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.review.queues import listed
from cutline.runs.run import Run
from cutline.workshop.bayes import Bayes
from cutline.workshop.evidence import pair_evidence
from cutline.workshop.patterns import Patterns
from cutline.workshop.tables import patterns_table
from cutline_app import formatting
from cutline_app.model_formats import FORMATS
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.screens.review.record_table import kept_pair_table
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import add
from cutline_app.widgets.table import ArrowTable


class PatternsPanel(ModelPanel):
    needs = "run"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.table = ArrowTable("Agreement patterns", formats=FORMATS)
        self.table.row_selected.connect(self._show_examples)
        self.table.row_activated.connect(self._explain_pattern)
        self.examples = ArrowTable("Example pairs", formats=FORMATS, empty="Choose a pattern.")
        self.examples.row_activated.connect(self._explain_pair)
        self.card = Card("Patterns of the kept pairs", (self.table, 1))
        examples = Card("Examples", (self.examples, 1))
        self._explainers = [
            Button("Picture this pattern", self._explain_pattern, "link"),
            Button("Picture this pair", self._explain_pair, "link"),
        ]
        self.card.header.addWidget(self._explainers[0])
        examples.header.addWidget(self._explainers[1])
        examples.header.addWidget(Button("Review these", self._review, "link"))
        add(self.body, (self.card, 4), (examples, 3))
        self._patterns: Patterns | None = None
        self._rows: Ints = np.zeros(0, np.int64)

    def show_run(self, run: Run) -> None:
        self._patterns, self._rows = None, self._rows[:0]
        self.table.empty_text = "Grouping the pairs…"
        for table in (self.table, self.examples):
            table.set_table({})
        for button in self._explainers:
            button.setVisible(bool(run.model.levels))
        workshop = self.bench.workshop

        def group(_: object) -> tuple[Patterns, pa.Table]:
            patterns = workshop.patterns()
            return patterns, patterns_table(run.model, patterns)

        self.session.load(self, group, lambda found: self._show_patterns(*found))

    def _show_patterns(self, patterns: Patterns, table: pa.Table) -> None:
        if not patterns.gammas or not len(patterns):
            self.show_empty(
                "No patterns to show",
                "No pair was kept, or the pairs were imported without their gamma columns. Link "
                "or import them again on the Data screen.",
            )
            return
        self._patterns = patterns
        self.card.hint.setText(formatting.plural(len(patterns), "pattern"))
        quiet = dict.fromkeys(("same", "–"), colours().muted)
        self.table.rows.tints = dict.fromkeys(patterns.gammas, quiet.get)
        self.table.set_table(table)
        self.table.select_row(0)

    def _show_examples(self, index: int) -> None:
        run, patterns = self.run, self._patterns
        assert patterns is not None

        def find(_: object) -> tuple[Ints, pa.Table]:
            rows = patterns.examples(index)
            return rows, kept_pair_table(self.session.project.review.shown(run), rows)

        def show(found: tuple[Ints, pa.Table]) -> None:
            self._rows = found[0]
            self.examples.set_table(found[1])
            self.examples.select_row(0)

        self.session.load(self, find, show)

    def _explain_pattern(self) -> None:
        model, index = self.run.model, self.table.current_row()
        if self._patterns is not None and index is not None and model.levels:
            evidence = Bayes.of_pattern(model, self._patterns.pattern(index))
            pairs = formatting.plural(int(self._patterns.pairs[index]), "pair")
            self.bench.explained.emit(evidence, f"A pattern of {pairs}")

    def _explain_pair(self) -> None:
        run, index = self.run, self.examples.current_row()
        if index is not None and run.model.levels:
            left, right = (
                int(side[self._rows[index]]) for side in (run.pairs.left, run.pairs.right)
            )
            title = f"The pair {run.records.key(left)[1]} and {run.records.key(right)[1]}"
            self.session.load(
                self,
                lambda _: pair_evidence(run, left, right),
                lambda evidence: self.bench.explained.emit(evidence, title),
                "pair",
            )

    def _review(self) -> None:
        if len(self._rows):
            run, review = self.run, self.session.project.review
            pairs = run.pairs.take(self._rows)
            self.session.load(
                self,
                lambda _: listed(review, run, pairs.left, pairs.right, "Examples of a pattern"),
                lambda queue: self.session.go_to("review", queue),
                "review",
            )
