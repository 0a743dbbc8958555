"""The spec editor. It needs records and a spec, but no project."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cutline.records.records import Records
from cutline.spec.checks import problems
from cutline.spec.spec import Spec
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import column
from cutline_app.widgets.sections import Later, Sections
from cutline_app.widgets.spec_editor.blocking import BlockingPage
from cutline_app.widgets.spec_editor.comparisons import ComparisonsPage
from cutline_app.widgets.spec_editor.draft import Draft, EditorPage
from cutline_app.widgets.spec_editor.fields import FieldsPage
from cutline_app.widgets.spec_editor.matchkeys import MatchkeysPage
from cutline_app.widgets.spec_editor.settings import SettingsPage

_PROBLEMS_SHOWN = 2
_PAGES: dict[str, type[EditorPage]] = {
    "Comparisons": ComparisonsPage,
    "Fields": FieldsPage,
    "Blocking": BlockingPage,
    "Matchkeys": MatchkeysPage,
    "Settings": SettingsPage,
}


class SpecEditor(QWidget):
    """`spec` is always well formed; `problems` says what still keeps it from working."""

    changed = Signal()
    """The user has edited the spec."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Spec editor")
        self.draft = Draft(session, self)
        self.problems: list[str] = []
        self.sections = Sections(
            {title: Later(partial(page, self.draft)) for title, page in _PAGES.items()}
        )
        self.undo = Button(
            "Undo", self.draft.undo, tip="Undo the last change to the spec", repeats=True
        )
        self.undo.setEnabled(False)
        self.sections.bar.addWidget(self.undo)
        self.banner = Banner()
        column((self.sections, 1), self.banner, gap=8, parent=self)
        self.draft.changed.connect(self._check)
        self.draft.edited.connect(self.changed)
        self.draft.refused.connect(lambda text: self.banner.set(text, "error"))

    @property
    def spec(self) -> Spec:
        return self.draft.spec

    def load(self, records: Records, spec: Spec) -> None:
        """Start afresh from a spec."""
        self.draft.load(records, spec)

    def _check(self) -> None:
        self.problems = problems(self.spec, self.draft.records.columns)
        lines = self.problems[:_PROBLEMS_SHOWN]
        if more := len(self.problems) - len(lines):
            lines.append(f"And {more} more.")
        self.banner.set("\n".join(lines), "warning")
        self.undo.setEnabled(bool(self.draft.earlier))
