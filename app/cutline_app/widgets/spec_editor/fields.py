"""The editor's page for fields: which columns each reads, and how they are cleaned."""

from typing import Any, get_args

import numpy as np
from PySide6.QtWidgets import QCheckBox, QComboBox

from cutline.errors import InputError
from cutline.records.fields import Field, Key, Kind
from cutline.records.values import Values
from cutline.spec.edits import all_fields, revise, with_field, without_field
from cutline.spec.spec import Spec
from cutline.spec.synonyms import read_synonyms, with_synonyms
from cutline_app import formatting
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, Choice, text_box
from cutline_app.widgets.dialogs import FormDialog, choose_file
from cutline_app.widgets.layouts import STRETCH, column, holder, row, scrolling
from cutline_app.widgets.spec_editor.draft import Draft, EditorPage
from cutline_app.widgets.spec_editor.inputs import ItemList, form, options
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel, Label

_BY_COLUMN = "As the column shows"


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
                "Cleaning": self.clean,
                "Blank text": self.keep_blanks,
                "Placeholders": self.missing,
                "04/03/1980 is": self.day_first,
                "Decimal mark": self.decimal,
                "Synonyms": row(self.synonyms, self.load, self.forget, STRETCH),
            }
        )
        self.controls = holder(column(self.form, STRETCH))
        self.summary = ElidedLabel("", "muted")
        self.detail = Card("Field", (scrolling(self.controls), 1), self.summary)
        row((Card("", (self.list, 1)), 1), (self.detail, 2), parent=self)

    def _build_controls(self) -> None:
        self.kind = Choice("Kind", options(get_args(Kind)))
        self.kind.currentIndexChanged.connect(lambda: self._set(kind=self.kind.value))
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
            lambda: self._set(day_first=self.day_first.value)
        )
        self.decimal = Choice("Decimal mark", {_BY_COLUMN: None, "1,234.5": ".", "1.234,5": ","})
        self.decimal.currentIndexChanged.connect(lambda: self._set(decimal=self.decimal.value))
        self.synonyms = Label()
        tip = "A text file with one group on each line, such as william,bill,will"
        self.load = Button("Load a list…", self._load_synonyms, "link", tip=tip)
        self.forget = Button("Remove the list", self._forget_synonyms, "link")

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
        self.synonyms.setText(
            formatting.plural(len(field.synonyms), "group") if field.synonyms else "None"
        )
        self.forget.setVisible(bool(field.synonyms))
        self.summary.setText("Reading…")
        self.draft.session.load(
            self, lambda _: _summary(values, field), self.summary.setText, on_error=self._unreadable
        )

    def _unreadable(self, error: BaseException) -> None:
        self.summary.clear()
        self.draft.refuse(error)

    def _set(self, **changes: Any) -> None:
        self.draft.edit(lambda spec: with_field(spec, revise(self.field, **changes)))

    def _set_columns(self) -> None:
        chosen = (*(box.value for box in self.columns if box.value), *self.field.inputs[3:])
        self._set(columns=() if chosen == (self.field.name,) else chosen)

    def _set_missing(self) -> None:
        if self.missing.isModified():
            self.missing.setModified(False)
            self._set(missing=tuple(filter(None, map(str.strip, self.missing.text().split(";")))))

    def _load_synonyms(self) -> None:
        path = choose_file(self, "Choose a list of synonyms", "Lists (*.csv *.txt *.tsv)")
        if path is not None:
            self.draft.edit(lambda spec: with_synonyms(spec, self.field.name, read_synonyms(path)))

    def _forget_synonyms(self) -> None:
        self.draft.edit(lambda spec: with_synonyms(spec, self.field.name, ()))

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


def _summary(values: Values, field: Field) -> str:
    cleaned = values.column(Key(field=field.name))
    missing = formatting.percent(float(np.mean(cleaned.codes < 0)))
    commonest = cleaned.text.take(np.argsort(-cleaned.counts, kind="stable")[:4]).to_pylist()
    examples = ", ".join(commonest).replace("\x1f", " · ")
    return f"As compared: {len(cleaned.text):,} distinct, {missing} missing. Commonest: {examples}"
