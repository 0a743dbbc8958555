"""The second step: what each column holds, and what cleaning makes of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import pyarrow as pa
from PySide6.QtWidgets import QCheckBox

from cutline.access.access import RESTRICTED
from cutline.progress import Progress
from cutline.records.fields import Field
from cutline.records.findings import UNREADABLE
from cutline.records.profile import ColumnProfile, Count, profile
from cutline.records.records import Records
from cutline.spec import edits
from cutline.spec.defaults import draft_comparison
from cutline.spec.spec import Spec
from cutline_app import formatting
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import STRETCH, clear, column, holder, row, scrolling
from cutline_app.widgets.spec_editor.draft import Draft, EditorPage
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

_UNUSED = "not compared"


class ColumnsTab(EditorPage):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.start = Spec()
        """The spec as it was drafted or loaded, from which a column that was left out returns."""
        self._profiles: list[ColumnProfile] = []
        self._profiled: Records | None = None
        self._selected = 0
        self.table = ArrowTable(
            "Column profile",
            formats={"Missing": formatting.percent, "Entropy": formatting.bits},
            tints={
                "Read as": lambda kind: colours().muted if kind == _UNUSED else None,
                "To check": lambda _: colours().orange,
            },
            stretch="Commonest",
            empty="Profiling the columns…",
        )
        self.table.row_selected.connect(self._select)
        self._compared = QCheckBox("Compare this column")
        self._compared.clicked.connect(self._set_compared)
        self._name = Label("", "heading")
        self.commonest = ArrowTable("Commonest values", stretch="Value", sortable=False)
        self.cleaning = ArrowTable("Cleaning", stretch="Compared as", sortable=False)
        self._cleaning = Card("Cleaning", (self.cleaning, 1), hint=" ")
        self._placeholders = column(gap=6)
        self._boxes: dict[Count, QCheckBox] = {}
        self._advice = Label("", "muted", wrap=True)
        self._mark = Button("Treat as missing", self._mark_missing, "link")
        self.commonest.row_selected.connect(lambda _: self._mark.setEnabled(self._is_compared()))
        commonest = Card("Commonest values", (self.commonest, 1))
        commonest.header.addWidget(self._mark)
        placeholders = Card(
            "Placeholders", (scrolling(column(self._advice, self._placeholders, STRETCH, gap=8)), 1)
        )
        self._detail = holder(
            column(
                row(self._name, self._compared, STRETCH, gap=18),
                (row((commonest, 3), (self._cleaning, 5), (placeholders, 2)), 1),
                gap=8,
            )
        )
        hint = "entropy: the evidence that agreeing on a column gives"
        column((Card("Profile", (self.table, 1), hint=hint), 3), (self._detail, 2), parent=self)

    def refresh(self) -> None:
        records = self.draft.records
        if records is not self._profiled:
            self._show(records, [])
        fields = [_field_of(self.draft.spec, name) for name in records.columns]
        done = {each.field: each for each in self._profiles}

        def work(progress: Progress) -> list[ColumnProfile]:
            for field in fields:
                progress("Profiling", 0)
                done[field] = done.get(field) or profile(_filled(records, field.name), field)
            return [done[field] for field in fields]

        self.draft.session.load(self, work, partial(self._show, records))

    def _show(self, records: Records, profiles: list[ColumnProfile]) -> None:
        hides = self.draft.session.access.hides
        profiles = [_without_values(p) if hides(p.field.name) else p for p in profiles]
        self._profiled, self._profiles = records, profiles
        kinds = {name: f.kind for f in edits.all_fields(self.draft.spec) for name in f.all_inputs}
        self.table.set_table(
            {
                "Column": [each.field.name for each in profiles],
                "Read as": [kinds.get(each.field.name, _UNUSED) for each in profiles],
                "Missing": [each.missing / each.rows for each in profiles],
                "Distinct": [each.distinct for each in profiles],
                "Entropy": [each.entropy for each in profiles],
                "Cleaned rows": [each.changed.rows for each in profiles],
                "To check": [_to_check(each, records) for each in profiles],
                "Commonest": [
                    RESTRICTED
                    if hides(each.field.name)
                    else ", ".join(c.value for c in each.commonest[:4])
                    for each in profiles
                ],
            }
        )
        self._detail.setVisible(bool(profiles))
        if profiles:
            self.table.select_row(min(self._selected, len(profiles) - 1))

    def _select(self, number: int) -> None:
        self._selected, found = number, self._profiles[number]
        self._name.setText(found.field.name)
        self._compared.setChecked(self._is_compared())
        self._mark.setEnabled(False)
        self.commonest.set_table(
            {"Value": [c.value for c in found.commonest], "Rows": [c.rows for c in found.commonest]}
        )
        shown = list(dict.fromkeys((*found.unreadable.top, *found.changed.top)))
        flag = UNREADABLE.get(found.field.kind, "")
        results = [
            f"{c.cleaned or 'missing'} ({flag})" if c in found.unreadable.top else c.cleaned
            for c in shown
        ]
        self.cleaning.empty_text = found.question or "No value changes."
        self.cleaning.set_table(
            {
                "As typed": [count.value for count in shown],
                "Compared as": pa.array(results, pa.string()),
                "Rows": [count.rows for count in shown],
            }
        )
        self._cleaning.hint.setText(f"changes {formatting.plural(found.changed.rows, 'row')}")
        self._show_placeholders(found)

    def _show_placeholders(self, found: ColumnProfile) -> None:
        advice = "Ticked values count as missing, so they never agree."
        if not found.placeholders:
            advice = "None found. To add one, select it among the commonest."
        self._advice.setText(advice)
        # The same boxes stay, so that the keyboard focus survives a tick.
        if set(self._boxes) != set(found.placeholders):
            clear(self._placeholders)
            self._boxes = {count: self._add_box(count) for count in found.placeholders}
        for count, box in self._boxes.items():
            box.setChecked(count.value in found.field.missing)
            box.setEnabled(self._is_compared())

    def _add_box(self, count: Count) -> QCheckBox:
        title = f"{count.value[:30]}  ·  {formatting.plural(count.rows, 'row')}"
        box = QCheckBox(title.replace("&", "&&"))
        box.clicked.connect(lambda: self._set_missing(count.value, box.isChecked()))
        self._placeholders.addWidget(box)
        box.show()
        return box

    @property
    def _column(self) -> str:
        return self._profiles[self._selected].field.name

    def _is_compared(self) -> bool:
        return bool(_readers(self.draft.spec, self._column))

    def _mark_missing(self) -> None:
        number = self.commonest.current_row()
        if number is not None:
            self._set_missing(self._profiles[self._selected].commonest[number].value, True)

    def _set_missing(self, value: str, missing: bool) -> None:
        name = self._column
        others = tuple(word for word in _field_of(self.draft.spec, name).missing if word != value)
        listed = (*others, value) if missing else others

        def change(spec: Spec, field: Field) -> Spec:
            revised = edits.revise_readings(field, lambda f: name in f.inputs, missing=listed)
            return edits.with_field(spec, revised)

        self._edit(lambda spec: reduce(change, _readers(spec, name), spec))

    def _set_compared(self) -> None:
        name, plain = self._column, Field(name=self._column)
        if not self._compared.isChecked():
            self._edit(lambda spec: edits.without_column(spec, name))
        elif _readers(self.start, name):
            self._edit(lambda spec: edits.with_column(spec, name, self.start))
        else:
            self._edit(lambda spec: edits.with_comparison(spec, draft_comparison(plain)))

    def _edit(self, change: Callable[[Spec], Spec]) -> None:
        with self.draft.session.guard():
            self.draft.set(change(self.draft.spec))
        self._compared.setChecked(self._is_compared())


def _without_values(found: ColumnProfile) -> ColumnProfile:
    changed, unreadable = (replace(part, top=()) for part in (found.changed, found.unreadable))
    return replace(
        found, changed=changed, unreadable=unreadable, commonest=(), placeholders=(), question=""
    )


def _readers(spec: Spec, name: str) -> list[Field]:
    return [field for field in edits.all_fields(spec) if name in field.all_inputs]


def _field_of(spec: Spec, name: str) -> Field:
    """How the spec reads one column by itself. A whole name is shown whole."""
    readings = [each for f in _readers(spec, name) for each in f.readings if name in each.inputs]
    for field in sorted(readings, key=lambda field: (len(field.inputs), bool(field.whole))):
        if field.inputs[1:] or field.aged_in is not None:
            return Field(name=name, missing=field.missing)
        part = None if field.whole else field.part
        return edits.revise(field, name=name, columns=(), without=(), otherwise=(), part=part)
    return Field(name=name)


def _by_source(records: Records, name: str) -> dict[str, pa.ChunkedArray]:
    """A column's part in each source that has values in it."""
    spans = zip(records.sources, records.starts.tolist(), strict=False)
    parts = {source.name: records.table[name].slice(at, source.size) for source, at in spans}
    return {source: part for source, part in parts.items() if part.null_count < len(part)} or parts


def _filled(records: Records, name: str) -> pa.ChunkedArray:
    """A file that lacks the column does not count as missing values."""
    chunks = [chunk for part in _by_source(records, name).values() for chunk in part.chunks]
    return pa.chunked_array(chunks, records.table[name].type)


def _to_check(found: ColumnProfile, records: Records) -> str:
    points = []
    if found.rows < len(records):
        points.append(f"only in {', '.join(_by_source(records, found.field.name))}")
    if found.question:
        points.append("order of dates" if found.field.kind == "date" else "decimal mark")
    if found.unreadable.rows:
        points.append(formatting.plural(found.unreadable.rows, UNREADABLE[found.field.kind]))
    if rows := sum(count.rows for count in found.placeholders):
        points.append(formatting.plural(rows, "placeholder"))
    if found.short_years:
        points.append("two-digit years read as 1930–2029")
    return ", ".join(points)
