"""The editor's page for blocking rules, each priced before anything is scored."""

import pyarrow as pa

from cutline.engine.blocking.blocks import all_pairs, cost
from cutline.progress import Progress
from cutline.spec.blocking import BlockingRule
from cutline.workshop.counting import starting_rules
from cutline_app import formatting
from cutline_app.widgets.controls import Button
from cutline_app.widgets.spec_editor.draft import Draft
from cutline_app.widgets.spec_editor.rules import RulesPage
from cutline_app.widgets.table import ArrowTable


class BlockingPage(RulesPage):
    part = "blocking"
    noun = "rule"
    intro = (
        "Two records are compared when they agree on every key. A key is a field or a part "
        "of one, such as prefix:3; with rare_words:2, either of a value’s two rarest words "
        "will do. With no key, all pairs are compared. To catch swapped columns, set each of "
        "the two fields against the other."
    )

    def __init__(self, draft: Draft) -> None:
        table = ArrowTable(
            "Blocking rules",
            sortable=False,
            stretch="Records must agree on",
            formats={"Of all pairs": lambda share: formatting.percent(share, 3)},
            empty="Choosing the rules that reach the most matches with the fewest pairs…",
        )
        super().__init__(draft, table, "A pair is scored when any rule holds")
        self.automatic = Button("Choose automatically", lambda: self.set_rules((), 0), "link")
        self.take_over = Button("Start from Cutline’s choice", self._take_over, "link")
        self.list.buttons.addWidget(self.automatic)
        self.list.buttons.addWidget(self.take_over)

    def refresh(self) -> None:
        spec, values, in_use = self.draft.spec, self.draft.values, self.draft.in_use
        total = all_pairs(values.records, spec.within_sources)
        self.automatic.setVisible(bool(spec.blocking))
        self.take_over.setVisible(not spec.blocking)
        self.card.title.setText(
            "A pair is scored when any rule holds"
            if spec.blocking
            else "Automatic: estimation starts from these rules, and may choose better ones"
        )

        def price(progress: Progress) -> dict[BlockingRule, int]:
            counts = {}
            for rule in spec.blocking or starting_rules(spec, values, in_use):
                progress("Counting pairs", 0.0)
                counts[rule] = cost(values, rule, spec.within_sources)
            return counts

        def show(counts: dict[BlockingRule, int]) -> None:
            rules = spec.blocking or tuple(counts)
            pairs = [counts.get(rule) for rule in rules]
            shares = [None if count is None else count / max(total, 1) for count in pairs]
            self.list.show_rows(
                {
                    "Records must agree on": pa.array([r.in_words() for r in rules], pa.string()),
                    "Pairs": pa.array(pairs, pa.int64()),
                    "Of all pairs": pa.array(shares, pa.float64()),
                }
            )
            scored = f"at most {min(sum(counts.values()), total):,} of {total:,} pairs"
            self.card.hint.setText(scored if counts else "counting…")

        show({})
        self.draft.session.load(self, price, show, on_error=self.draft.refuse)

    def _take_over(self) -> None:
        spec, values, rules = self.draft.spec, self.draft.values, self.draft.in_use
        self.draft.session.run_task(
            lambda _: starting_rules(spec, values, rules),
            lambda chosen: self.set_rules(chosen, 0),
            "Choosing rules",
            self.draft.refuse,
        )
