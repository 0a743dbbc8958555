"""Editing a list of rules on which records agree: blocking rules, or matchkeys."""

from collections.abc import Callable
from typing import Literal

from cutline.records.fields import Key
from cutline.spec.blocking import BlockingRule
from cutline.spec.edits import all_fields, moved, revise, spliced
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Choice
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import holder, row
from cutline_app.widgets.spec_editor.draft import Draft, EditorPage
from cutline_app.widgets.spec_editor.inputs import ItemList, StepsBox, options
from cutline_app.widgets.table import ArrowTable


class RulesPage(EditorPage):
    """A subclass names its `part` of the spec, and fills the table."""

    part: Literal["blocking", "matchkeys"]
    noun: str
    intro: str

    def __init__(self, draft: Draft, table: ArrowTable, title: str) -> None:
        super().__init__(draft)
        self.list = ItemList(table)
        self.list.action(f"Add {self.noun}…", lambda: self._ask(len(self.rules)))
        self.list.action("Edit…", self._edit, lambda: bool(self.rules))
        self.list.action(f"Remove {self.noun}", self._remove, lambda: bool(self.rules))
        self.list.reorder(
            lambda to: self.set_rules(moved(self.rules, self.list.index, to), to),
            lambda: len(self.rules),
        )
        table.row_activated.connect(self._edit)
        self.card = Card(title, (self.list, 1))
        row(self.card, parent=self)

    @property
    def rules(self) -> tuple[BlockingRule, ...]:
        spec = self.draft.spec
        return spec.blocking if self.part == "blocking" else spec.matchkeys

    def set_rules(self, rules: tuple[BlockingRule, ...], select: int) -> None:
        self.list.index = select
        self.draft.set(revise(self.draft.spec, **{self.part: rules}))

    def _remove(self) -> None:
        self.set_rules(spliced(self.rules, self.list.index), self.list.index)

    def _edit(self) -> None:
        if self.rules:
            self._ask(self.list.index)

    def _ask(self, at: int) -> None:
        rule = self.rules[at] if at < len(self.rules) else None
        RuleDialog(self, rule, lambda new: self.set_rules(spliced(self.rules, at, new), at)).open()


class RuleDialog(FormDialog):
    """A field and its derivation for each key."""

    def __init__(
        self,
        page: RulesPage,
        rule: BlockingRule | None,
        on_done: Callable[[BlockingRule], object],
    ) -> None:
        spec, blocking = page.draft.spec, page.part == "blocking"
        title, ok = (
            (f"Add a {page.noun}", "Add") if rule is None else (f"Edit the {page.noun}", "Apply")
        )
        super().__init__(page, title, page.intro, ok)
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
            steps = StepsBox(f"Part {position + 1}", key.steps, blocking=blocking)
            other = others[position] if position < len(others) else key
            against = _against(position, names, key, other)
            line = holder(row((field, 1), (steps, 1), (against, 1)))
            against.setVisible(blocking)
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
