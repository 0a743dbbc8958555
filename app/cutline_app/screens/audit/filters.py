"""The row of controls that narrows the audit log."""

from datetime import datetime, time, timedelta

from PySide6.QtCore import QDate, QSignalBlocker, Signal
from PySide6.QtWidgets import QDateEdit, QWidget

from cutline.governance.audit import EventFilter
from cutline_app.widgets.controls import Button, Choice, text_box
from cutline_app.widgets.layouts import row
from cutline_app.widgets.text import Label


def day_box(name: str) -> QDateEdit:
    box = QDateEdit(QDate.currentDate())
    box.setAccessibleName(name)
    box.setCalendarPopup(True)
    box.setDisplayFormat("d MMM yyyy")
    box.setKeyboardTracking(False)
    box.setMinimumWidth(128)
    return box


def midnight(box: QDateEdit, days_later: int = 0) -> datetime:
    """The local start of the box's day, or of one after it."""
    day = datetime.fromisoformat(box.date().toString("yyyy-MM-dd")) + timedelta(days_later)
    return datetime.combine(day, time.min).astimezone()


class Filters(QWidget):
    changed = Signal()

    def __init__(self, began: datetime) -> None:
        super().__init__()
        self.person: Choice[str | None] = Choice("Person", {"Everyone": None})
        self.kind: Choice[str | None] = Choice("Kind", {"All kinds": None})
        self.text = text_box("Search", placeholder="Search the log")
        self.since, self.until = day_box("From"), day_box("To")
        first = began.astimezone()
        for box, blank in ((self.since, "the start"), (self.until, "now")):
            # The day before the project began stands for no limit.
            box.setMinimumDate(QDate(first.year, first.month, first.day).addDays(-1))
            box.setSpecialValueText(blank)
            box.dateChanged.connect(self.changed)
        for choice in (self.person, self.kind):
            choice.setMaximumWidth(210)
            choice.currentIndexChanged.connect(self.changed)
        self.text.textChanged.connect(self.changed)
        dates = (Label("From", "quiet"), self.since, Label("to", "quiet"), self.until)
        clear = Button("Clear", self.clear, "link")
        row((self.text, 1), self.person, self.kind, *dates, clear, gap=8, parent=self)
        self.clear()

    @property
    def value(self) -> EventFilter:
        since, before = (
            None if box.date() == box.minimumDate() else midnight(box, days)
            for box, days in ((self.since, 0), (self.until, 1))
        )
        return EventFilter(
            self.person.value, self.kind.value, since, before, self.text.text().strip()
        )

    def offer(self, people: list[str], kinds: list[str]) -> None:
        """Offer the people and kinds that the log holds, and each family of kinds."""
        families = {kind.partition(".")[0] for kind in kinds}
        titles = {
            f"{kind.capitalize()}, all" if kind in families else kind_title(kind): kind
            for kind in sorted({*kinds, *families})
        }
        self.person.set_options({"Everyone": None} | {name: name for name in sorted(people)})
        self.kind.set_options({"All kinds": None} | titles)

    def clear(self) -> None:
        with QSignalBlocker(self):
            self.text.clear()
            for choice in (self.person, self.kind):
                choice.choose(None)
            for box in (self.since, self.until):
                box.setDate(box.minimumDate())
        self.changed.emit()


def kind_title(kind: str) -> str:
    """`thresholds.approved` as `Thresholds approved`."""
    return kind.replace(".", " ").replace("_", "-").capitalize()
