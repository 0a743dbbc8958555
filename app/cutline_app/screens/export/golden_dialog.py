"""The rule for each column of a golden record, beside what it would choose."""

from typing import Any

import pyarrow as pa
from PySide6.QtWidgets import QGridLayout, QWidget

from cutline.register.members import members
from cutline.register.numbering import Numbering
from cutline.releases.golden import origin_of
from cutline.spec.golden import GoldenRule
from cutline_app import failures
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, add, column, scrolling
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel, Label

INTRO = (
    "A placeholder never beats a real value, and the commonest value settles a tie. The rules are "
    "part of the spec, so new ones need a new approval."
)


class GoldenDialog(FormDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Rules for golden records", INTRO, "Adopt the rules")
        self._session, self._golden = session, session.project.golden
        self._numbering: Numbering | None = None
        self._rows: dict[str, tuple[Choice[GoldenRule], ElidedLabel, ElidedLabel]] = {}
        self._entity: Choice[dict[str, Any]] = Choice("Entity")
        self._entity.currentIndexChanged.connect(self._show_entity)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(16)
        self._grid.setVerticalSpacing(4)
        self._records = ArrowTable("Its records", empty="No entity has several records yet.")
        self._records.setFixedHeight(140)
        rules = Card("Preview", (scrolling(column(self._grid, STRETCH)), 1))
        rules.header.addWidget(self._entity)
        self.body.removeItem(self.form)
        add(self.body, (rules, 1), Card("Its records", self._records), self.form)
        self._reason = self.add(
            "Reason", text_box("Reason", placeholder="It goes in the audit log")
        )
        self.ok.setEnabled(False)
        self.resize(1040, 700)
        project = session.project
        session.load(
            self, lambda _: (project.next_release(), self._golden.options()), self._lay_out
        )

    @property
    def rules(self) -> list[GoldenRule]:
        unseen = [rule for rule in self._golden.rules if rule.column not in self._rows]
        return [*unseen, *(choice.value for choice, _, _ in self._rows.values())]

    def submit(self) -> None:
        rules, reason, session = self.rules, self._reason.text(), self._session
        self.run_task(
            session,
            lambda _: self._golden.adopt(rules, reason=reason),
            lambda _: session.notify("The spec has the new rules. They need a new approval."),
            "Adopting the rules",
        )

    def _lay_out(self, found: tuple[Numbering, list[GoldenRule]]) -> None:
        self._numbering, options = found
        adopted = {rule.column: rule for rule in self._golden.rules}
        for place, title in enumerate(("Column", "Rule", "Value", "From")):
            self._grid.addWidget(Label(title, "muted"), 0, place)
        for place, stretch in ((0, 1), (2, 3), (3, 1)):
            self._grid.setColumnStretch(place, stretch)
        columns = self._session.access.columns(self._numbering.result.run.records.columns)
        for line, name in enumerate(columns, 1):
            rules = [rule.model_copy(update={"column": name}) for rule in options]
            own = adopted.get(name, rules[0])
            choice = Choice(f"Rule for {name}", {str(rule): rule for rule in (*rules, own)})
            choice.choose(own)
            choice.currentIndexChanged.connect(self._preview)
            self._rows[name] = choice, ElidedLabel(), ElidedLabel("", "quiet")
            for place, widget in enumerate((ElidedLabel(name), *self._rows[name])):
                self._grid.addWidget(widget, line, place)
        self.ok.setEnabled(True)
        self._preview()

    def _preview(self) -> None:
        if (numbering := self._numbering) is not None:
            rules = self.rules
            self.error.clear()
            self._session.load(
                self,
                lambda _: self._golden.preview(rules, numbering),
                self._show_preview,
                "preview",
                lambda error: self.show_error(failures.describe(error)),
            )

    def _show_preview(self, table: pa.Table) -> None:
        rows = table.to_pylist()
        self._entity.set_options({f"Entity {r['entity']}, {r['records']} records": r for r in rows})
        self._show_entity()

    def _show_entity(self) -> None:
        self._entity.setVisible(bool(self._entity.count()))
        if self._numbering is None or not self._entity.count():
            return
        best = self._entity.value
        for name, cells in origin_of(best, list(self._rows)).items():
            for label, text in zip(self._rows[name][1:], cells, strict=True):
                label.setText(text or "")
        records = members(self._numbering, best["entity"], None, self._session.access)
        self._records.set_table(records.drop_columns(["Was", "Now"]))
