"""The dialog for a field's nicknames, or other synonyms."""

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from cutline.records.fields import Field
from cutline.records.nicknames import groups_in, standard_list
from cutline.spec.synonyms import parse_synonyms, read_synonyms, with_nicknames, with_synonyms
from cutline_app import formatting
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import FormDialog, choose_file
from cutline_app.widgets.spec_editor.draft import Draft

_NICKNAMES = "On each line, a name and then its nicknames. A nickname may stand for several names."
_SYNONYMS = "On each line, values that mean the same, separated by commas."


def describe(field: Field) -> str:
    own = formatting.plural(len(field.synonyms), "group")
    if field.nicknames:
        return "The standard list" + f", and {own} of your own" * bool(field.synonyms)
    return own if field.synonyms else "None"


class SynonymsDialog(FormDialog):
    def __init__(self, parent: QWidget, draft: Draft, field: Field) -> None:
        self._draft, self._field, self._is_given = draft, field, field.part == "given"
        title, intro = ("Nicknames", _NICKNAMES) if self._is_given else ("Synonyms", _SYNONYMS)
        super().__init__(parent, f"{title} for {field.name}", intro, "Apply")
        self._lines = QPlainTextEdit("\n".join(map(", ".join, field.synonyms)))
        self._lines.setAccessibleName(f"Your {title.lower()}")
        self._lines.setPlaceholderText("francisco, paco, pancho" if self._is_given else "")
        self._lines.setTabChangesFocus(True)
        self.add("", self._lines)
        self._standard = QCheckBox()
        if self._is_given:
            size = len(groups_in(field.nicknames or standard_list()))
            self._standard.setText(f"Also use the standard list of {size:,} English names")
            self._standard.setChecked(bool(field.nicknames))
            self.add("", self._standard)
        self.buttons.insertWidget(0, Button("Add from a file…", self._load, "link"))

    def _load(self) -> None:
        path = choose_file(self, "Choose a list of synonyms", "Lists (*.csv *.txt *.tsv)")
        if path is not None:
            with self._draft.session.guard():
                self._lines.appendPlainText("\n".join(map(", ".join, read_synonyms(path))))

    def submit(self) -> None:
        spec, name = self._draft.spec, self._field.name
        groups = parse_synonyms(self._lines.toPlainText(), strict=True)
        if self._is_given:
            self._draft.set(with_nicknames(spec, name, groups, self._standard.isChecked()))
        else:
            self._draft.set(with_synonyms(spec, name, groups))
