"""The editor's page for blocking rules, each priced before anything is scored."""

from collections.abc import Callable

import pyarrow as pa
from PySide6.QtWidgets import QWidget

from cutline.engine.blocking.blocks import all_pairs, cost
from cutline.progress import Progress
from cutline.records.fields import Key
from cutline.spec.blocking import BlockingRule
from cutline.spec.edits import all_fields, moved, revise, spliced
from cutline.spec.spec import Spec
from cutline.workshop.counting import starting_rules
from cutline_app import formatting
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import holder, row
from cutline_app.widgets.spec_editor.draft import Draft, EditorPage
from cutline_app.widgets.spec_editor.inputs import ItemList, StepsBox, options
from cutline_app.widgets.table import ArrowTable


class BlockingPage(EditorPage):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.list = ItemList(
            ArrowTable(
                "Blocking rules",
                sortable=False,
                stretch="Records must agree on",
                formats={"Of all pairs": lambda share: formatting.percent(share, 3)},
                empty="Choosing the rules that reach the most matches with the fewest pairs…",
            )
        )
        self.list.action("Add rule…", lambda: self._ask(len(self.rules)))
        self.list.action("Edit…", self._edit, lambda: bool(self.rules))
        self.list.action("Remove rule", self._remove, lambda: bool(self.rules))
        self.list.reorder(
            lambda to: self._set(moved(self.rules, self.list.index, to), to),
            lambda: len(self.rules),
        )
        self.list.table.row_activated.connect(self._edit)
        self.automatic = Button("Choose automatically", lambda: self._set((), 0), "link")
        self.take_over = Button("Start from Cutline’s choice", self._take_over, "link")
        self.in_use: tuple[BlockingRule, ...] = ()
        """The rules that estimation last chose, if there has been any."""
        self.list.buttons.addWidget(self.automatic)
        self.list.buttons.addWidget(self.take_over)
        self.card = Card("A pair is scored when any rule holds", (self.list, 1))
        row(self.card, parent=self)

    @property
    def rules(self) -> tuple[BlockingRule, ...]:
        return self.draft.spec.blocking

    def refresh(self) -> None:
        spec, values, in_use = self.draft.spec, self.draft.values, self.in_use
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
                    "Records must agree on": pa.array(map(str, rules), pa.string()),
                    "Pairs": pa.array(pairs, pa.int64()),
                    "Of all pairs": pa.array(shares, pa.float64()),
                }
            )
            scored = f"at most {min(sum(counts.values()), total):,} of {total:,} pairs"
            self.card.hint.setText(scored if counts else "counting…")

        show({})
        self.draft.session.load(self, price, show, on_error=self.draft.refuse)

    def _set(self, rules: tuple[BlockingRule, ...], select: int) -> None:
        self.list.index = select
        self.draft.set(revise(self.draft.spec, blocking=rules))

    def _take_over(self) -> None:
        spec, values, rules = self.draft.spec, self.draft.values, self.in_use
        self.draft.session.run_task(
            lambda _: starting_rules(spec, values, rules),
            lambda chosen: self._set(chosen, 0),
            "Choosing rules",
            self.draft.refuse,
        )

    def _remove(self) -> None:
        self._set(spliced(self.rules, self.list.index), self.list.index)

    def _edit(self) -> None:
        if self.rules:
            self._ask(self.list.index)

    def _ask(self, at: int) -> None:
        rule = self.rules[at] if at < len(self.rules) else None
        RuleDialog(
            self, self.draft.spec, rule, lambda new: self._set(spliced(self.rules, at, new), at)
        ).open()


class RuleDialog(FormDialog):
    """A field and its derivation for each key. A rule with no keys compares all pairs."""

    def __init__(
        self,
        parent: QWidget,
        spec: Spec,
        rule: BlockingRule | None,
        on_done: Callable[[BlockingRule], object],
    ) -> None:
        intro = (
            "Two records are compared when they agree on every key. A key is a field or a part "
            "of one, such as prefix:3; with rare_words:2, either of a value’s two rarest words "
            "will do. With no key, all pairs are compared. To catch swapped columns, set each of "
            "the two fields against the other."
        )
        title, ok = ("Add a blocking rule", "Add") if rule is None else ("Edit the rule", "Apply")
        super().__init__(parent, title, intro, ok)
        self.setMinimumWidth(720)
        self._spec, self._on_done = spec, on_done
        names = [field.name for field in all_fields(spec)]
        keys = [Key(field=name) for name in names[:1]] if rule is None else list(rule.keys)
        self._rows: list[tuple[Choice[str], Choice[Key | str], StepsBox]] = []
        others = rule.others if rule else ()
        for position in range(max(3, len(keys) + 1)):
            key = keys[position] if position < len(keys) else Key(field="")
            field = Choice(f"Field {position + 1}", {"Nothing": ""} | options(names))
            field.choose(key.field)
            steps = StepsBox(f"Part {position + 1}", key.steps, blocking=True)
            other = others[position] if position < len(others) else key
            against = _against(position, names, key, other)
            line = holder(row((field, 1), (steps, 1), (against, 1)))
            self.add("And" if position else "Agree on", line)
            self._rows.append((field, against, steps))
        self._rows[0][0].setFocus()

    def submit(self) -> None:
        keys, others = [], []
        for field, against, steps in self._rows:
            if field.value:
                key = Key(field=field.value, steps=steps.steps(self._spec.field(field.value)))
                other = against.value or key.field
                keys.append(key)
                others.append(other if isinstance(other, Key) else revise(key, field=other))
        self._on_done(
            BlockingRule(keys=tuple(keys), others=() if others == keys else tuple(others))
        )


def _against(position: int, names: list[str], key: Key, other: Key) -> Choice[Key | str]:
    """A field's name takes the key's own steps. A loaded spec may give it others."""
    partners: dict[str, Key | str] = {"against the same field": ""}
    partners |= {f"against {name}": name for name in names}
    chosen = other if other.steps != key.steps else "" if other == key else other.field
    if isinstance(chosen, Key):
        partners[f"against {other.field} ({', '.join(other.steps) or 'whole'})"] = other
    choice = Choice(f"Against {position + 1}", partners)
    choice.choose(chosen)
    return choice
