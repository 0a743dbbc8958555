"""How the model was reached: the prior, EM's convergence, blocking and any doubts."""

from cutline.engine.blocking.blocks import all_pairs
from cutline.engine.model.model import Model
from cutline.runs.run import Run
from cutline.spec.blocking import BlockingRule
from cutline.workshop.tables import table_of
from cutline_app import formatting
from cutline_app.charts.plot import Plot
from cutline_app.screens.model.charts import line, whole_ticks
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.theme import colours
from cutline_app.widgets.cards import Bullets, Card, StatTile
from cutline_app.widgets.layouts import STRETCH, add, column, holder, row, scrolling
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label


class EstimationPanel(ModelPanel):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.prior, self.candidates = StatTile("Prior"), StatTile("Candidates scored")
        self.kept, self.lost = StatTile("Pairs kept"), StatTile("Matches lost")
        self.matches = Plot("Expected matches by round", "round", "matches")
        self.change = Plot("Largest change of weight by round", "round", "bits")
        matches = Card("Expected matches", (self.matches, 1), hint="flat once the fit has settled")
        change = Card("Largest change in a weight", (self.change, 1), hint="near 0 once settled")
        self.convergence = holder(row((matches, 1), (change, 1)))
        self.rules = ArrowTable("Blocking rules in use", stretch="Records agree on")
        self.doubts = Label(wrap=True, selectable=True)
        self.notes = Bullets("quiet")
        self.blocking = Card("Blocking", (self.rules, 1))
        doubts = Card("Doubts", (scrolling(column(self.doubts, self.notes, STRETCH)), 1))
        add(
            self.body,
            row(*((tile, 1) for tile in (self.prior, self.candidates, self.kept, self.lost))),
            (self.convergence, 1),
            (row((self.blocking, 3), (doubts, 2)), 1),
        )

    def show_run(self, run: Run) -> None:
        self._show_tiles(run)
        self.convergence.setVisible(bool(run.model.rounds))
        # Building the charts and drawing in them would stall the window, if done in one turn.
        self.session.load(self, lambda _: run.model, self._draw, "charts")
        self.doubts.setText(
            "\n\n".join(map(str, run.model.doubts))
            or "None: nothing needs an approver’s attention."
        )
        self.notes.set(run.model.notes)

        blocked = run.can_score and not run.scored.imported
        self.rules.empty_text = (
            "Counting pairs…" if blocked else "These pairs were chosen elsewhere."
        )
        chosen = "rules from the spec" if run.spec.blocking else "rules chosen automatically"
        self.blocking.hint.setText(chosen if blocked else "")
        self._show_rules({})
        if blocked:
            workshop = self.bench.workshop
            self.session.load(self, lambda _: workshop.blocking(), self._show_rules)

    def _draw(self, model: Model) -> None:
        rounds = model.rounds
        series = [each.matches for each in rounds], [each.change for each in rounds]
        for plot, values in zip((self.matches, self.change), series, strict=True):
            plot.plotItem.clear()
            plot.set_ticks("bottom", whole_ticks(len(rounds)))
            plot.plotItem.setYRange(0, max(values, default=0) * 1.1 or 1, padding=0.02)
            line(plot, range(1, len(rounds) + 1), values, colours().blue, symbol="o")

    def _show_rules(self, costs: dict[BlockingRule, int]) -> None:
        rows = ((rule.in_words(), pairs) for rule, pairs in costs.items())
        self.rules.set_table(table_of(["Records agree on", "Pairs by itself"], rows))

    def _show_tiles(self, run: Run) -> None:
        model, scored = run.model, run.scored
        if model.prior is None:
            self.prior.set(formatting.DASH, "the weights leave it out")
        else:
            counted = "in" if model.spec.weight_includes_prior else "not in"
            self.prior.set(
                f"1 in {formatting.number(1 / model.prior.value, int(model.prior.value > 0.1))}",
                f"{model.prior.origin} · {formatting.bits(model.prior_bits)}, {counted} the weight",
            )
        total = all_pairs(run.records, model.spec.within_sources)
        self.candidates.set(formatting.count(scored.candidates), f"of {total:,} possible pairs")
        floor = f"from {formatting.bits(model.spec.floor)}"
        self.kept.set(formatting.count(scored.kept), "as imported" if scored.imported else floor)
        if scored.lost is None:
            self.lost.set(formatting.DASH, "unknown for imported pairs")
        else:
            self.lost.set(f"about {formatting.count(scored.lost)}", "to blocking or the floor")
