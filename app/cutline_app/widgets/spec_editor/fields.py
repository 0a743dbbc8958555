"""The editor's page for fields: which columns each reads, and how they are cleaned."""

from collections.abc import Callable
from typing import Any, get_args

import numpy as np
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from cutline.access.access import Access
from cutline.errors import InputError
from cutline.records.fields import Field, Key, Kind, Order
from cutline.records.findings import preparation
from cutline.records.meanings import NAME_PARTS
from cutline.records.values import Values
from cutline.spec.edits import all_fields, revise, revise_readings, with_field, without_field
from cutline.spec.spec import Spec
from cutline_app import formatting
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, Choice, count_box, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, column, holder, row, scrolling
from cutline_app.widgets.spec_editor.draft import Draft, EditorPage
from cutline_app.widgets.spec_editor.inputs import ItemList, form, options
from cutline_app.widgets.spec_editor.nicknames import SynonymsDialog, describe
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel, Label

_BY_COLUMN = "As the column shows"
_HOLDS: dict[Order | None, str] = {
    None: "",
    "given first": " of “Ann Lee”",
    "family first": " of “Lee Ann”",
}
_PARTS: dict[str, tuple[str | None, Order | None]] = {"None: the value as it is": (None, None)} | {
    f"{part.title()} name{holds}": (part, order)
    for order, holds in _HOLDS.items()
    for part in ("given", "middle", "family")
}


class FieldsPage(EditorPage):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        table = ArrowTable("Fields", sortable=False, stretch="Field", empty="Add a field.")
        self.list = ItemList(table)
        self.list.action("Add field…", self._ask_new, lambda: bool(draft.records.columns))
        self.list.action("Remove field", self._remove, lambda: len(self.list) > 0)
        self.list.selected.connect(self._show_field)
        self._build_controls()
        self.form = form(
            {
                "Kind": self.kind,
                "Columns": row(*((box, 1) for box in self.columns), gap=6),
                "Part of a name": self.part,
                "Cleaning": self.clean,
                "Blank text": self.keep_blanks,
                "Placeholders": self.missing,
                "04/03/1980 is": self.day_first,
                "Decimal mark": self.decimal,
                "Partial dates": self.partial,
                "Default days": self.default_days,
                "Ages are in": self.aged_in,
                "Nicknames": self.nicknames,
                "Synonyms": self.synonyms,
                "Also": self.preparation,
            }
        )
        self.controls = holder(column(self.form, STRETCH))
        self.summary = ElidedLabel("", "muted")
        self.detail = Card("Field", (scrolling(self.controls), 1), self.summary)
        row((Card("", (self.list, 1)), 1), (self.detail, 2), parent=self)

    def _build_controls(self) -> None:
        self.kind = Choice("Kind", options(get_args(Kind)))
        self.kind.currentIndexChanged.connect(self._set_kind)
        self.part = Choice("Part of a name", _PARTS)
        self.part.currentIndexChanged.connect(self._set_part)
        self.columns = [Choice[str](f"Column {n}") for n in (1, 2, 3)]
        for box in self.columns:
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            box.currentIndexChanged.connect(self._set_columns)
        self.clean = QCheckBox("Ignore case, accents and punctuation")
        self.clean.clicked.connect(lambda: self._set(clean=self.clean.isChecked()))
        self.keep_blanks = QCheckBox("Is a value, so that two blanks agree, as in Splink")
        self.keep_blanks.clicked.connect(lambda checked: self._set(keep_blanks=checked))
        self.missing = text_box("Placeholders", "", "Values that mean missing, such as NA; unknown")
        self.missing.editingFinished.connect(self._set_missing)
        self.day_first = Choice("Day first", {_BY_COLUMN: None, "4 March": True, "April 3": False})
        self.day_first.currentIndexChanged.connect(
            lambda: self._set_all(day_first=self.day_first.value)
        )
        self.decimal = Choice("Decimal mark", {_BY_COLUMN: None, "1,234.5": ".", "1.234,5": ","})
        self.decimal.currentIndexChanged.connect(lambda: self._set(decimal=self.decimal.value))
        self.partial = QCheckBox("Read 1980 and 1980-03 as dates known in part")
        self.partial.clicked.connect(lambda checked: self._set(partial=checked))
        self.default_days = text_box(
            "Default days", "", "Days that mean unknown, such as 01-01; 15"
        )
        self.default_days.editingFinished.connect(self._set_default_days)
        self.aged_in = count_box("Ages are in", 2000, 1000, 2200)
        self.aged_in.setGroupSeparatorShown(False)
        self.aged_in.editingFinished.connect(self._set_aged_in)
        self.nicknames, self.synonyms = (Button("", self._ask_synonyms, "link") for _ in range(2))
        self.preparation = Label("", "quiet", wrap=True)

    def _ask_synonyms(self) -> None:
        SynonymsDialog(self, self.draft, self.field).open()

    @property
    def field(self) -> Field:
        return all_fields(self.draft.spec)[self.list.index]

    def refresh(self) -> None:
        fields = all_fields(self.draft.spec)
        self.list.show_rows({"Field": [f.name for f in fields], "Kind": [f.kind for f in fields]})
        self.controls.setVisible(bool(fields))
        self.summary.clear()
        self.detail.title.setText("Field")
        if fields:
            self._show_field()

    def _show_field(self) -> None:
        field, values = self.field, self.draft.values
        self.detail.title.setText(field.name)
        self.kind.choose(field.kind)
        columns = options([*self.draft.records.columns, *field.inputs])
        for position, (box, name) in enumerate(
            zip(self.columns, (*field.inputs, "", ""), strict=False)
        ):
            box.set_options({"and no other": ""} | columns if position else columns)
            box.choose(name)
        self.clean.setChecked(field.clean)
        self.keep_blanks.setChecked(field.keep_blanks)
        self.form.setRowVisible(self.keep_blanks, not field.clean)
        self.missing.setText("; ".join(field.missing))
        self.day_first.choose(field.day_first)
        self.decimal.choose(field.decimal)
        self.form.setRowVisible(self.day_first, field.kind == "date")
        self.form.setRowVisible(self.decimal, field.kind in ("number", "point"))
        self._show_people(field)
        self.summary.setText("Reading…")
        self.draft.session.load(
            self,
            lambda _: _summary(values, field, self.draft.session.access),
            self.summary.setText,
            on_error=self._unreadable,
        )

    def _show_people(self, field: Field) -> None:
        """The controls for names and births, where they apply."""
        self.part.choose((field.part, field.whole) if field.part in NAME_PARTS else (None, None))
        self.partial.setChecked(field.partial)
        self.default_days.setText("; ".join(field.default_days))
        years = [each.aged_in for each in field.readings if isinstance(each.aged_in, int)]
        self.aged_in.setValue(years[0] if years else 2000)
        for button in (self.nicknames, self.synonyms):
            button.setText(f"{describe(field)}  ·  Edit…")
        also = "; ".join(preparation(field))
        self.preparation.setText(f"{also[:1].upper()}{also[1:]}.")
        shown: dict[QWidget, object] = {
            self.part: field.kind == "name" and field.part != "suffix",
            self.partial: field.kind == "date",
            self.default_days: field.partial and field.part is None,
            self.aged_in: years,
            self.nicknames: field.part == "given",
            self.synonyms: field.part != "given",
            self.preparation: also,
        }
        for control, applies in shown.items():
            self.form.setRowVisible(control, bool(applies))

    def _unreadable(self, error: BaseException) -> None:
        self.summary.clear()
        self.draft.refuse(error)

    def _set(self, **changes: Any) -> None:
        self._put(lambda: revise(self.field, **changes))

    def _set_columns(self) -> None:
        chosen = (*(box.value for box in self.columns if box.value), *self.field.inputs[3:])
        self._set(columns=() if chosen == (self.field.name,) else chosen)

    def _set_missing(self) -> None:
        if self.missing.isModified():
            self.missing.setModified(False)
            self._set(missing=tuple(filter(None, map(str.strip, self.missing.text().split(";")))))

    def _set_all(self, **changes: Any) -> None:
        self._put(lambda: revise_readings(self.field, lambda _: True, **changes))

    def _set_kind(self) -> None:
        self._set_all(kind=self.kind.value, part=None, whole=None)

    def _set_part(self) -> None:
        part, whole = self.part.value
        self._put(
            lambda: revise(revise_readings(self.field, lambda _: True, part=part), whole=whole)
        )

    def _set_default_days(self) -> None:
        if self.default_days.isModified():
            self.default_days.setModified(False)
            self._set(default_days=self.default_days.text().replace(";", " ").split())

    def _set_aged_in(self) -> None:
        year = self.aged_in.value()
        self._put(lambda: revise_readings(self.field, _is_aged, aged_in=year))

    def _put(self, revised: Callable[[], Field]) -> None:
        self.draft.edit(lambda spec: with_field(spec, revised()))

    def _remove(self) -> None:
        self.draft.edit(lambda spec: without_field(spec, self.field.name))

    def _ask_new(self) -> None:
        fields = all_fields(self.draft.spec)
        read = {name for field in fields for name in field.inputs}
        dialog = FormDialog(self, "Add a field", "Compare it, or block on it, afterwards.", "Add")
        unread_first = sorted(self.draft.records.columns, key=read.__contains__)
        source = dialog.add("Column", Choice("", options(unread_first)))
        kind = dialog.add("Kind", Choice("", options(get_args(Kind))))
        kind.choose("text")
        name = dialog.add("Name", text_box("", "", "The column’s name"))

        def add(spec: Spec) -> Spec:
            title = name.text().strip() or source.value
            if any(field.name == title for field in fields):
                raise InputError(f"There is already a field called {title}. Give another name.")
            columns = () if title == source.value else (source.value,)
            self.list.index = len(fields)
            return with_field(spec, revise(Field(name=title, columns=columns), kind=kind.value))

        dialog.ask(lambda: self.draft.set(add(self.draft.spec)))


def _is_aged(field: Field) -> bool:
    return isinstance(field.aged_in, int)


def _summary(values: Values, field: Field, access: Access) -> str:
    cleaned = values.column(Key(field=field.name))
    missing = formatting.percent(float(np.mean(cleaned.codes < 0)))
    commonest = cleaned.text.take(np.argsort(-cleaned.counts, kind="stable")[:4]).to_pylist()
    examples = ", ".join(commonest).replace("\x1f", " · ")
    told = f"As compared: {len(cleaned.text):,} distinct, {missing} missing."
    return told if access.hides_field(field) else f"{told} Commonest: {examples}"
