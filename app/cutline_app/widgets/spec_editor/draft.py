"""The spec being edited, which the editor's pages share."""

from collections.abc import Callable

import pyarrow as pa
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from cutline.errors import InputError
from cutline.records.records import Records
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.spec.spec import Spec
from cutline_app.session import Session


class Draft(QObject):
    """A spec, the records that it is for, and the edits that can be undone."""

    changed = Signal()
    edited = Signal()
    """Follows `changed` when the user made the change."""
    refused = Signal(str)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.spec = Spec()
        self.values = Values(Records((), pa.array([], pa.string()), pa.table({})), ())
        self.earlier: list[Spec] = []
        self.in_use: tuple[BlockingRule, ...] = ()
        """The rules that estimation last chose, if there has been any."""

    @property
    def records(self) -> Records:
        return self.values.records

    def load(self, records: Records, spec: Spec) -> None:
        self.earlier.clear()
        self._show(records, spec)

    def set(self, spec: Spec) -> None:
        """Make an edit that can be undone."""
        if spec != self.spec:
            self.earlier.append(self.spec)
            self._show(self.records, spec)
            self.edited.emit()

    def edit(self, change: Callable[[Spec], Spec]) -> None:
        """Make an edit, or put the controls back and say why it cannot be made."""
        try:
            self.set(change(self.spec))
        except InputError as error:
            self.changed.emit()
            self.refuse(error)

    def refuse(self, error: BaseException) -> None:
        self.refused.emit(str(error))

    def undo(self) -> None:
        if self.earlier:
            self._show(self.records, self.earlier.pop())
            self.edited.emit()

    def _show(self, records: Records, spec: Spec) -> None:
        if records is not self.records or spec.fields != self.spec.fields:
            self.values = Values(records, spec.fields)
        self.spec = spec
        self.changed.emit()


class EditorPage(QWidget):
    """One part of the editor. It follows the draft only while it can be seen."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        draft.changed.connect(self._follow)

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()
